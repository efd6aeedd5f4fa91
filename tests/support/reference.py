"""The definitions of docs/discovery.md, ranking.md and evaluation.md in plain Python, with no code of the product."""

import calendar
import math
from collections import defaultdict
from dataclasses import replace
from datetime import date
from fractions import Fraction
from functools import cache
from itertools import pairwise

SYMMETRIC_PREDICATES = {"INTERACTS_WITH", "COEXISTS_WITH", "COOCCURS_WITH", "compared_with", "same_as"}
BACKGROUND_PREDICATES = {"PROCESS_OF", "PART_OF", "LOCATION_OF", "ISA", "ADMINISTERED_TO"}
# Each type of the random corpora is in its own semantic group. A concept is in the group of the first type that it has.
GROUP_TYPES = ["phsu", "dsyn", "gngm"]


def parse_period(text):
    """Return the first and the last day of `text`, which is YYYY, YYYY-MM or YYYY-MM-DD."""
    match [int(part) for part in text.split("-")]:
        case [year]:
            return date(year, 1, 1), date(year, 12, 31)
        case [year, month]:
            return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
        case parts:
            return date(*parts), date(*parts)


def choose_two_hop_ranker(question):
    """Return the ranker of `question` where the default is a formula of two hops."""
    filters = [question.pattern, question.via_types, question.exclude_via, question.max_via_degree]
    is_restricted = question.direction == "stated" or any(filters) or question.exclude_types
    return question.ranker or ("adamic-adar" if is_restricted else "fisher")


