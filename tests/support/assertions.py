"""Compare a workspace's results with the reference implementation, and extract values to compare."""

from dataclasses import replace
from functools import partial
from random import Random

from support.factories import write_rows
from support.graph import run_cypher
from support.random_data import (
    CUTOFFS,
    FORMULA_RANKERS,
    PREDICATES,
    generate_excluded_rows,
    generate_pattern,
    generate_question,
    generate_rows,
)
from support.reference import Reference, parse_period

# The scores of the random rows come from the file, so they leak at every date.
generate_leaking_question = partial(generate_question, allow_leak=True)


def generate_ranker_questions(random, rows, **overrides):
    """Return a random question about `rows` for each ranker. That of `hybrid` has three hops."""
    choices = [{"ranker": random.choice([None, "hybrid"]), "hops": random.choice([None, 3]), "pattern": None}]
    choices += [{"ranker": ranker} for ranker in FORMULA_RANKERS]
    return [generate_leaking_question(random, rows, **fields, **overrides) for fields in choices]


def get_marks(frame):
    """Return the novelty mark of each candidate in `frame` as one string, by candidate id."""
    mark_columns = frame.set_index("id")[["mark", "relative", "relative_of", "relative_by"]]
    return {candidate_id: " ".join(row.dropna()) for candidate_id, row in mark_columns.iterrows()}


def get_notes(workspace):
    """Return the note of each star in `workspace`, by candidate id."""
    stars = workspace.stars()
    return dict(zip(stars["id"], stars["note"], strict=True))


def get_tuples(frame, *columns):
    """Return the `columns` of `frame` as a list of tuples."""
    return list(frame[list(columns)].itertuples(index=False, name=None))


def get_paper_counts(frame):
    """Return [papers, rows_without_paper] for each row of `frame`."""
    return frame[["papers", "rows_without_paper"]].to_numpy().tolist()


def read_tree(directory):
    """Return the bytes of each file under `directory` by path, and False for each subdirectory."""
    return {path: path.read_bytes() if path.is_file() else False for path in directory.rglob("*")}


def hide_random_items(workspace, random, rows):
    """Hide one concept and five triples of `rows` in `workspace`, and return the two lists."""
    triples = sorted({(row["subject"], row["predicate"], row["object"]) for row in rows})
    hidden_concepts = [random.choice(triples)[0]]
    hidden_triples = random.sample(triples, 5)
    workspace.hide(*hidden_concepts, triples=hidden_triples)
    return hidden_concepts, hidden_triples


def load_excluded_rows(workspace, path, excluded_rows):
    """Load `excluded_rows` from a new file at `path`, so that each makes its pair known and none is a statement.

    The first undated row is rejected for its date. Of the others, five are hidden and the rest fail a load filter.
    """
    rejected_rows = [row for row in excluded_rows if not row["date"]][:1]
    valid_rows = [row for row in excluded_rows if row not in rejected_rows]
    hidden_papers = [row["paper"] for row in valid_rows[:5]]
    write_rows(path, valid_rows + [row | {"date": "invalid"} for row in rejected_rows])
    workspace.load(path, papers=hidden_papers)
    workspace.hide(papers=hidden_papers)


def load_random_excluded_rows(workspace, tmp_path, seed, rows):
    """For every third `seed`, load random rows about the concepts of `rows` with `load_excluded_rows`. Return them."""
    if seed % 3 != 1:
        return []
    excluded_rows = generate_excluded_rows(Random(f"excluded {seed}"), rows)
    load_excluded_rows(workspace, tmp_path / "excluded.csv", excluded_rows)
    return excluded_rows


