"""Synthetic MeSH XML, in the structure of NLM's files, written from the real tables of MeSH's records.

The ids, names, entry terms, tree numbers and mapped headings are real. The rest is synthetic: each of DrugCentral's
drugs has the one pharmacological action "Therapeutic Uses", and the dates, notes and qualifiers are filler.
"""

import csv
import gzip
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

_THERAPEUTIC_USES = "D045506"
# A file without records cannot be loaded, so this one is written if `ids` has no supplementary record.
_FIRST_RECORD = "C000002"
_CHECK_TAGS = {"D005260", "D008297"}
_PROLOG = """<?xml version="1.0"?>
<!DOCTYPE {root} SYSTEM "https://www.nlm.nih.gov/databases/dtd/nlm{dtd}_20260101.dtd">
<!-- Synthetic: written by semlbd's tests. DrugCentral's drugs stand in for the pharmacological actions. -->
<{root} LanguageCode = "eng">
"""
_DATE = "  <{0}>\n   <Year>1999</Year>\n   <Month>01</Month>\n   <Day>01</Day>\n  </{0}>\n"
_DATES = _DATE.format("DateCreated") + _DATE.format("DateRevised")
_QUALIFIER = """   <AllowableQualifier>
    <QualifierReferredTo>
     <QualifierUI>Q000031</QualifierUI>
      <QualifierName>
      <String>analogs &amp; derivatives</String>
      </QualifierName>
    </QualifierReferredTo>
    <Abbreviation>AA</Abbreviation>
   </AllowableQualifier>
"""
_NOTE = "Synthetic filler, of about the length of a real note. " * 3
# With this filler, the two files are as large as NLM's: about 300 MB and 750 MB unpacked.
_DESCRIPTOR_FILLER = (
    f"{_DATES}{_DATE.format('DateEstablished')}  <AllowableQualifiersList>\n{_QUALIFIER * 23}"
    f"  </AllowableQualifiersList>\n  <Annotation>{_NOTE}\n  </Annotation>\n  <HistoryNote>{_NOTE}\n  </HistoryNote>\n"
)
_SUPPLEMENTARY_FILLER = (
    f"{_DATES}  <Note>{_NOTE}\n  </Note>\n  <Frequency>5</Frequency>\n"
    "  <SourceList>\n   <Source>Synthetic 1999;1(1):1</Source>\n  </SourceList>\n"
)
_TERM_FILLER = (
    f"{_DATE.format('DateCreated')}"
    "      <ThesaurusIDlist>\n       <ThesaurusID>NLM (1999)</ThesaurusID>\n      </ThesaurusIDlist>\n"
)


@dataclass(frozen=True, slots=True)
class _Record:
    """A row of a table. `links` are a descriptor's tree numbers, or a supplementary record's mapped headings."""

    name: str
    entry_terms: list[str]
    links: list[str]


def write_synthetic_mesh(
    real_data_directory: Path, output_directory: Path, ids: Collection[str] | None = None
) -> tuple[Path, Path]:
    """Write desc2026.gz and supp2026.gz.

    Args:
        real_data_directory: The directory that holds vocabularies/.
        output_directory: The directory to write into, which is created if necessary.
        ids: Bare MeSH ids. If given, only these records and their ancestors are written, without filler. Other ids
            are ignored. Otherwise all of MeSH is written, at the size of NLM's files.

    Returns:
        The paths of the descriptors and of the supplementary records.
    """
    directory = real_data_directory / "vocabularies"
    descriptors = _read_records(directory / "mesh-descriptors.tsv.gz", "|")
    supplementary_ids = None if ids is None else [id_ for id_ in ids if id_.startswith("C")] or [_FIRST_RECORD]
    supplementary = _read_records(directory / "mesh-supplementary.tsv.gz", ",", supplementary_ids)
    drugs = {row[3] for row in _read_rows(directory / "drugcentral-identifiers.tsv.gz") if row[2].startswith("MESH")}
    selected = descriptors
    if ids is not None:
        headings = {
            *ids,
            _THERAPEUTIC_USES,
            *(heading for record in supplementary.values() for heading in record.links),
        }
        selected = _select_with_ancestors(descriptors, headings)
    formatter = _RecordFormatter(descriptors, drugs, has_filler=ids is None)
    output_directory.mkdir(parents=True, exist_ok=True)
    paths = output_directory / "desc2026.gz", output_directory / "supp2026.gz"
    _write_set(paths[0], "DescriptorRecordSet", (formatter.format_descriptor(*item) for item in selected.items()))
    _write_set(
        paths[1], "SupplementalRecordSet", (formatter.format_supplementary(*item) for item in supplementary.items())
    )
    return paths


def list_descriptor_ids(real_data_directory: Path) -> list[str]:
    """Return the ids of all descriptors."""
    return [row[0] for row in _read_rows(real_data_directory / "vocabularies" / "mesh-descriptors.tsv.gz")]


def _read_rows(path: Path) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        yield from csv.reader(file, delimiter="\t")


def _read_records(path: Path, link_separator: str, ids: Collection[str] | None = None) -> dict[str, _Record]:
    selected = None if ids is None else set(ids)
    return {
        row[0]: _Record(row[1], row[2].split("|") if row[2] else [], row[3].split(link_separator) if row[3] else [])
        for row in _read_rows(path)
        if selected is None or row[0] in selected
    }


