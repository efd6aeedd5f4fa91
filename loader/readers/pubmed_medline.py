"""Read MEDLINE text, which PubMed's site saves as the format "PubMed"."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...corpus.io.input_file import InputFile
from .batch import Batch
from .documents import Document
from .pubmed_records import (
    PUBLIC_HISTORY_STATUSES,
    RETRACTED_PUBLICATION_TYPE,
    SUBSTANCE_TYPE,
    PubmedRecord,
    build_record_batches,
    read_record_text,
)

# Each of several concatenated files may start with a byte order mark.
_FIELD = re.compile(r"\ufeff?([A-Z][A-Z\d]{1,3}) *- ?(.*)")
_USED_TAGS = {"PMID", "LR", "TI", "BTI", "DP", "DEP", "EDAT", "PHST", "MH", "RN", "PT", "RIN", "ROF", "RRI", "RRF"}
_HISTORY_EVENT = re.compile(rf"(.+) \[(?:{'|'.join(PUBLIC_HISTORY_STATUSES)})\]")
# A registry number is 0, an Enzyme Commission number, a CAS number or FDA's ten-character code.
_SUBSTANCE = re.compile(r"(?:0|EC [-.\w]+|\d+-\d\d-\d|[A-Z\d]{10}) +\((.+)\)")
_LINKED_PMID = re.compile(r"PMID: *(\d+)")

_Fields = defaultdict[str, list[str]]
"""A record's values by tag."""


def is_medline(file: InputFile) -> bool:
    """Return whether one of the first 50 lines of `file` starts a MEDLINE record."""
    return file.has_line(r"PMID- ", line_limit=50)


def read_medline(file: InputFile) -> Iterator[Batch]:
    """Return the records, retractions and MeSH terms in `file`, and the pairs of concepts if `file.mesh`."""
    return build_record_batches(file, _read_records(file))


def read_medline_text(file: InputFile) -> Iterator[Batch | Document]:
    """Return the result of `read_medline`, and then the papers' titles and abstracts."""
    return read_record_text(file, _read_records)


def _read_records(file: InputFile, reads_abstracts: bool = False) -> Iterator[PubmedRecord]:
    tags = _USED_TAGS | {"AB"} if reads_abstracts else _USED_TAGS
    return (_parse_record(line, fields) for line, fields in _read_fields(file, tags) if fields["PMID"])


def _read_fields(file: InputFile, tags: set[str]) -> Iterator[tuple[int, _Fields]]:
    """Yield the first line and the fields of each record, after those of any text that precedes the first."""
    fields: _Fields = defaultdict(list)
    record_line = 0
    current_values = []
    with file.open_text() as stream:
        for line, text in enumerate(stream, start=1):
            if match := _FIELD.match(text):
                tag = match[1]
                if tag == "PMID":
                    yield record_line, fields
                    record_line = line
                    fields = defaultdict(list)
                current_values = fields[tag] if tag in tags else []
                current_values.append(match[2].strip())
            elif current_values and text.startswith(" "):
                current_values[-1] = f"{current_values[-1]} {text.strip()}".strip()
    yield record_line, fields


def _parse_record(line: int, fields: _Fields) -> PubmedRecord:
    history_events = filter(None, map(_HISTORY_EVENT.fullmatch, fields["PHST"]))
    record = PubmedRecord(
        line=line,
        paper=fields["PMID"][0],
        revised=max(fields["LR"], default=""),
        title=" ".join(fields["TI"] or fields["BTI"]),
        abstract=[(None, text) for text in fields["AB"]],
        publication_dates=fields["DP"] + fields["DEP"],
        history_dates=fields["EDAT"] + [event[1] for event in history_events],
    )
    # This format has no MeSH ids: a heading is written as `*Migraine Disorders/drug therapy`.
    for heading in fields["MH"]:
        record.add_concept(heading.partition("/")[0].strip("* "))
    # A supplementary disease, protocol or organism has neither a registry number nor a type.
    for entry in fields["RN"]:
        if substance := _SUBSTANCE.fullmatch(entry):
            record.add_concept(substance[1], semantic_type=SUBSTANCE_TYPE)
        else:
            record.add_concept(entry)
    if RETRACTED_PUBLICATION_TYPE in fields["PT"] or fields["RIN"] or fields["RRI"]:
        record.retracted_papers.add(record.paper)
    for citation in fields["ROF"] + fields["RRF"]:
        record.retracted_papers.update(_LINKED_PMID.findall(citation))
    return record