def assert_explorer_matches_reference(workspace, reference, starts):
    """Check the results that only the explorer shows: paths, candidates through one term, ranks and later hits."""
    question = reference.question
    candidates = [row[0] for row in reference.discover(starts)]
    paths = {(a, b, c) for c in candidates for b in reference.find_linking_terms(starts, c) for a in starts}
    paths = {(a, b, c) for a, b, c in paths if b in reference.find_linking_terms([a], c)}
    picture = workspace.paths(starts, candidates, question, top=0)
    expected_links = {link for a, b, c in paths for link in [("AB", a, b), ("BC", b, c)]}
    for c, score, (b, d) in get_tuples(picture.long_paths, "candidate", "score", "terms"):
        assert (b, d, score) in reference.find_three_hop_paths(starts, c)
        expected_links |= {("AB", a, b) for a in starts if (b, d) in reference.find_three_hop_walks([a], c)}
        expected_links |= {("BD", b, d), ("DC", d, c)}
    assert {c for _, _, c in paths}.union(picture.long_paths["candidate"]) == set(candidates)
    assert sorted(get_tuples(picture.links, "side", "source", "target")) == sorted(expected_links)

    if paths:
        linking_term = min(b for _, b, _ in paths)
        nodes = workspace.paths(starts, [], question, more_candidates=[linking_term]).nodes
        reachable_candidates = [c for c in candidates if linking_term in reference.find_linking_terms(starts, c)]
        assert nodes.query("role == 'C'")["id"].tolist() == reachable_candidates[:3]

    for rank, c in enumerate(candidates[:2], 1):
        assert workspace.explain(starts, c, question).rank == rank

    if question.before:
        overview = workspace.overview(starts, question, top=0, group="all")
        gold_pairs = reference.build_gold_standards(None)["all"]
        later_hits = {c for rows in (overview.new, overview.marked) for c in rows.dropna(subset="later")["id"]}
        assert later_hits == {c for c in candidates if any(reference.get_pair_key(a, c) in gold_pairs for a in starts)}
        if question.important or question.ranker == "importance":
            assert overview.hits is None
        else:
            assert overview.hits["hits"].iloc[-1] == len(later_hits)


def get_paths(frame):
    """Return the rows of the `connect` result `frame`: (b, score) for a linking term, (b, d, score) for a path."""
    if "d_id" not in frame:
        return get_tuples(frame, "id", "score")
    rows = get_tuples(frame, "id", "d_id", "score", "hops")
    return [(b, score) if hops == 2 else (b, d, score) for b, d, score, hops in rows]


def assert_connect_matches_reference(workspace, reference, starts, c, top, engine):
    """Check the linking terms and the `top` paths of three hops from `starts` to `c`. Return the number of rows."""
    expected = reference.connect(starts, c)
    expected_paths = reference.find_three_hop_paths(starts, c)
    if reference.question.hops == 3 or not expected:
        expected += expected_paths[: top or None]
    rows = workspace.connect(starts, c, reference.question, top=top, engine=engine)
    assert get_paths(rows) == expected
    assert rows.attrs["known"] == any(reference.is_known(a, c) for a in starts)
    assert rows.attrs["long_paths"] == len(expected_paths)
    # Each hop has a label.
    assert rows.filter(["a_b", "b_c", "b_d", "d_c"]).count(axis=1).tolist() == [len(row) for row in expected]
    return len(rows)


def assert_answers_match_reference(workspace, random, reference, engines):
    """Check every discovery operation in each of `engines` against `reference`. Return whether there is a candidate."""
    question = reference.question
    starts = sorted(reference.concepts)
    expected_candidates = [(start, *row) for start in starts for row in reference.discover([start])]
    merged_starts = random.sample(starts, 3)
    endpoints = [row[:2] for row in expected_candidates[:1] + expected_candidates[-1:]] + [random.sample(starts, 2)]
    for engine in engines:
        candidates = workspace.discover(starts, question, top=0, each=True, engine=engine)
        assert get_tuples(candidates, "start", "id", "score", "linking_terms") == expected_candidates
        candidates = workspace.discover(merged_starts, question, top=2, engine=engine)
        assert get_tuples(candidates, "id", "score", "linking_terms") == reference.discover(merged_starts)[:2]
        for a, c in endpoints:
            assert_connect_matches_reference(workspace, reference, [a], c, 2, engine)
        assert_connect_matches_reference(workspace, reference, merged_starts[:2], merged_starts[2], 0, engine)

    assert_explorer_matches_reference(workspace, reference, merged_starts[:2])
    assert get_tuples(workspace.pairs(question, top=4), "a", "c", "score") == reference.list_pairs()[:4]
    expected_pairs = reference.with_two_hop_defaults().list_pairs()
    assert get_tuples(workspace.pairs(question, top=0), "a", "c", "score") == expected_pairs
    assert workspace.count_pairs(question) == len(expected_pairs)
    if "cypher" in engines:
        assert workspace.check(question, sample=0).mismatches == 0
    return bool(expected_candidates)


