"""Give an id to each paper that is a file of its own, and combine a directory's papers into one source."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..corpus.errors import InputError
from ..corpus.io.input_file import InputFile
from .readers import cord19_parses, registry
from .readers.registry import DetectedFile
from .readers.tagged_input import TaggedInput, get_file_stem

log = logging.getLogger(__name__)


def group_paper_files(files: Sequence[DetectedFile], input_files: Sequence[InputFile]) -> list[DetectedFile]:
    """Return `files`, with one entry in place of all papers that were found under a directory of `input_files`.

    A source for each of thousands of papers would make every later change slow. Of a CORD-19 paper's several parses,
    only one is returned.
    """
    other_files = [detected for detected in files if not _is_paper(detected)]
    directories = {file.path: file for file in input_files if isinstance(file, TaggedInput) and file.path.is_dir()}
    members_by_directory: dict[Path, list[TaggedInput]] = {}
    for paper_file, input_format in _identify_papers(files):
        assert isinstance(paper_file, TaggedInput)
        path = next((parent for parent in reversed(paper_file.path.parents) if parent in directories), None)
        if path is None:
            other_files.append(DetectedFile(paper_file, input_format))
        else:
            members_by_directory.setdefault(path, []).append(paper_file)
    return other_files + [
        DetectedFile(replace(directories[path], members=tuple(members)), registry.DIRECTORY_FORMAT)
        for path, members in members_by_directory.items()
    ]


def _is_paper(detected_file: DetectedFile) -> bool:
    return detected_file.input_format.is_text_only and isinstance(detected_file.file, TaggedInput)


def _identify_papers(files: Sequence[DetectedFile]) -> list[DetectedFile]:
    """Return the papers among `files`, sorted by path, each with the id that it has unless its content states one."""
    papers = [(file, form) for file, form in files if form.is_text_only and isinstance(file, TaggedInput)]
    parses = [file for file, input_format in papers if input_format is registry.CORD19_PARSE_FORMAT]
    metadata_files = [file for file, input_format in files if input_format is registry.CORD19_METADATA_FORMAT]
    parses = cord19_parses.assign_papers(parses, metadata_files) if parses else []
    identified = [DetectedFile(file, registry.CORD19_PARSE_FORMAT) for file in parses]
    stem_counts = Counter(get_file_stem(file) for file, _ in papers)
    for file, input_format in papers:
        if input_format is not registry.CORD19_PARSE_FORMAT:
            stem = get_file_stem(file)
            paper = stem if stem_counts[stem] == 1 else file.path.resolve().as_posix()
            identified.append(DetectedFile(replace(file, paper=paper), input_format))
    return sorted(identified, key=lambda detected: detected.file.path)


def require_cord19_metadata(files: Sequence[DetectedFile]) -> None:
    """Raise InputError if `files` have CORD-19's parses of both kinds without metadata, since a paper may have both."""
    parse_ids = [
        cord19_parses.get_parse_id(member)
        for file, input_format in files
        if isinstance(file, TaggedInput) and input_format.is_text_only
        for member in file.members or [file]
        # Only the parses that no metadata describes have no id yet.
        if member.paper is None
    ]
    if len({parse_id.startswith("PMC") for parse_id in parse_ids}) > 1:
        raise InputError(
            "No metadata.csv in this load describes {count:,} of CORD-19's full texts, such as {parse_id}, so a paper "
            "in both pdf_json and pmc_json would count twice. Pass their metadata.csv too, or only one of the two.",
            count=len(parse_ids),
            parse_id=parse_ids[0],
        )
    if parse_ids:
        log.warning(
            "No metadata.csv in this load describes %s of CORD-19's full texts. Pass it too, for dates and abstracts.",
            f"{len(parse_ids):,}",
        )
