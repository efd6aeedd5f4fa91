"""A seeded synthetic corpus of any size, with SemMedDB's distributions. Nothing in it is a real finding.

The frequencies of concepts and triples are heavy-tailed. Concepts cluster in topics, so that two-hop paths predict
future links. Some papers have a full text, in which a contribution is repeated, tends to occur in the late sections,
and is usually in the abstract too.

The output for a seed depends on the order of the random draws, so that order must not change.
"""

import logging
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_array

from ...corpus.errors import InputError
from ...corpus.messages import Parameter
from ...corpus.progress import report_progress

log = logging.getLogger(__name__)

FIRST_YEAR = 1970
LAST_YEAR = 2024
MAX_ROW_COUNT = 10_000_000_000
_ROW_BATCH_SIZE = 500_000

# The first ten are percentages of SemMedDB's rows. The others are estimates.
_PREDICATE_PERCENTAGES = {
    "PROCESS_OF": 20.6,
    "LOCATION_OF": 14.6,
    "PART_OF": 12.5,
    "TREATS": 9.0,
    "ISA": 6.7,
    "USES": 5.5,
    "AFFECTS": 4.1,
    "ASSOCIATED_WITH": 4.0,
    "COEXISTS_WITH": 3.7,
    "INTERACTS_WITH": 3.4,
    "CAUSES": 3.0,
    "STIMULATES": 2.2,
    "INHIBITS": 2.0,
    "AUGMENTS": 1.3,
    "DISRUPTS": 1.2,
    "PREDISPOSES": 1.1,
    "PREVENTS": 1.0,
    "PRODUCES": 1.0,
    "compared_with": 1.0,
    "ADMINISTERED_TO": 0.6,
    "NEG_TREATS": 0.6,
    "NEG_AFFECTS": 0.5,
    "NEG_INTERACTS_WITH": 0.4,
}
_SEMANTIC_TYPE_BY_KIND = {
    "drug": "phsu",
    "disease": "dsyn",
    "gene": "gngm",
    "protein": "aapp",
    "process": "celf",
    "organ": "bpoc",
}
_SECTIONS = ["title", "abstract", "introduction", "methods", "results", "discussion", "conclusion"]
_SECTION_PROBABILITIES = {
    "background": [0, 0, 0.4, 0.15, 0.2, 0.22, 0.03],
    "contribution": [0, 0, 0.1, 0.05, 0.45, 0.25, 0.15],
}
_GENERIC_OBJECT_PROBABILITY = 0.29
_FULL_TEXT_PROBABILITY = 0.06
_CONTRIBUTION_PROBABILITY = 0.25
_SAME_TOPIC_PROBABILITY = 0.7
_CONCEPTS_PER_TOPIC = 60