def assert_rankers_match_reference(workspace, tmp_path, seed, engines):
    """Load the random corpus of `seed`, and check one random question for each ranker in each of `engines`."""
    random = Random(seed)
    rows = generate_rows(random)
    # The second load patches the graph and the snapshot.
    workspace.load(write_rows(tmp_path / "first.csv", [row for row in rows if row["paper"] < "p3"]))
    workspace.load(write_rows(tmp_path / "second.csv", [row for row in rows if row["paper"] >= "p3"]))
    hidden_items = hide_random_items(workspace, random, rows) if seed % 2 else ()
    questions = generate_ranker_questions(random, rows)
    excluded_rows = load_random_excluded_rows(workspace, tmp_path, seed, rows)
    references = [Reference(rows, question, *hidden_items, excluded_rows=excluded_rows) for question in questions]
    nonempty_count = sum(assert_answers_match_reference(workspace, random, item, engines) for item in references)
    assert nonempty_count >= 3


def assert_patterns_match_reference(workspace, tmp_path, seed, address=None):
    """Load the random corpus of `seed`, and check six random patterns: in Cypher too, if `address` is given."""
    random = Random(seed)
    rows = generate_rows(random, 110)
    workspace.load(write_rows(tmp_path / "rows.csv", rows))
    excluded_rows = load_random_excluded_rows(workspace, tmp_path, seed, rows)
    engines = ["sparse"]
    if address:
        engines.append("cypher")
        # User-created relationships between all pairs of concepts must not change any result.
        run_cypher(address, "MATCH (x:Concept), (y:Concept) CREATE (x)-[:TREATS]->(y)")
    affirmative_predicates = [predicate for predicate in PREDICATES if "NEG_" not in predicate]
    patterns = [generate_pattern(random, affirmative_predicates) for _ in range(6)]
    questions = [
        generate_leaking_question(random, rows, pattern=pattern, important=False, min_papers=1) for pattern in patterns
    ]
    questions[:2] = [replace(questions[0], ranker="hybrid"), replace(questions[1], ranker=None)]
    references = [Reference(rows, question, excluded_rows=excluded_rows) for question in questions]
    nonempty_count = sum(assert_answers_match_reference(workspace, random, item, engines) for item in references)
    assert nonempty_count >= 2


def assert_later_rows_change_no_answer(workspace, tmp_path, seed, engines):
    """Check in each of `engines` that loading rows dated after a cut-off changes no result for that cut-off."""
    random = Random(seed)
    rows = generate_rows(random)
    cutoff = random.choice(CUTOFFS)
    later_dates = [str(parse_period(cutoff)[0]), "2012", "2014-03"]
    later_rows = generate_rows(random, papers="later", dates=later_dates)
    later_rows += [row | {"paper": "duplicate", "date": "2015", "importance": 1, "section": "title"} for row in rows]
    # Semantic types and generic flags are undated, so the later rows omit their columns.
    later_rows = [{column: value for column, value in row.items() if "_" not in column} for row in later_rows]
    questions = generate_ranker_questions(random, rows, before=cutoff)

    def collect_results():
        results = []
        for question in questions:
            starts = sorted(Reference(rows, question).concepts)
            pairs = workspace.pairs(question, top=len(starts) ** 2)
            results += get_tuples(pairs, "a", "c", "score")
            new_candidates = workspace.discover(starts, question, each=True, subtypes=True, only_new=True)
            results += get_tuples(new_candidates, "start", "id", "score")
            for engine in engines:
                candidates = workspace.discover(starts, question, each=True, engine=engine)
                results += get_tuples(candidates, "start", "id", "score", "linking_terms")
                results += candidates["why"].dropna().tolist() if "why" in candidates else []
                for a, c in get_tuples(pairs.sort_values("linking_terms")[:2], "a", "c"):
                    path_rows = workspace.connect(a, c, question, engine=engine)
                    results += [*get_paths(path_rows), path_rows.attrs["reason"], path_rows.attrs["long_paths"]]
        return results

    statement_count = workspace.load(write_rows(tmp_path / "earlier.csv", rows)).statements
    has_excluded_rows = bool(load_random_excluded_rows(workspace, tmp_path, seed, rows))
    expected = collect_results()
    if has_excluded_rows:
        later_excluded_rows = generate_excluded_rows(random, rows, "later-excluded", later_dates)
        load_excluded_rows(workspace, tmp_path / "later-excluded.csv", later_excluded_rows)
    assert workspace.load(write_rows(tmp_path / "later.csv", later_rows)).statements > statement_count
    assert expected
    assert collect_results() == expected
