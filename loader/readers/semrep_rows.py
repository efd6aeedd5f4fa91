"""The rows that the readers of SemRep's text and XML outputs produce."""

import re
from collections.abc import Iterator, Sequence

from .batch import SIDES, Batch, ColumnMapping, Row, build_batches, build_rejected_row, build_tables
from .paragraph_ids import SentenceLocation

_COLUMNS = (
    *("kind", "paper", "heading", "section", "sentence_number", "sentence", "indicator", "predicate", "inference"),
    *(f"{side}{suffix}" for side in SIDES for suffix in ("", "_name", "_used_type", "_text", "_gene", "_symbol")),
)
FAILURE_MARKER = "*** ERROR ***"
"""The text that NLM's batch system writes in place of a citation on which SemRep failed."""

Argument = tuple[str, str, str, str | None, str | None, str | None]
"""A subject's or object's id, name, semantic type and mention text; and the gene id and symbol attached to a CUI."""


def build_semrep_batches(rows: Iterator[Row]) -> Iterator[Batch]:
    """Return the batches of `rows`, which come from the functions of this module."""
    return build_batches(build_tables(rows, _COLUMNS), ColumnMapping(kind=None))


def build_text_row(location: SentenceLocation, sentence: str, line: int) -> Row:
    """Return the row for `sentence` at `location`, which was read from `line`."""
    return ["text", *location, sentence, *[None] * (len(_COLUMNS) - 6), line, None]


def build_invalid_row(line: int, reason: str) -> Row:
    """Return the row that rejects `line` for `reason`."""
    return build_rejected_row(len(_COLUMNS), line, reason)


def build_failure_row(line: int) -> Row:
    """Return the row that rejects `line` because it contains FAILURE_MARKER."""
    return build_invalid_row(line, "SemRep failed on a citation here; run it on that citation again")


def build_relation_row(
    location: SentenceLocation,
    sentence: str | None,
    indicator: str | None,
    predicate: str,
    arguments: Sequence[Argument],
    line: int,
) -> Row:
    """Return the row for a predication.

    Args:
        location: The location of its sentence.
        sentence: The sentence's text, if known.
        indicator: SemRep's indicator type, such as VERB, if known.
        predicate: The predicate, with an optional inference suffix, as in `TREATS(INFER)`.
        arguments: The subject and the object.
        line: The line number in the file.
    """
    predicate, _, inference = predicate.removesuffix(")").partition("(")
    return [
        "predications",
        *location,
        sentence,
        indicator,
        predicate,
        inference,
        *arguments[0],
        *arguments[1],
        line,
        None,
    ]


def build_argument(
    cui: str, name: str, used_type: str, gene_ids: str, gene_names: str, mention_text: str | None
) -> Argument:
    """Return the Argument for SemRep's fields. If `cui` is empty, `gene_ids` and `gene_names` identify the concept."""
    gene_id = None
    if gene_ids and (gene_numbers := re.findall(r"\d+", gene_ids)):
        gene_id = "NCBIGene:" + "+".join(sorted(set(gene_numbers), key=lambda number: (len(number), number)))
    if mention_text:
        mention_text = collapse_whitespace(mention_text)
    if gene_id and not cui:
        return gene_id, gene_names, used_type, mention_text, None, None
    return cui, name, used_type, mention_text, gene_id, gene_names


def collapse_whitespace(text: str) -> str:
    """Return `text` without the runs of spaces that MEDLINE's line wrapping leaves."""
    return " ".join(text.split())
