"""Read the statements and the papers that a card cites."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache

import pyarrow as pa

from ..corpus.dates import Period
from ..corpus.identifiers import BACKGROUND_PREDICATES, NEGATION_PREFIX, format_paper_count
from ..corpus.sql import DuckDbConnection, connect_in_memory
from ..lbd import highlighting, pair_statements
from ..lbd.evidence import KnownTriple, read_graph_statements, read_known_triple
from ..lbd.pair_statements import IdPair, PaperRow, StatementRow, Timing
from ..lbd.phrases import describe_period, describe_predicate, label_paper
from ..lbd.pubmed import build_paper_url
from ..lbd.shared_papers import find_shared_paper_pairs, has_shared_entity_paper
from .card_results import Citation, Statement
from .evidence import read_current_manifest
from .providers import GraphChangedError
from .query_context import QueryContext

_MAX_CITATIONS = 3
# The words that were read as a concept are in the mentions, of which a search reads a part of every file. In a larger
# corpus that would take longer than the rest of the card, so its sentences are highlighted by the concepts' names.
_MAX_SEARCHED_MENTIONS = 5_000_000

Pair = tuple[int, int]
"""Two concept indices."""


@contextmanager
def open_card_evidence(context: QueryContext) -> Iterator[CardEvidence]:
    """Yield the evidence for `context`. Raises GraphChangedError if a writer has replaced the scores."""
    services = context.services
    if services.is_remote_only:
        with connect_in_memory() as db:
            yield CardEvidence(context, db, context.snapshot.scoring.threshold)
        return
    manifest = read_current_manifest(context)
    with services.corpus.open_corpus(manifest) as db:
        yield CardEvidence(context, db, manifest.scoring.threshold)


class CardEvidence:
    """The statements of the pairs that were read. It never returns a hidden triple or a hidden paper."""

    def __init__(self, context: QueryContext, db: DuckDbConnection, threshold: int) -> None:
        """Read from `db`, which is empty if the workspace has no corpus. `threshold` is that of its scores."""
        self._context = context
        self._db = db
        self._has_corpus = not context.services.is_remote_only
        self._threshold = None if context.leak.withholds_scores else threshold
        self._signs = dict(context.criteria.predicate_signs)
        self._names: dict[str, str] = {}
        self._rows_by_pair: dict[frozenset[str], list[StatementRow]] = defaultdict(list)
        self._titles: dict[str, str] = {}
        self._surface_texts: dict[tuple[str, str], list[str]] = {}
        # Any of the sentences may define an abbreviation that the others use.
        self._sentences: list[str] = []
        self._compile_name_patterns = cache(lambda name: highlighting.compile_name_patterns(name, self._sentences))

    def read_pairs(self, pairs: Collection[Pair]) -> None:
        """Read the statements of all `pairs` at once. Call it once, before the methods that return statements."""
        rows = pair_statements.read_best_statements(
            self._db, self._select_statements(pairs), self._context.criteria, self._threshold, _MAX_CITATIONS
        )
        self._sentences += [row.sentence for row in rows if row.sentence and "(" in row.sentence]
        for row in rows:
            self._rows_by_pair[frozenset((row.subject, row.object))].append(row)
        if self._has_corpus:
            self._titles = pair_statements.read_titles(self._db, {row.paper for row in rows if row.paper})
        if self._has_corpus and self._context.snapshot.counts.read <= _MAX_SEARCHED_MENTIONS:
            self._surface_texts = pair_statements.read_surface_texts(self._db, rows)

    def get_statement(self, subject: int, predicate: str, object_: int) -> Statement:
        """Return a link of the question. Raises GraphChangedError if the corpus no longer has it."""
        subject_id, object_id = self._get_ids((subject, object_))
        is_symmetric = self._is_symmetric(predicate)
        rows = [
            row
            for row in self._rows_by_pair[frozenset((subject_id, object_id))]
            if (row.predicate, row.timing, row.is_retracted) == (predicate, "earlier", False)
            and (is_symmetric or row.subject == subject_id)
        ]
        if not rows:
            raise GraphChangedError("The corpus changed while it was being read. Try again.")
        return self._build_statement((subject_id, predicate, object_id), rows)

    def list_statements(
        self, pairs: Iterable[Pair], timings: Collection[Timing] = ("earlier",), *, is_retracted: bool = False
    ) -> list[Statement]:
        """Return the statements of `pairs` with one of `timings`: later ones by date, and others by their papers."""
        groups: dict[tuple[object, ...], list[StatementRow]] = defaultdict(list)
        for pair in pairs:
            ids = frozenset(self._get_ids(pair))
            for row in self._rows_by_pair[ids]:
                if row.timing in timings and row.is_retracted == is_retracted:
                    subject = None if self._is_symmetric(row.predicate) else row.subject
                    groups[ids, subject, row.predicate, row.timing].append(row)

        def get_sort_key(rows: list[StatementRow]) -> tuple[object, ...]:
            row = rows[0]
            day = row.last_day if row.timing == "later" else None
            support = row.paper_count + row.anonymous_count
            return row.timing, day or date.min, row.predicate in BACKGROUND_PREDICATES, -support, row[:3]

        return [self._build_statement(rows[0][:3], rows) for rows in sorted(groups.values(), key=get_sort_key)]

    def find_shared_papers(self, members: Sequence[int], c: int) -> list[Citation]:
        """Return the oldest papers that name the start `members` and the concept `c`, and may precede the date."""
        view = self._context.view
        before = self._context.criteria.before
        rows: list[PaperRow] = []
        start_pairs, candidate_pairs = find_shared_paper_pairs(view, members, c, _MAX_CITATIONS)
        if start_pairs:
            statements = self._select_statements(start_pairs, "start_statements")
            rows += pair_statements.read_shared_statement_papers(
                self._db, statements, self._select_statements(candidate_pairs)
            )
        if self._has_corpus and has_shared_entity_paper(view, members, c):
            *start_ids, candidate_id = self._get_ids([*members, c])
            rows += pair_statements.read_shared_entity_papers(self._db, start_ids, candidate_id, before)
        rows = [row for row in set(rows) if not (before and row.first_day and row.first_day >= before)]
        rows = sorted(rows, key=lambda row: (row.is_retracted, row.last_day or date.max, row.paper))[:_MAX_CITATIONS]
        if self._has_corpus:
            self._titles |= pair_statements.read_titles(self._db, [row.paper for row in rows])
        return [self._build_citation(row, [], None) for row in rows]

    def find_known_triple(self, members: Sequence[int], c: int) -> KnownTriple | None:
        """Return a triple that is no link, but joins the start `members` to the concept `c` before the date."""
        if not (self._has_corpus and self._context.snapshot.counts.known_triples):
            return None
        *start_ids, candidate_id = self._get_ids([*members, c])
        before = self._context.criteria.before
        triples = (read_known_triple(self._db, {"x": start_id, "y": candidate_id}, before) for start_id in start_ids)
        return next(filter(None, triples), None)

    def _select_statements(self, pairs: Collection[Pair], table_name: str = "graph_statements") -> str:
        """Return SQL for the statements of `pairs`. Without a corpus, they are copied from Neo4j to `table_name`."""
        id_pairs: list[IdPair] = [(x, y) for x, y in map(self._get_ids, {tuple(sorted(pair)) for pair in pairs})]
        if self._has_corpus:
            return pair_statements.select_pair_statements(pair_statements.CORPUS_STATEMENTS, id_pairs)
        with self._context.services.provider.connect(self._context.snapshot) as connection:
            tables = [read_graph_statements(connection, {"x": x, "y": y}) for x, y in id_pairs]
        self._db.register(table_name, pa.concat_tables(tables))
        return f"SELECT *, false AS is_retracted FROM {table_name}"

    def _get_ids(self, concept_indices: Iterable[int]) -> list[str]:
        """Return the ids of `concept_indices`, and record their names."""
        concepts = self._context.snapshot.concepts
        ids = []
        for concept_index in concept_indices:
            ids.append(concepts["id"][concept_index].as_py())
            self._names[ids[-1]] = concepts["name"][concept_index].as_py()
        return ids

    def _is_symmetric(self, predicate: str) -> bool:
        return predicate.removeprefix(NEGATION_PREFIX) in self._context.criteria.symmetric_predicates

    def _build_statement(self, triple: tuple[str, str, str], rows: list[StatementRow]) -> Statement:
        subject_id, predicate, object_id = triple
        is_symmetric = self._is_symmetric(predicate)
        phrase = describe_predicate(predicate, is_subject=True, is_symmetric=is_symmetric)
        first_row = rows[0]
        return Statement(
            triple=triple,
            text=f"{self._names[subject_id]} {phrase} {self._names[object_id]}",
            phrase=phrase,
            sign=0 if predicate.startswith(NEGATION_PREFIX) else self._signs.get(predicate, 0),
            is_symmetric=is_symmetric,
            papers=first_row.paper_count,
            rows_without_paper=first_row.anonymous_count,
            support=format_paper_count(first_row.paper_count, first_row.anonymous_count),
            citations=[
                self._build_citation(row, self._split_sentence(row.sentence, subject_id, object_id), row.is_important)
                for row in rows
                if row.paper or row.sentence
            ],
        )

    def _build_citation(
        self, row: StatementRow | PaperRow, sentence: list[highlighting.Segment], is_important: bool | None
    ) -> Citation:
        return Citation(
            paper=row.paper,
            label=label_paper(row.paper),
            url=build_paper_url(row.paper) if row.paper else None,
            title=self._titles.get(row.paper or ""),
            year=row.last_day.year if row.last_day else None,
            date=describe_period(Period(row.first_day, row.last_day)) if row.first_day and row.last_day else None,
            sentence=sentence,
            is_main_finding=is_important,
            is_retracted=row.is_retracted,
        )

    def _split_sentence(self, sentence: str | None, subject_id: str, object_id: str) -> list[highlighting.Segment]:
        if not sentence:
            return []
        ids_by_role: dict[highlighting.Role, str] = {"subject": subject_id, "object": object_id}
        patterns_by_role = {}
        for role, concept_id in ids_by_role.items():
            surface_texts = self._surface_texts.get((sentence, concept_id))
            surface_patterns = [highlighting.compile_text_pattern(*surface_texts)] if surface_texts else []
            patterns_by_role[role] = surface_patterns + self._compile_name_patterns(self._names[concept_id])
        return highlighting.split_sentence(sentence, patterns_by_role)