class Reference:
    """The expected answers to `question` on `rows`, without the concepts `hidden` and the `hidden_triples`.

    `excluded_rows` were read but left out of the graph. Each has its own paper, and a valid or an empty date.
    """

    def __init__(self, rows, question, hidden=(), hidden_triples=(), excluded_rows=()):
        self.rows = rows
        self.excluded_rows = excluded_rows
        self.question = question
        self.pattern = question.pattern
        self.hidden = hidden
        self.hidden_triples = set(hidden_triples)
        self.ranker = choose_two_hop_ranker(question) if self.pattern else question.ranker or "hybrid"
        self.hops = 2 if self.pattern else question.hops or (3 if self.ranker in ("hybrid", "learned") else 2)
        self.direction = question.direction or ("either" if self.hops == 3 else "natural")
        self.ordered = self.direction == "stated" or bool(self.pattern and self.pattern.ordered)
        self.has_link = cache(self.has_link)
        self.find_links = cache(self.find_links)
        self.is_path = cache(self.is_path)
        self.is_known = cache(self.is_known)
        self.can_be_via = cache(self.can_be_via)
        self.count_neighbours = cache(self.count_neighbours)
        self.compute_weight = cache(self.compute_weight)
        self.compute_activity = cache(self.compute_activity)
        self._compute_flows = cache(self._compute_flows)
        periods_by_paper = defaultdict(list)
        self.types = defaultdict(set)
        generic_concepts = set()
        self.triples = defaultdict(list)
        for row in rows:
            if row["date"]:
                periods_by_paper[row["paper"]].append(parse_period(row["date"]))
            self.triples[row["subject"], row["predicate"], row["object"]].append(row)
            for side in ("subject", "object"):
                self.types[row[side]] |= set(filter(None, row[f"{side}_type"].split(";")))
                if row[f"{side}_generic"]:
                    generic_concepts.add(row[side])
        # A paper with several dates gets the period that ends first, and of those the shortest.
        self.dates = {
            paper: min(periods, key=lambda period: (period[1], period[1] - period[0]))
            for paper, periods in periods_by_paper.items()
        }
        self.concepts = set(self.types) - set(hidden)
        if not question.include_generic:
            self.concepts -= generic_concepts
        self.cutoff = parse_period(question.before)[0] if question.before else None
        self.links = {triple: count for triple in self.triples if (count := self._count_link_papers(triple))}

    def with_two_hop_defaults(self):
        """Return the reference for counts and whole lists of pairs: two hops, unless the question asks for three."""
        if self.question.hops == 3 or (self.hops, self.ranker) == (2, choose_two_hop_ranker(self.question)):
            return self
        question = replace(self.question, hops=2, ranker=choose_two_hop_ranker(self.question))
        return Reference(self.rows, question, self.hidden, self.hidden_triples, self.excluded_rows)

    def is_before(self, row, day):
        """Return whether `row` is certainly dated before `day`. Every row is if `day` is None."""
        return day is None or (row["paper"] in self.dates and self.dates[row["paper"]][1] < day)

    def is_after_cutoff(self, row):
        """Return whether `row` is certainly dated on or after the cutoff."""
        return row["paper"] in self.dates and self.dates[row["paper"]][0] >= self.cutoff

    def has_important_row(self, rows):
        """Return whether one of `rows` has an importance of 0.5 or more."""
        return any(row["importance"] != "" and row["importance"] >= 0.5 for row in rows)

    def _is_affirmative(self, triple):
        subject, predicate, object_ = triple
        has_valid_ends = subject != object_ and {subject, object_} <= self.concepts
        return has_valid_ends and not predicate.startswith("NEG_") and triple not in self.hidden_triples

    def _count_link_papers(self, triple):
        question = self.question
        rows = [row for row in self.triples[triple] if self.is_before(row, self.cutoff)]
        paper_count = len({row["paper"] for row in rows})
        is_selected = question.predicates == "all" or (
            triple[1] in question.predicates if question.predicates else triple[1] not in BACKGROUND_PREDICATES
        )
        if self.pattern and not question.predicates:
            steps = (self.pattern.first, self.pattern.second, self.pattern.third or (), self.pattern.fourth or ())
            is_selected = is_selected or any(triple[1] in predicates for predicates in steps)
        passes_filters = (not question.important or self.has_important_row(rows)) and (
            not question.abstracts or has_abstract_row(rows)
        )
        is_link = self._is_affirmative(triple) and is_selected and passes_filters and paper_count >= question.min_papers
        return paper_count if is_link else 0

    def has_link(self, x, y, predicates=None, direction="forward"):
        """Return whether a link with one of `predicates` goes from `x` to `y` in `direction`."""
        allowed_ends = {"forward": [(x, y)], "backward": [(y, x)], "either": [(x, y), (y, x)]}[direction]
        return any(
            (predicates is None or predicate in predicates)
            and ((subject, object_) in allowed_ends or self._is_undirected(predicate))
            for subject, predicate, object_ in self.find_links(x, y)
        )

    def _is_undirected(self, predicate):
        if self.direction == "natural":
            return predicate in SYMMETRIC_PREDICATES
        return self.direction == "either"

    def find_links(self, x, y):
        """Return the links between `x` and `y`, in either direction."""
        return [link for link in self.links if {link[0], link[2]} == {x, y}]

    def is_path(self, a, b, c):
        """Return whether `a`, `b` and `c` form a path that the question allows."""
        pattern = self.pattern
        if not pattern:
            return self.has_link(a, b) and self.has_link(b, c)
        type_filters = [(a, pattern.a_types), (b, pattern.b_types), (c, pattern.c_types)]
        has_types = all(types is None or self.types[concept] & set(types) for concept, types in type_filters)
        return (
            has_types
            and self.has_link(a, b, pattern.first, pattern.first_direction)
            and self.has_link(b, c, pattern.second, pattern.second_direction)
        )

    def is_conclusion(self, predicate):
        """Return whether `predicate` is one that the pattern concludes. Without such a list, all are."""
        return not (self.pattern and self.pattern.concludes) or predicate.removeprefix("NEG_") in self.pattern.concludes

    def is_known(self, a, c):
        """Return whether the pair of `a` and `c` is already known."""
        stated_triples = [
            (subject, predicate, object_)
            for (subject, predicate, object_), rows in self.triples.items()
            if {subject, object_} == {a, c}
            and (self.question.known == "any" or self.is_conclusion(predicate))
            and not (self.cutoff and all(map(self.is_after_cutoff, rows)))
        ]
        if self.question.known != "links":
            return bool(stated_triples) or self._has_excluded_row(a, c)
        counted_triples = [triple for triple in stated_triples if triple in self.links or triple in self.hidden_triples]
        return any(subject == a or self.direction != "stated" for subject, _, _ in counted_triples)

    def _has_excluded_row(self, a, c):
        return any(
            {row["subject"], row["object"]} == {a, c}
            and (self.question.known == "any" or self.is_conclusion(row["predicate"]))
            and not (self.cutoff and row["date"] and parse_period(row["date"])[0] >= self.cutoff)
            for row in self.excluded_rows
        )

    def has_excluded_type(self, concept):
        """Return whether `concept` has a type that the question excludes."""
        return bool(self.types[concept] & set(self.question.exclude_types or ()))

    def can_be_via(self, b):
        """Return whether `b` passes the question's filters on linking terms."""
        question = self.question
        return bool(
            (question.via_types is None or self.types[b] & set(question.via_types))
            and b not in (question.exclude_via or ())
            and self.count_neighbours(b) <= (question.max_via_degree or math.inf)
            and not self.has_excluded_type(b)
        )

    def find_linking_terms(self, starts, c):
        """Return the set of linking terms between any of `starts` and `c`."""
        return {
            b
            for b in self.concepts - set(starts)
            for a in starts
            if self.can_be_via(b) and (self.is_path(a, b, c) or (not self.ordered and self.is_path(c, b, a)))
        }

    def find_three_hop_walks(self, starts, c):
        """Return the set of (b, d) of the walks from any of `starts` through b and d to `c`. b may equal `c`."""
        if self.hops == 2:
            return set()
        terms = [term for term in self.concepts - set(starts) if self.can_be_via(term)]
        return {
            (b, d)
            for direction in (["forward"] if self.ordered else ["forward", "backward"])
            for b in terms
            if any(self.has_link(a, b, None, direction) for a in starts)
            for d in terms
            if self.has_link(b, d, None, direction) and self.has_link(d, c, None, direction)
        }

    def find_three_hop_paths(self, starts, c):
        """Return (b, d, score) for each path of three hops with distinct concepts from `starts` to `c`, best first."""
        walks = self.find_three_hop_walks(starts, c)
        results = [(b, d, round(self.compute_path_flow(starts, b, d, c), 9)) for b, d in walks if b != c]
        return sorted(results, key=lambda row: (-row[2], row[0], row[1]))

    def list_paper_ages(self, x, y):
        """Return the age in years of each paper of each link between `x` and `y`. An undated paper has the age 0."""
        years = sorted(last.year for _, last in self.dates.values() if not self.cutoff or last < self.cutoff)
        reference_year = years[math.ceil(0.99 * len(years)) - 1] if years else 0
        return [
            max(reference_year - self.dates[paper][1].year, 0) if paper in self.dates else 0
            for link in self.find_links(x, y)
            for paper in {row["paper"] for row in self.triples[link] if self.is_before(row, self.cutoff)}
        ]

    def compute_weight(self, x, y):
        """Return W(`x`, `y`), which is 0 if they are not linked."""
        return math.log1p(sum(0.9**age for age in self.list_paper_ages(x, y)))

    def compute_activity(self, x):
        """Return s(`x`)."""
        return sum(self.compute_weight(x, y) for y in self.concepts)

    def compute_path_flow(self, starts, *path):
        """Return the flow from `starts` along `path`, which is the linking terms and then the last concept."""
        flow = sum(self.compute_weight(a, path[0]) for a in starts)
        return flow * math.prod(self.compute_weight(x, y) / self.compute_activity(x) for x, y in pairwise(path))

    def _compute_flows(self, *starts):
        """Return F2 and F3 of `starts`, each by concept."""
        others = self.concepts - set(starts)
        return (
            {c: sum(self.compute_path_flow(starts, b, c) for b in self.find_linking_terms(starts, c)) for c in others},
            {
                c: sum(self.compute_path_flow(starts, b, d, c) for b, d in self.find_three_hop_walks(starts, c))
                for c in others
            },
        )

    def get_group(self, concept):
        """Return the type that stands for the semantic group of `concept`, or None if it has no type."""
        return next((name for name in GROUP_TYPES if name in self.types[concept]), None)

    def compute_affinity(self, members, group):
        """Return t(`members`, `group`)."""
        group_concepts = {x for x in self.concepts if self.get_group(x) == group}
        share = sum(map(self.compute_activity, group_concepts)) / sum(map(self.compute_activity, self.concepts))
        weights = {y: sum(self.compute_weight(x, y) for x in members) for y in self.concepts - set(members)}
        group_weight = sum(weight for y, weight in weights.items() if y in group_concepts)
        return min(1, (group_weight + 1) / (sum(weights.values()) * share + 1))

    def compute_hybrid_score(self, starts, c):
        """Return the score of `hybrid` for the candidate `c` of `starts`."""
        two_hop, three_hop = self._compute_flows(*starts)
        neighbours = [y for y in two_hop if any(self.find_links(a, y) for a in starts)]
        e2, e3 = (sum(flow[y] for y in neighbours) / (sum(flow.values()) or 1) for flow in (two_hop, three_hop))
        ratio = min(1, e2 / e3) if e3 else float(e2 > 0)
        two_hop_weight = 1 if self.hops == 2 else 0.05 + 0.95 * ratio**2
        new_links = sum(0.5 ** max(self.list_paper_ages(c, y)) for y in self.concepts if self.find_links(c, y))
        return (
            (two_hop_weight * two_hop[c] + three_hop[c])
            * self.compute_affinity(starts, self.get_group(c))
            * max(self.compute_affinity([c], self.get_group(a)) for a in starts)
            * ((new_links + 0.5) / (self.compute_activity(c) + 0.5)) ** 0.4
        )

    def count_neighbours(self, *members):
        """Return the number of neighbours of `members`, merged into one concept."""
        return sum(any(self.find_links(x, y) for x in members) for y in self.concepts - set(members))

    def compute_jaccard(self, members, y):
        """Return the Jaccard index of `members` and `y`, weighted by papers."""

        def count_papers(group, neighbour):
            return sum(self.links[link] for x in group for link in self.find_links(x, neighbour))

        shared_count = count_papers(members, y)
        total_count = sum(
            count_papers(group, other) for group in (members, [y]) for other in self.concepts - set(group)
        )
        return shared_count / (total_count - shared_count)

    def get_max_importance(self, members, y):
        """Return the highest importance before the cutoff of a link between `members` and `y`."""
        rows = [row for x in members for link in self.find_links(x, y) for row in self.triples[link]]
        return max(row["importance"] or 0 for row in rows if self.is_before(row, self.cutoff))

    def can_be_middle(self, b):
        """Return whether `b` passes the filters on linking terms, and has a type that the pattern allows for B."""
        b_types = self.pattern and self.pattern.b_types
        return self.can_be_via(b) and (not b_types or bool(self.types[b] & set(b_types)))

    def can_join(self, end, b, *, is_start):
        """Return whether a link between `b` and `end`, a start or else a candidate, may be part of a path."""
        pattern = self.pattern
        is_first = self.has_link(end, b)
        is_second = self.has_link(b, end)
        if pattern:
            can_be_a, can_be_c = (
                not types or bool(self.types[end] & set(types)) for types in (pattern.a_types, pattern.c_types)
            )
            is_first = can_be_a and self.has_link(end, b, pattern.first, pattern.first_direction)
            is_second = can_be_c and self.has_link(b, end, pattern.second, pattern.second_direction)
        if self.ordered:
            return is_first if is_start else is_second
        return is_first or is_second

    def compute_score(self, starts, c, terms):
        """Return the ranker's score of the candidate `c`, which `terms` link to `starts`."""
        k_a = self.count_neighbours(*starts)
        k_c = self.count_neighbours(c)
        match self.ranker:
            case "hybrid":
                return self.compute_hybrid_score(starts, c)
            case "ltc":
                return len(terms)
            case "adamic-adar":
                return sum(1 / math.log(self.count_neighbours(b)) for b in terms)
            case "resource-allocation":
                return sum(1 / self.count_neighbours(b) for b in terms)
            case "min-jaccard":
                return sum(min(self.compute_jaccard(starts, b), self.compute_jaccard([b], c)) for b in terms)
            case "dwpc":
                return sum((k_a * self.count_neighbours(b) ** 2 * k_c) ** -0.4 for b in terms)
            case "fisher":
                eligible = {b for b in self.concepts if self.count_neighbours(b) and self.can_be_middle(b)}
                n = len(eligible)
                k_a = sum(any(self.can_join(a, b, is_start=True) for a in starts) for b in eligible - set(starts))
                k_c = sum(self.can_join(c, b, is_start=False) for b in eligible)
                combination_count = sum(
                    math.comb(k_a, x) * math.comb(n - k_a, k_c - x) for x in range(len(terms), k_c + 1)
                )
                return -math.log(Fraction(combination_count, math.comb(n, k_c)))
            case "importance":
                return sum(min(self.get_max_importance(starts, b), self.get_max_importance([b], c)) for b in terms)
            case "popularity":
                return k_c

    def can_be_target(self, c):
        """Return whether `c` passes the question's filters on candidates."""
        has_type = self.question.target_types is None or self.types[c] & set(self.question.target_types)
        is_listed = self.question.targets is None or c in self.question.targets
        return bool(has_type) and is_listed and not self.has_excluded_type(c)

    def can_return(self, a, c):
        """Return whether `c` could be a candidate of `a` if a path joined them, by the filters on the two ends."""
        end_types = (self.pattern.a_types, self.pattern.c_types) if self.pattern else (None, None)
        return self.can_be_target(c) and any(
            all(types is None or self.types[end] & set(types) for end, types in zip(ends, end_types, strict=True))
            for ends in ([(a, c)] if self.ordered else [(a, c), (c, a)])
        )

    def can_return_pair(self, a, c):
        """Return whether the pair of `a` and `c` could be among the whole graph's candidate pairs."""
        return self.can_return(a, c) or (not self.ordered and self.can_return(c, a))

    def discover(self, starts):
        """Return (id, score, linking term count) for each candidate of `starts`, best first."""
        new_concepts = [c for c in self.concepts - set(starts) if not any(self.is_known(a, c) for a in starts)]
        terms = {c: self.find_linking_terms(starts, c) for c in new_concepts if self.can_be_target(c)}
        results = [
            (c, round(self.compute_score(starts, c, candidate_terms), 9), len(candidate_terms))
            for c, candidate_terms in terms.items()
            if candidate_terms or self.find_three_hop_walks(starts, c)
        ]
        return sorted(results, key=lambda row: (-row[1], row[0]))

    def connect(self, starts, c):
        """Return (id, score) for each linking term between `starts` and `c`, best first."""
        terms = self.find_linking_terms(starts, c)
        results = [(b, round(min(self.compute_jaccard(starts, b), self.compute_jaccard([b], c)), 9)) for b in terms]
        return sorted(results, key=lambda row: (-row[1], row[0]))

    def get_pair_key(self, a, c):
        """Return (`a`, `c`), sorted unless the question's pairs are ordered."""
        return (a, c) if self.ordered else (min(a, c), max(a, c))

    def list_pairs(self):
        """Return (a, c, score) for every candidate pair, best first."""
        results = {}
        for a in self.concepts:
            for c, score, _ in self.discover([a]):
                if self.ranker == "popularity":
                    score *= self.count_neighbours(a)
                pair = self.get_pair_key(a, c)
                results[pair] = max(score, results.get(pair, 0))
        return sorted(((*pair, score) for pair, score in results.items()), key=lambda row: (-row[2], row[0], row[1]))

    def build_gold_standards(self, until):
        """Return, by name, each set of new pairs that were stated from the cutoff to `until`."""
        standards = {"all": set(), "abstract": set(), "important": set()}
        end_date = parse_period(until)[0] if until else None
        for triple, rows in self.triples.items():
            later_rows = [row for row in rows if self.is_after_cutoff(row) and self.is_before(row, end_date)]
            if (
                self._is_affirmative(triple)
                and self.is_conclusion(triple[1])
                and not self.is_known(triple[0], triple[2])
                and self.can_return_pair(triple[0], triple[2])
            ):
                for name, is_member in [
                    ("all", later_rows),
                    ("abstract", has_abstract_row(later_rows)),
                    ("important", self.has_important_row(later_rows)),
                ]:
                    if is_member:
                        standards[name].add(self.get_pair_key(triple[0], triple[2]))
        return standards


def has_abstract_row(rows):
    """Return whether one of `rows` is from a title or an abstract."""
    return any(row["section"] in ("", "title", "abstract") for row in rows)
