"""Number the papers that a document cites, and write them in the RIS format."""

from collections.abc import Iterator

from ..lbd.phrases import parse_doi, parse_pmid
from .card_results import Citation


class References:
    """The cited papers, in the order of their first citation."""

    def __init__(self) -> None:
        """Start with no paper."""
        self._entries: dict[str, tuple[int, Citation]] = {}

    def __iter__(self) -> Iterator[tuple[int, Citation]]:
        """Yield each paper's number, from 1, and its first citation."""
        return iter(self._entries.values())

    def __len__(self) -> int:
        """Return the number of papers."""
        return len(self._entries)

    def add_citations(self, citations: list[Citation]) -> list[int]:
        """Return the sorted numbers of those `citations` that name a paper. A new paper gets the next number."""
        return sorted(
            self._entries.setdefault(citation.paper, (len(self._entries) + 1, citation))[0]
            for citation in citations
            if citation.paper
        )

    def format_ris(self) -> str:
        """Return a record for each paper. The corpus has no authors or journals, so neither do the records."""
        return "".join(_format_record(number, citation) for number, citation in self)


def _format_record(number: int, citation: Citation) -> str:
    paper = str(citation.paper)
    pmid = parse_pmid(paper)
    fields = [
        ("TY", "JOUR"),
        ("ID", number),
        ("TI", citation.title or citation.label),
        ("PY", citation.year),
        ("AN", pmid or paper),
        ("DB", pmid and "PubMed"),
        ("DO", parse_doi(paper)),
        ("UR", citation.url),
        ("N1", citation.is_retracted and "Retracted"),
    ]
    # A line break in a value would start another field.
    lines = [f"{tag}  - {' '.join(str(value).split())}" for tag, value in fields if value]
    return "\r\n".join([*lines, "ER  - ", "", ""])