class SyntheticCorpus:
    """A generator of synthetic predications."""

    def __init__(self, row_count: int, seed: int, unique_fraction: float = 0.195) -> None:
        """Create the concepts.

        Args:
            row_count: The number of rows to generate.
            seed: The random seed.
            unique_fraction: The fraction of statements whose triple is drawn for that statement alone.

        Raises:
            InputError: If `row_count` is not from 1 to MAX_ROW_COUNT, or `seed` is negative.
        """
        if not 1 <= row_count <= MAX_ROW_COUNT or seed < 0:
            raise InputError(
                "Set {rows} to a value from 1 to {max_row_count:,}, and {seed} to 0 or more.",
                rows=Parameter("rows"),
                max_row_count=MAX_ROW_COUNT,
                seed=Parameter("seed"),
            )
        self._row_count = row_count
        self._seed = seed
        self._unique_fraction = unique_fraction
        self._rng = np.random.default_rng(seed)
        # Heaps' law, fitted through SemMedDB's 340,000 concepts at 130M rows. The first concepts are generic.
        self._concept_count = max(30, int(340_000 * (row_count / 130e6) ** 0.65))
        self._generic_count = min(259, self._concept_count // 30)
        self._topic_count = max(1, self._concept_count // _CONCEPTS_PER_TOPIC)
        self._triple_pool_size = max(1, row_count // 21)
        concept_indices = range(self._concept_count)
        kind_names = list(_SEMANTIC_TYPE_BY_KIND)
        kinds = [kind_names[index] for index in self._rng.integers(len(kind_names), size=self._concept_count)]
        kinds[: self._generic_count] = ["group"] * self._generic_count
        self._concept_columns_by_suffix = {
            "": pa.array([f"SYN{index:07}" for index in concept_indices]),
            "_name": pa.array([f"Synthetic {kind} {index}" for index, kind in enumerate(kinds)]),
            "_type": pa.array([_SEMANTIC_TYPE_BY_KIND.get(kind, "podg") for kind in kinds]),
            "_generic": pa.array([index < self._generic_count for index in concept_indices]),
        }

    def generate_tables(self) -> Iterator[pa.Table]:
        """Yield the rows in semlbd's table format. The rows of a paper are consecutive."""
        generated_row_count = 0
        generated_paper_count = 0
        while generated_row_count < self._row_count:
            remaining_row_count = self._row_count - generated_row_count
            paper_count = min(remaining_row_count, _ROW_BATCH_SIZE) // 5 + 1
            table = self._generate_papers(generated_paper_count, paper_count)[:remaining_row_count]
            generated_row_count += len(table)
            generated_paper_count += paper_count
            report_progress(log, "Writing the sample", generated_row_count, self._row_count, "rows")
            yield table

    def _generate_papers(self, first_paper_number: int, paper_count: int) -> pa.Table:
        """Return a row for each mention in `paper_count` papers, which are numbered from `first_paper_number`."""
        rng = self._rng
        has_full_text = rng.random(paper_count) < _FULL_TEXT_PROBABILITY
        statement_papers = np.repeat(np.arange(paper_count), 1 + rng.poisson(np.where(has_full_text, 11, 3.3)))
        statement_count = len(statement_papers)
        is_contribution = rng.random(statement_count) < _CONTRIBUTION_PROBABILITY
        # A triple is identified by a number. Most statements repeat one from the pool, and the others get a new one.
        is_unique = rng.random(statement_count) < self._unique_fraction * np.where(is_contribution, 3, 1 / 3)
        pool_size = self._triple_pool_size
        pool_offset = max(3, min(100, pool_size / 100))
        pool_triples = _compute_heavy_tailed_ranks(rng.random(statement_count), pool_size, pool_offset)
        triple_numbers = np.where(is_unique, rng.integers(pool_size, 2**62, statement_count), pool_triples)

        mention_statements, mention_sections = self._generate_mentions(has_full_text[statement_papers], is_contribution)
        order = np.lexsort((mention_sections, statement_papers[mention_statements]))
        mention_statements = mention_statements[order]
        mention_sections = mention_sections[order]
        mention_papers = statement_papers[mention_statements]

        paper_numbers = pa.array(first_paper_number + np.arange(paper_count)).cast("str")
        paper_ids = pc.binary_join_element_wise(f"synthetic-{self._seed}", paper_numbers, "-")
        dates = self._generate_dates(paper_count)
        columns = {"paper": paper_ids.take(mention_papers), "date": dates.take(mention_papers)}
        columns |= self._build_triple_columns(triple_numbers[mention_statements])
        verbs = pc.replace_substring(pc.utf8_lower(columns["predicate"]), "_", " ")
        sentence_parts = ["Made-up sentence, not a finding:", columns["subject_name"], verbs, columns["object_name"]]
        sentences = pc.binary_join_element_wise(*sentence_parts, " ")
        return pa.table(columns | {"section": pa.array(_SECTIONS).take(mention_sections), "sentence": sentences})

    def _generate_mentions(
        self, has_full_text: np.ndarray, is_contribution: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw the mentions of statements.

        Args:
            has_full_text: bool (statement_count,). Whether the statement's paper has a full text.
            is_contribution: bool (statement_count,). Whether the statement is a contribution of its paper.

        Returns:
            Two integer arrays (mention_count,): the index of each mention's statement, and its index in _SECTIONS.
        """
        rng = self._rng
        statement_count = len(is_contribution)
        is_in_abstract = ~has_full_text | (rng.random(statement_count) < np.where(is_contribution, 0.8, 0.05))
        body_mention_counts = has_full_text * (1 + rng.poisson(np.where(is_contribution, 1.0, 0.2)))
        body_statements = np.repeat(np.arange(statement_count), body_mention_counts)
        statement_indices = np.concatenate([np.flatnonzero(is_in_abstract), body_statements])
        sections_by_role = [
            rng.choice(len(_SECTIONS), len(statement_indices), p=probabilities)
            for probabilities in _SECTION_PROBABILITIES.values()
        ]
        section_indices = np.choose(is_contribution[statement_indices], sections_by_role)
        # The first mentions are in the title (index 0) or the abstract (index 1).
        abstract_count = is_in_abstract.sum()
        section_indices[:abstract_count] = rng.random(abstract_count) > 0.1
        return statement_indices, section_indices

    def _build_triple_columns(self, triple_numbers: np.ndarray) -> dict[str, pa.Array]:
        """Return the predicate, subject and object columns for `triple_numbers`. Equal numbers give equal triples."""

        def draw_uniform(salt: int) -> np.ndarray:
            return _hash_to_uniform(triple_numbers, 8 * self._seed + salt)

        specific_count = self._concept_count - self._generic_count
        subjects = _compute_heavy_tailed_ranks(draw_uniform(0), specific_count, offset=30)
        any_topic_objects = _compute_heavy_tailed_ranks(draw_uniform(1), specific_count, offset=30)
        ranks_in_topic = _compute_heavy_tailed_ranks(draw_uniform(1), specific_count // self._topic_count, offset=10)
        same_topic_objects = subjects % self._topic_count + self._topic_count * ranks_in_topic
        objects = np.where(draw_uniform(2) < _SAME_TOPIC_PROBABILITY, same_topic_objects, any_topic_objects)
        objects = self._generic_count + np.where(objects == subjects, (objects + 1) % specific_count, objects)
        generic_objects = _compute_heavy_tailed_ranks(draw_uniform(4), self._generic_count, offset=1)
        objects = np.where(draw_uniform(3) < _GENERIC_OBJECT_PROBABILITY, generic_objects, objects)
        cumulative_percentages = np.cumsum(list(_PREDICATE_PERCENTAGES.values()))
        predicate_indices = np.searchsorted(cumulative_percentages, draw_uniform(5) * cumulative_percentages[-1])
        columns = {"predicate": pa.array(list(_PREDICATE_PERCENTAGES)).take(predicate_indices)}
        for side, concept_indices in [("subject", self._generic_count + subjects), ("object", objects)]:
            for suffix, values in self._concept_columns_by_suffix.items():
                columns[side + suffix] = values.take(concept_indices)
        return columns

    def _generate_dates(self, paper_count: int) -> pa.Array:
        """Return `paper_count` ISO dates, each a day, a month or a year. 1% are null. Output grows by 5% a year."""
        years = np.arange(FIRST_YEAR, LAST_YEAR + 1)
        weights = 1.05 ** (years - FIRST_YEAR)
        paper_years = self._rng.choice(years, paper_count, p=weights / weights.sum())
        year_starts = (paper_years - 1970).astype("datetime64[Y]").astype("datetime64[D]")
        days = year_starts + self._rng.integers(365, size=paper_count)
        lengths = self._rng.choice([10, 7, 4, 0], paper_count, p=[0.45, 0.39, 0.15, 0.01])
        return pa.array([day[:length] or None for day, length in zip(days.astype(str), lengths, strict=True)], "str")


def _compute_heavy_tailed_ranks(uniform_values: np.ndarray, rank_count: int, offset: float) -> np.ndarray:
    """Map `uniform_values` to int64 ranks below `rank_count`, with weights of about 1 / (rank + `offset`)."""
    return np.minimum(offset * ((1 + rank_count / offset) ** uniform_values - 1), rank_count - 1).astype(np.int64)


def _hash_to_uniform(numbers: np.ndarray, salt: int) -> np.ndarray:
    """Return a float64 in [0, 1) for each of `numbers`, which depends only on the number and `salt`."""
    salted_numbers = numbers.astype(np.uint64) + hash_array(np.array([salt % 2**63]))
    return (hash_array(salted_numbers) >> np.uint64(11)) / 2.0**53
