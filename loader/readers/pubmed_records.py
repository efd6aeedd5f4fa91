"""PubMed's records, whether from XML or MEDLINE text, and their conversion to batches."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import batched

import numpy as np
import pyarrow as pa

from ...corpus.dates import find_first_publication, parse_day
from ...corpus.io.input_file import InputFile
from ...corpus.record_versions import ESCAPED_SEMICOLON
from .batch import Batch, ColumnMapping
from .documents import Document, Passage

_RECORD_BATCH_SIZE = 5_000
# Real records have at most 60 headings, and the number of pairs is quadratic in that.
MAX_CONCEPT_COUNT = 300

RETRACTED_PUBLICATION_TYPE = "Retracted Publication"
SUBSTANCE_TYPE = "chem"
PUBLIC_HISTORY_STATUSES = ("aheadofprint", "epublish", "ppublish", "entrez", "pubmed")
"""The events in a record's history at which the paper was public. "received" and "accepted" are not among them."""

# NLM's check tags and most common laboratory animals describe a study's population, not its topic.
CHECK_TAGS = (
    *("Humans", "Animals", "Male", "Female", "Pregnancy", "Infant, Newborn", "Infant", "Child, Preschool"),
    *("Child", "Adolescent", "Young Adult", "Adult", "Middle Aged", "Aged", "Aged, 80 and over"),
    *("Mice", "Rats", "Dogs", "Cats", "Cattle", "Rabbits", "Guinea Pigs", "Cricetinae", "Chick Embryo"),
)
_RECORD_MAPPING = ColumnMapping("records")
_RECORD_SCHEMA = pa.schema(
    {"line": pa.int64(), "deleted": pa.bool_()}
    | dict.fromkeys(("paper", "version", "revised", "date", "title", "concepts", "problem"), pa.string())
)
_RETRACTION_MAPPING = ColumnMapping("retractions")
_PAIR_MAPPING = ColumnMapping(cell_expressions={"predicate": "'COOCCURS_WITH'"})
_TERM_MAPPING = ColumnMapping("terms", {"vocabulary": "'MSH'", "language": "'ENG'", "preferred": "'true'"})
_GENERIC_CONCEPT_MAPPING = ColumnMapping("concepts", {"concept_generic": "'1'"})


@dataclass(slots=True)
class PubmedRecord:
    """A citation, or the deletion of one.

    Attributes:
        line: The line at which it starts.
        paper: Its PMID.
        version: The version of its PMID.
        is_deletion: Whether it deletes that version.
        problem: The reason why it is rejected, if it is.
        revised: The date of NLM's last revision.
        title: The title of the article or the book.
        abstract: The label, if any, and the text of each part of its abstract. It is read only for tagging.
        publication_dates: The dates of its issue and of its electronic publication.
        history_dates: The dates of its events in PUBLIC_HISTORY_STATUSES.
        retracted_papers: The PMIDs that it marks as retracted, which may include its own.
        name_by_id: The names of its headings, substances and supplementary concepts.
        type_by_id: The semantic types of those concepts for which it states one.
    """

    line: int
    paper: str
    version: str = "1"
    is_deletion: bool = False
    problem: str = ""
    revised: str = ""
    title: str = ""
    abstract: list[tuple[str | None, str]] = field(default_factory=list)
    publication_dates: list[str] = field(default_factory=list)
    history_dates: list[str] = field(default_factory=list)
    retracted_papers: set[str] = field(default_factory=set)
    name_by_id: dict[str, str] = field(default_factory=dict)
    type_by_id: dict[str, str] = field(default_factory=dict)

    def add_concept(self, name: str, mesh_id: str | None = None, semantic_type: str | None = None) -> None:
        """Add the concept `name`, with its `semantic_type` if that is known. Without `mesh_id`, its id is its name."""
        if concept_id := mesh_id or unicodedata.normalize("NFC", name):
            self.name_by_id[concept_id] = name
            if semantic_type:
                self.type_by_id[concept_id] = semantic_type