def _select_with_ancestors(descriptors: dict[str, _Record], ids: set[str]) -> dict[str, _Record]:
    """Return the descriptors of `ids`, and those above them at any of their tree numbers, recursively."""
    owners = {number: id_ for id_, record in descriptors.items() for number in record.links}
    selected = ids & descriptors.keys()
    pending = list(selected)
    while pending:
        for number in descriptors[pending.pop()].links:
            parent = owners.get(number.rpartition(".")[0])
            if parent is not None and parent not in selected:
                selected.add(parent)
                pending.append(parent)
    return {id_: record for id_, record in descriptors.items() if id_ in selected}


def _write_set(path: Path, root: str, records: Iterable[str]) -> None:
    # A constant mtime makes the file's checksum reproducible.
    with gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as file:
        file.write(_PROLOG.format(root=root, dtd=root.lower()).encode())
        file.writelines(record.encode() for record in records)
        file.write(f"</{root}>\n".encode())


@dataclass(frozen=True)
class _RecordFormatter:
    descriptors: dict[str, _Record]
    drugs: set[str]
    has_filler: bool

    def format_descriptor(self, id_: str, record: _Record) -> str:
        numbers = "".join(f"   <TreeNumber>{number}</TreeNumber>\n" for number in record.links)
        return (
            f'<DescriptorRecord DescriptorClass = "{3 if id_ in _CHECK_TAGS else 1}">\n'
            f"  <DescriptorUI>{id_}</DescriptorUI>\n"
            f"  <DescriptorName>\n   <String>{escape(record.name)}</String>\n  </DescriptorName>\n"
            f"{_DESCRIPTOR_FILLER if self.has_filler else ''}{self._format_actions(id_)}"
            f"{f'  <TreeNumberList>\n{numbers}  </TreeNumberList>\n' if numbers else ''}"
            f"{self._format_concepts(id_, record)} </DescriptorRecord>\n"
        )

    def format_supplementary(self, id_: str, record: _Record) -> str:
        headings = "".join(
            f"   <HeadingMappedTo>\n{self._format_reference(heading, '' if index else '*')}   </HeadingMappedTo>\n"
            for index, heading in enumerate(record.links)
        )
        return (
            f'<SupplementalRecord SCRClass = "{self._infer_record_class(record)}">\n'
            f"  <SupplementalRecordUI>{id_}</SupplementalRecordUI>\n"
            f"  <SupplementalRecordName>\n   <String>{escape(record.name)}</String>\n  </SupplementalRecordName>\n"
            f"{_SUPPLEMENTARY_FILLER if self.has_filler else ''}"
            f"  <HeadingMappedToList>\n{headings}  </HeadingMappedToList>\n"
            f"{self._format_actions(id_)}{self._format_concepts(id_, record)} </SupplementalRecord>\n"
        )

    def _infer_record_class(self, record: _Record) -> int:
        """Return SCRClass, which the table lacks: 1 for a chemical, 2 a protocol, 3 a disease and 4 an organism."""
        trees = {number[0] for id_ in record.links if id_ in self.descriptors for number in self.descriptors[id_].links}
        if record.name.endswith((" protocol", " regimen")):
            return 2
        if "D" in trees:
            return 1
        if trees & {"C", "F"}:
            return 3
        return 4 if "B" in trees else 1

    def _format_reference(self, id_: str, star: str = "") -> str:
        name = self.descriptors[id_].name if id_ in self.descriptors else id_
        return (
            f"    <DescriptorReferredTo>\n     <DescriptorUI>{star}{id_}</DescriptorUI>\n"
            f"     <DescriptorName>\n      <String>{escape(name)}</String>\n     </DescriptorName>\n"
            "    </DescriptorReferredTo>\n"
        )

    def _format_actions(self, id_: str) -> str:
        if id_ not in self.drugs:
            return ""
        return (
            "  <PharmacologicalActionList>\n   <PharmacologicalAction>\n"
            f"{self._format_reference(_THERAPEUTIC_USES)}   </PharmacologicalAction>\n  </PharmacologicalActionList>\n"
        )

    def _format_concepts(self, id_: str, record: _Record) -> str:
        terms = "".join(
            f'     <Term  ConceptPreferredTermYN="{"N" if index else "Y"}"  IsPermutedTermYN="N"  LexicalTag="NON"'
            f'  RecordPreferredTermYN="{"N" if index else "Y"}">\n'
            f"      <TermUI>T{id_[1:]}{index}</TermUI>\n      <String>{escape(term)}</String>\n"
            f"{_TERM_FILLER if self.has_filler and index < 3 else ''}     </Term>\n"
            for index, term in enumerate([record.name, *record.entry_terms])
        )
        return (
            f'  <ConceptList>\n   <Concept PreferredConceptYN="Y">\n    <ConceptUI>M{id_[1:]}</ConceptUI>\n'
            f"    <ConceptName>\n     <String>{escape(record.name)}</String>\n    </ConceptName>\n"
            f"    <TermList>\n{terms}    </TermList>\n   </Concept>\n  </ConceptList>\n"
        )
