"""Encode a paragraph's paper, number and section in a SemRep citation id, and decode them from SemRep's output."""

import re
from pathlib import PurePath
from typing import NamedTuple

from ...corpus.identifiers import normalize_section
from ...corpus.io.input_file import InputFile

_PARAGRAPH_ID = re.compile(r"(.+?)__(\d+)__(\w*)")
_OUTPUT_FILE_NAME = re.compile(r"([a-z\d]{8})\.txt\.out(\.gz)?")
_MAX_SENTENCES_PER_PARAGRAPH = 1000
_MISSING_PAPER_ID = "00000000"


class SentenceLocation(NamedTuple):
    """A sentence's paper id, heading, section and number, as text cells."""

    paper: str
    heading: str
    section: str
    sentence_number: str


def build_paragraph_id(paper: str, paragraph_number: int, section: str) -> str:
    """Return the citation id of the paragraph `paragraph_number` in `paper`. `section` must be ASCII.

    >>> build_paragraph_id("ug7v899j", 3, "Results and Discussion")
    'ug7v899j__3__results_and_discussion'
    """
    section_slug = "_".join(re.findall(r"[a-z0-9]+", section.lower()))
    return f"{paper}__{paragraph_number}__{section_slug[:80]}"


def resolve_location(
    file: InputFile, citation_id: str, heading: str, section: str, sentence_number: str
) -> SentenceLocation:
    """Return the location of a sentence from the fields that SemRep wrote to `file`.

    If `citation_id` comes from `build_paragraph_id`, it determines the paper and the section, and `sentence_number`
    is offset by the paragraph's number.
    """
    if "__" in citation_id and (match := _PARAGRAPH_ID.fullmatch(citation_id)) and sentence_number.isdecimal():
        section_title = match[3].replace("_", " ").strip()
        section = "body" if normalize_section(section_title) in ("", "title", "abstract") else section_title
        number_in_paper = int(match[2]) * _MAX_SENTENCES_PER_PARAGRAPH + int(sentence_number)
        return SentenceLocation(match[1], heading, section, str(number_in_paper))
    # NLM's output for CORD-19 has one file for each paper, with the id in its name.
    if citation_id == _MISSING_PAPER_ID and (match := _OUTPUT_FILE_NAME.fullmatch(PurePath(str(file)).name)):
        citation_id = match[1]
    return SentenceLocation(citation_id, heading, section, sentence_number)