def build_record_batches(file: InputFile, records: Iterator[PubmedRecord]) -> Iterator[Batch]:
    """Yield the rows, retractions and, if `file.mesh`, pairs of each group of `records`, and then the terms of all."""
    name_by_id: dict[str, str] = {}
    for group in batched(records, _RECORD_BATCH_SIZE, strict=False):
        for record in group:
            name_by_id |= record.name_by_id
            if file.mesh and len(record.name_by_id) > MAX_CONCEPT_COUNT:
                record.problem = f"it has more than {MAX_CONCEPT_COUNT} MeSH headings and substances"
        rows = [_build_record_row(record, has_pairs=file.mesh) for record in group]
        yield Batch(pa.Table.from_pylist(rows, _RECORD_SCHEMA), _RECORD_MAPPING)
        if retractions := [
            {"line": record.line, "paper": paper} for record in group for paper in sorted(record.retracted_papers)
        ]:
            yield Batch(pa.Table.from_pylist(retractions), _RETRACTION_MAPPING)
        if file.mesh:
            yield Batch(_build_pairs([record for record in group if not record.problem]), _PAIR_MAPPING)
    if not name_by_id:
        return
    terms = pa.table(
        {"concept": list(name_by_id), "term": list(name_by_id.values()), "line": np.zeros(len(name_by_id), np.int64)}
    )
    yield Batch(terms, _TERM_MAPPING)
    if file.mesh:
        yield Batch(terms.filter([name in CHECK_TAGS for name in name_by_id.values()]), _GENERIC_CONCEPT_MAPPING)


def read_record_text(
    file: InputFile, read_records: Callable[[InputFile, bool], Iterator[PubmedRecord]]
) -> Iterator[Batch | Document]:
    """Yield the batches of the records in `file`, and then the title and abstract of each paper's current record.

    Args:
        file: The file, which is read twice.
        read_records: Takes `file`, and whether to read the abstracts.
    """
    # By paper and version, the date of revision and the index of the record that applies.
    current_records: dict[str, dict[int, tuple[date, int]]] = defaultdict(dict)

    def track_records() -> Iterator[PubmedRecord]:
        for index, record in enumerate(read_records(file, False)):
            versions = current_records[record.paper]
            version = int(record.version) if re.fullmatch(r"[0-9]{1,9}", record.version) else 1
            if record.is_deletion:
                versions.pop(version, None)
            elif record.paper:
                entry = (parse_day(record.revised) or date.min, index)
                versions[version] = max(entry, versions.get(version, entry))
            yield record

    yield from build_record_batches(file, track_records())
    current_indices = {versions[max(versions)][1] for versions in current_records.values() if versions}
    current_records.clear()
    for index, record in enumerate(read_records(file, True)):
        if index in current_indices:
            passages = [Passage("abstract", text, [], label) for label, text in record.abstract]
            yield Document(record.paper, record.line, [Passage("title", record.title, []), *passages], has_record=True)


def _build_record_row(record: PubmedRecord, *, has_pairs: bool) -> dict[str, object]:
    period = find_first_publication(record.publication_dates, record.history_dates)
    revised_day = parse_day(record.revised)
    concept_ids = (concept_id.replace(";", ESCAPED_SEMICOLON) for concept_id in record.name_by_id)
    return {
        "line": record.line,
        "deleted": record.is_deletion,
        "paper": record.paper or None,
        "version": record.version,
        "revised": revised_day and revised_day.isoformat(),
        "date": period and str(period),
        "title": record.title or None,
        "concepts": ";".join(concept_ids) if has_pairs else None,
        "problem": record.problem or None,
    }


def _build_pairs(records: list[PubmedRecord]) -> pa.Table:
    """Return a row for each pair of concepts in one of `records`, with the lower id as the subject."""
    concepts = [(record, concept_id) for record in records for concept_id in sorted(record.name_by_id)]
    concept_ids = pa.array([concept_id for _, concept_id in concepts], pa.string())
    concept_types = pa.array([record.type_by_id.get(concept_id) for record, concept_id in concepts], pa.string())
    concept_counts = np.array([len(record.name_by_id) for record in records], np.int64)
    # For each element of `concept_ids`: its record, and the number of concepts after it in that record.
    record_indices = np.repeat(np.arange(len(records)), concept_counts)
    successor_counts = np.cumsum(concept_counts)[record_indices] - np.arange(len(concept_ids)) - 1
    subject_indices = np.repeat(np.arange(len(concept_ids)), successor_counts)
    first_pair_indices = np.repeat(np.cumsum(successor_counts) - successor_counts, successor_counts)
    object_indices = subject_indices + 1 + np.arange(len(subject_indices)) - first_pair_indices
    pair_record_indices = record_indices[subject_indices]
    return pa.table(
        {
            "line": pa.array([record.line for record in records], pa.int64()).take(pair_record_indices),
            "paper": pa.array([record.paper for record in records], pa.string()).take(pair_record_indices),
            "subject": concept_ids.take(subject_indices),
            "subject_used_type": concept_types.take(subject_indices),
            "object": concept_ids.take(object_indices),
            "object_used_type": concept_types.take(object_indices),
        }
    )
