"""Write CORD-19 as the MEDLINE text that SemRep reads: a citation for each abstract, and one for each paragraph."""

import logging
import re
from pathlib import Path

from ...corpus.errors import InputError
from ...corpus.io.atomic_write import create_atomically
from ...corpus.io.input_file import InputFile
from ...corpus.progress import report_progress
from ..readers import cord19
from ..readers.cord19_parses import decode_parse
from ..readers.paragraph_ids import build_paragraph_id
from ..tagging.word_forms import fold_text

log = logging.getLogger(__name__)


def write_citations(release_path: Path, output_path: Path, *, pdf_first: bool, full_text_only: bool) -> dict[str, int]:
    """Write the papers of a CORD-19 release as ASCII MEDLINE text.

    Args:
        release_path: The release's directory, or its metadata.csv.
        output_path: The file to create.
        pdf_first: Whether to prefer a paper's PDF parse to its PMC parse.
        full_text_only: Whether to skip papers without a full text.

    Returns:
        The numbers of `papers`, `full_texts` and `paragraphs` written.

    Raises:
        InputError: If the metadata is missing, or a full text is malformed.
    """
    release_directory = release_path if release_path.is_dir() else release_path.parent
    papers = _read_papers(_find_metadata_files(release_path))
    # The directory layout differs between releases, but a parse is always named after its sha or PMC id.
    parse_paths = {path.name.partition(".")[0]: path for path in sorted(release_directory.rglob("*.json"))}
    if not parse_paths:
        log.warning(
            "%s has no JSON files, so there are no full texts. Extract document_parses.tar.gz there.", release_directory
        )
    counts = dict.fromkeys(["papers", "full_texts", "paragraphs"], 0)
    with create_atomically(output_path) as temporary_path, temporary_path.open("w", encoding="ascii") as output:
        for paper_id, metadata in papers.items():
            parse_ids = cord19.list_parse_ids(metadata, pdf_first=pdf_first)
            candidate_paths = (parse_paths[parse_id] for parse_id in parse_ids if parse_id in parse_paths)
            paragraphs = next(filter(None, map(_read_paragraphs, candidate_paths)), [])
            title = _convert_to_ascii(metadata.get("title") or "")
            abstract = _convert_to_ascii(metadata.get("abstract") or "")
            if not paragraphs and (full_text_only or not (title or abstract)):
                continue
            if title or abstract:
                output.write(_format_citation(paper_id, title or ".", abstract))
            for paragraph_number, (section, text) in enumerate(paragraphs, start=1):
                output.write(_format_citation(build_paragraph_id(paper_id, paragraph_number, section), text))
            counts["papers"] += 1
            if paragraphs:
                counts["full_texts"] += 1
                counts["paragraphs"] += len(paragraphs)
            report_progress(log, "Writing SemRep's input", counts["papers"], unit="papers")
    return counts


def _format_citation(citation_id: str, title: str, abstract: str = "") -> str:
    abstract_line = f"AB  - {abstract}\n" if abstract else ""
    return f"PMID- {citation_id}\nTI  - {title}\n{abstract_line}\n"


def _find_metadata_files(release_path: Path) -> list[InputFile]:
    paths = sorted(release_path.glob("*metadata*.csv*")) if release_path.is_dir() else [release_path]
    files = [file for file in map(InputFile, paths) if cord19.is_metadata(file)]
    if not files:
        raise InputError(
            "{path} is neither CORD-19's metadata.csv nor a directory that contains it.", path=str(release_path)
        )
    return files


def _read_papers(files: list[InputFile]) -> dict[str, cord19.MetadataRow]:
    """Return the metadata by paper id. Where rows share an id, each cell is the first that is not empty."""
    papers: dict[str, cord19.MetadataRow] = {}
    for file in files:
        for row in cord19.read_paper_rows(file):
            paper_id = cord19.get_paper_id(row)
            if re.fullmatch(r"[\w-]+", paper_id, re.ASCII):
                papers[paper_id] = row | {name: cell for name, cell in papers.get(paper_id, {}).items() if cell}
            else:
                log.warning("%s, line %s is skipped: %s.", file, row["line"], row["problem"] or "it has no id")
    return papers


def _read_paragraphs(path: Path) -> list[tuple[str, str]]:
    """Return the outermost section and the text of each non-empty paragraph in the parse at `path`."""
    paragraphs = [
        (_convert_to_ascii(paragraph.outermost_section), _convert_to_ascii(paragraph.text))
        for paragraph in decode_parse(InputFile(path)).body_text
    ]
    return [(section, text) for section, text in paragraphs if text]


def _convert_to_ascii(text: str) -> str:
    """Return `text` as one line of ASCII, without the pipes that separate SemRep's output fields."""
    return " ".join(re.sub(r"[|\x00-\x1f]", " ", fold_text(text)).split())
