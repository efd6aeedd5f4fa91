"""The definitions of docs/patterns.md for long and signed patterns, by listing every path, and random such patterns."""

import math
from dataclasses import replace
from functools import cache
from itertools import pairwise, permutations, product

from semlbd.api import Pattern
from support.random_data import generate_question
from support.reference import Reference

SIGNS = {"TREATS": -1, "INHIBITS": -1, "CAUSES": 1}
STEP_KEYS = ["first", "second", "third", "fourth"]
PATTERN_RANKERS = ["hybrid", "hybrid", "ltc", "adamic-adar", "resource-allocation", "dwpc", "popularity"]


class PatternReference(Reference):
    """The expected answers to a question whose pattern is long or signed. The question must name its ranker."""

    def __init__(self, rows, question, *arguments):
        super().__init__(rows, question, *arguments)
        pattern = self.pattern
        keys = [key for key in STEP_KEYS if getattr(pattern, key)]
        self.steps = [(getattr(pattern, key), getattr(pattern, f"{key}_direction")) for key in keys]
        term_types = [pattern.b_types, pattern.d_types, pattern.e_types][: len(keys) - 1]
        self.position_types = [pattern.a_types, *term_types, pattern.c_types]
        self.list_step_signs = cache(self.list_step_signs)
        self.list_paths = cache(self.list_paths)

    def list_step_signs(self, step, x, y):
        """Return the sign of each predicate by which the zero-based `step` leads from `x` to `y`."""
        predicates, direction = self.steps[step]
        return {SIGNS.get(name, 0) for name in predicates if self.has_link(x, y, (name,), direction)}

    def matches_pattern(self, path):
        """Return whether the concepts `path`, from the pattern's A to its C, match it."""
        step_signs = [self.list_step_signs(step, x, y) for step, (x, y) in enumerate(pairwise(path))]
        return any(self.pattern.sign in (None, math.prod(signs)) for signs in product(*step_signs)) and all(
            types is None or self.types[concept] & set(types)
            for concept, types in zip(path, self.position_types, strict=True)
        )

    def list_paths(self, starts, c):
        """Return the linking terms of each path from the tuple `starts` to `c`."""
        usable_terms = sorted(filter(self.can_be_via, self.concepts - {*starts, c}))
        return [
            terms
            for terms in permutations(usable_terms, len(self.steps) - 1)
            if self.find_links(terms[-1], c)
            and any(
                self.matches_pattern((a, *terms, c))
                or (not self.ordered and self.matches_pattern((c, *terms[::-1], a)))
                for a in starts
                if self.find_links(a, terms[0])
            )
        ]

    def rank_paths(self, starts, c):
        """Return (terms, flow) for each path from `starts` to `c`, best first."""
        rows = [(terms, self.compute_path_flow(starts, *terms, c)) for terms in self.list_paths(tuple(starts), c)]
        return sorted(rows, key=lambda row: (-round(math.log(row[1]), 8), row[0]))

    def compute_score(self, starts, c, paths):
        """Return the ranker's score of the candidate `c`, which `paths` link to `starts`."""
        degrees = [list(map(self.count_neighbours, terms)) for terms in paths]
        match self.ranker:
            case "hybrid":
                new_links = sum(0.5 ** max(self.list_paper_ages(c, y)) for y in self.concepts if self.find_links(c, y))
                return (
                    sum(self.compute_path_flow(starts, *terms, c) for terms in paths)
                    * self.compute_affinity(starts, self.get_group(c))
                    * max(self.compute_affinity([c], self.get_group(a)) for a in starts)
                    * ((new_links + 0.5) / (self.compute_activity(c) + 0.5)) ** 0.4
                )
            case "adamic-adar":
                return sum(1 / math.prod(map(math.log, path_degrees)) for path_degrees in degrees)
            case "resource-allocation":
                return sum(1 / math.prod(path_degrees) for path_degrees in degrees)
            case "dwpc":
                end_product = self.count_neighbours(*starts) * self.count_neighbours(c)
                return sum((end_product * math.prod(path_degrees) ** 2) ** -0.4 for path_degrees in degrees)
        return super().compute_score(starts, c, paths)

    def discover(self, starts):
        """Return (id, score, linking term count) for each candidate of `starts`, best first."""
        results = [
            (c, round(self.compute_score(starts, c, paths), 9), len(paths) if len(self.steps) == 2 else 0)
            for c in self.concepts - set(starts)
            if self.can_be_target(c)
            and not any(self.is_known(a, c) for a in starts)
            and (paths := self.list_paths(tuple(starts), c))
        ]
        return sorted(results, key=lambda row: (-row[1], row[0]))


def generate_pattern_question(random, rows, step_count):
    """Return a random question about `rows` with a pattern of `step_count` steps. Half of them filter little else."""
    predicates = sorted({row["predicate"] for row in rows if not row["predicate"].startswith("NEG_")})
    fields = {}
    for key in STEP_KEYS[:step_count]:
        fields[key] = random.sample(predicates, len(predicates) - random.choice([0, 1]))
        fields[f"{key}_direction"] = random.choice(["forward", "backward", "either", "either"])
    for role in "acbde"[: step_count + 1]:
        fields[f"{role}_types"] = random.choice([["phsu"], ["dsyn", "gngm"]]) if random.random() < 0.15 else None
    pattern = Pattern(
        **fields,
        sign=random.choice([-1, 1] if step_count == 2 else [-1, 1, None]),
        concludes=random.choice([None, ["TREATS"], ["same_as"]]),
        ordered=random.random() < 0.3,
    )
    question = generate_question(random, rows, pattern=pattern, ranker=random.choice(PATTERN_RANKERS))
    if random.random() < 0.5:
        return replace(question, important=False, min_papers=1, max_via_degree=None, via_types=None, known=None)
    return question
