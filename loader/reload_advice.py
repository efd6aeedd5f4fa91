"""Name the loaded files that an earlier release read, and what reading them again would correct."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..corpus.manifest import FORMAT, Source

_PUBMED_CORRECTIONS = "retractions, revised records, online dates and supplementary concepts"
_GENE_CORRECTIONS = "one id for each gene"
_CORRECTIONS_BY_FORMAT = {
    "pubmed": _PUBMED_CORRECTIONS,
    "medline": _PUBMED_CORRECTIONS,
    "pubtator": "standard ids and types",
    "pubtator3": "standard ids, and the direction of treat, cause and prevent",
    "archive": "the corrections for the formats of its files",
}
# These apply only to a file with predications.
_PREDICATION_CORRECTIONS_BY_FORMAT = {
    "semrep": _GENE_CORRECTIONS,
    "semmeddb": _GENE_CORRECTIONS,
    "table": "any cells with several PMIDs, and a column `negated`",
}


@dataclass(frozen=True)
class ReloadAdvice:
    """A loaded file that gives a better corpus if it is loaded again.

    Attributes:
        path: The path from which it was loaded.
        corrections: What a reload reads or corrects, as phrases.
    """

    path: str
    corrections: list[str]


def list_reload_advice(sources: Iterable[Source]) -> list[ReloadAdvice]:
    """Return the advice for each of `sources` that the current readers would read differently."""
    advice = (
        ReloadAdvice(source.path, _list_corrections(source)) for source in sources if source.reader_version < FORMAT
    )
    return [entry for entry in advice if entry.corrections]


def _list_corrections(source: Source) -> list[str]:
    corrections = [_CORRECTIONS_BY_FORMAT.get(source.format)]
    if source.read or source.filtered:
        corrections.append(_PREDICATION_CORRECTIONS_BY_FORMAT.get(source.format))
        if source.filtered or source.rejected:
            corrections.append("the pairs that its filtered or rejected rows make known")
    if source.options is None and source.format in ("table", "dates"):
        corrections.append("the dates, ids and empty cells that spreadsheets write")
    return list(filter(None, corrections))
