"""Small random corpora and questions, dense enough that most questions have an answer."""

from pathlib import Path
from typing import get_args

from semlbd.api import Pattern, Question, Ranker
from support.factories import write_rows

# The last two sort in opposite orders by code point and by UTF-16 code unit, which Java uses.
IDS = ["007", "NA", "a|b", "x'} DETACH DELETE n //", 'say "so", twice', "b;c", "$starts", "Z", "é", "\uff5e", "😀"]

PREDICATES = [
    *["TREATS", "CAUSES", "INHIBITS", "INTERACTS_WITH", "same_as", "ISA", "NEG_TREATS", "NEG_INTERACTS_WITH"],
    "odd `]->(x) \\u0060, one",
]

DATES = ["", "2008", "2009", "2009-12-31", "2010", "2010-05", "2010-06", "2010-06-14", "2010-06-15", "2011", "2013"]

CUTOFFS = ["2010", "2010-06", "2010-06-15", "2011", "2012"]

RANKERS = [name for name in get_args(Ranker) if name != "learned"]

FORMULA_RANKERS = [name for name in RANKERS if name != "hybrid"]

TYPES = ["", "dsyn", "phsu", "gngm;phsu"]


def generate_rows(random, row_count=70, papers="p", dates=DATES):
    """Return `row_count` random rows in 15 papers, with the id prefix `papers` and dates from `dates`."""
    attributes = {name: (random.choice(TYPES), random.random() < 0.1) for name in IDS}
    paper_dates = {f"{papers}{number}": random.choice(dates) for number in range(15)}
    triples = [(random.choice(IDS), random.choice(PREDICATES), random.choice(IDS)) for _ in range(row_count * 2 // 3)]
    rows = []
    for number in range(row_count):
        paper = random.choice(list(paper_dates))
        subject, predicate, object_ = random.choice(triples)
        rows.append(
            {
                "paper": paper,
                "date": paper_dates[paper] if random.random() < 0.95 else random.choice(dates),
                "subject": subject,
                "predicate": predicate,
                "object": object_,
                "section": random.choice(["", "title", "abstract", "body", "results"]),
                "importance": random.choice(["", 0.1, 0.49, 0.5, 0.9]) if number else 0.7,
                "sentence": f"Sentence {number};\nof {papers}",
            }
        )
        for side, name in [("subject", subject), ("object", object_)]:
            semantic_types, is_generic = attributes[name]
            rows[-1] |= {f"{side}_type": semantic_types, f"{side}_generic": True if is_generic else ""}
    return rows


def generate_excluded_rows(random, rows, papers="excluded", dates=DATES):
    """Return 15 rows about the concepts of `rows`, each in its own paper, with the id prefix `papers`."""
    concepts = sorted({row[side] for row in rows for side in ("subject", "object")})
    return [
        {
            "paper": f"{papers}{number}",
            "date": random.choice(dates),
            "subject": random.choice(concepts),
            "predicate": random.choice([*PREDICATES, "ONLY_EXCLUDED"]),
            "object": random.choice(concepts),
        }
        for number in range(15)
    ]


def generate_question(random, rows, **overrides):
    """Return a random question about `rows`, with the fields in `overrides` fixed."""

    def choose_or_none(*choices):
        return random.choice(choices) if random.random() < 0.2 else None

    predicates = sorted({row["predicate"] for row in rows if not row["predicate"].startswith("NEG_")})
    concepts = sorted({row["subject"] for row in rows})
    options = {
        "before": random.choice([None, None, *CUTOFFS]),
        "important": bool(choose_or_none(True)),
        "abstracts": bool(choose_or_none(True)),
        "min_papers": choose_or_none(2, 2, 3) or 1,
        "predicates": choose_or_none("all", predicates[1:], predicates[:-2]),
        "via_types": choose_or_none(["phsu"], ["dsyn", "gngm"]),
        "target_types": choose_or_none(["phsu"], ["dsyn", "gngm"]),
        "targets": choose_or_none(concepts[::2]),
        "exclude_via": choose_or_none(concepts[:1], concepts[-3:]),
        "max_via_degree": choose_or_none(3, 4, 5),
        "exclude_types": choose_or_none(["dsyn"], ["gngm"]),
        "hops": random.choice([None, None, 2, 3]),
        "direction": random.choice([None, None, "natural", "either", "stated"]),
        "known": random.choice([None, "any", "links", "links"]),
        "include_generic": random.random() < 0.3,
        "ranker": random.choice(RANKERS),
        "pattern": choose_or_none(generate_pattern(random, predicates)),
    }
    # A pattern has its own length.
    if (options | overrides)["pattern"]:
        options["hops"] = None
    return Question(**options | overrides)


def generate_pattern(random, predicates):
    """Return a random pattern whose hops each allow all but two of `predicates`."""
    return Pattern(
        **{hop: random.sample(predicates, len(predicates) - 2) for hop in ("first", "second")},
        **{f"{hop}_direction": random.choice(["forward", "backward", "either"]) for hop in ("first", "second")},
        **{f"{role}_types": random.choice([None, None, ["phsu"], ["dsyn", "gngm"]]) for role in "abc"},
        concludes=random.choice([None, ["TREATS"], ["CAUSES", "INTERACTS_WITH"]]),
        ordered=random.random() < 0.3,
    )


def write_overlapping_files(directory, random):
    """Write five tables to `directory` that share papers, rows and concepts. The last has only dates."""
    rows = generate_rows(random, 30)
    parts = [rows[:20], rows[15:], generate_rows(random, 6), generate_rows(random, 4, papers="other")]
    parts.append([{"paper": row["paper"], "date": "2009-03"} for row in random.sample(rows, 3)])
    return [write_rows(Path(directory, f"{number}.csv"), part) for number, part in enumerate(parts)]
