"""Read a paper in plain text or Markdown, and recognize its title, its abstract and its usual headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from .documents import Document, Passage
from .tagged_input import TaggedInput, get_file_stem

MAX_TEXT_LENGTH = 2**24
PDF_MAGIC = b"%PDF-"

_TEXT_FILE_NAME = re.compile(r".*\.(txt|text|md)(\.gz)?", re.IGNORECASE | re.DOTALL)
_NON_PAPER_STEMS = ("readme", "license", "licence", "changelog", "json_schema")
_MAX_TITLE_LENGTH = 300
_MAX_ABSTRACT_LENGTH = 5_000
_SKIPPED_HEADINGS = (
    r"references?(?: and notes| cited)?|bibliography|literature cited|works cited|acknowledge?ments?|funding"
    r"|authors?'? contributions?|(?:competing|conflicts? of) interests?|abbreviations|key ?words"
)
_BODY_HEADINGS = (
    r"introduction|background|objectives?|aims?|purpose|(?:\w+ (?:and|&) )?methods?(?: and \w+)?|experimental \w+"
    r"|results?(?: and discussion)?|findings|discussion(?: and conclusions?)?|conclusions?|interpretation"
    r"|case (?:reports?|presentation)"
)
_HEADING = re.compile(
    r"^[ \t#*]{0,12}(?:(?:\d{1,2}|[IVX]{1,4})[.)]?[ \t]{1,8})?(?=(?-i:[A-Z]))"
    rf"(?:(?P<abstract>abstract|summary)|(?P<skipped>{_SKIPPED_HEADINGS})|(?P<body>{_BODY_HEADINGS}))"
    r"(?:[ \t:*]{0,12}$|(?(abstract)\**[:.\u2014]\**|(?!)))",
    re.IGNORECASE | re.MULTILINE,
)
# A line that a blank line or a capital follows, and that has no further sentence.
_TITLE = re.compile(rf"[\s#]*+(?:Title: *)?((?:(?!\. )[^\n]){{1,{_MAX_TITLE_LENGTH}}})\n(?=[ \t]*[\n#A-Z])")
_PARAGRAPH = re.compile(r"\S[^\n]*+(?:\n[ \t]*+[^\s#][^\n]*+)*+")


def is_text(file: InputFile) -> bool:
    """Return whether `file` is named as a text file is, and not as a directory's documentation."""
    return bool(_TEXT_FILE_NAME.fullmatch(str(file))) and get_file_stem(file).lower() not in _NON_PAPER_STEMS


def read_text(file: TaggedInput) -> Iterator[Document]:
    """Yield the paper in `file`. Its passages' offsets count a line break as one character.

    Raises:
        InputError: If `file` is not text in its encoding, or exceeds MAX_TEXT_LENGTH.
    """
    with file.open_text() as stream:
        text = stream.read(MAX_TEXT_LENGTH + 1)
        if "\0" in text:
            # The stream's context reports this, with advice on encodings.
            raise UnicodeError
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(
            "{path} has more than {limit:,} characters, which is the limit for one paper. Save each paper as a file.",
            path=str(file),
            limit=MAX_TEXT_LENGTH,
        )
    if passages := list(_split_passages(re.sub(r"\r\n?|\f", "\n", text))):
        yield Document(file.paper or get_file_stem(file), 1, passages)
    else:
        yield Document("", 1, problems=[(1, f"{file} has no text")])


def _split_passages(text: str) -> Iterator[Passage]:
    headings = list(_HEADING.finditer(text))
    start = 0
    if (title := _TITLE.match(text)) and not (headings and headings[0].start() < title.end()):
        yield Passage("title", title[1].rstrip(), [], offset=title.start(1))
        start = title.end()
    stop = headings[0].start() if headings else len(text)
    # What precedes a leading abstract is authors and affiliations.
    if not (headings and headings[0]["abstract"] and stop - start <= _MAX_ABSTRACT_LENGTH):
        yield from _split_paragraphs(text, start, stop, "abstract" if stop - start <= _MAX_ABSTRACT_LENGTH else "body")

    abstract_heading_count = _count_abstract_headings(text, headings)
    for index, (heading, next_heading) in enumerate(pairwise([*headings, None])):
        assert heading is not None
        stop = next_heading.start() if next_heading else len(text)
        if index < abstract_heading_count:
            for passage in _split_paragraphs(text, heading.end(), stop, "abstract", heading["body"]):
                if (passage.offset or 0) - headings[0].end() > _MAX_ABSTRACT_LENGTH:
                    passage.section = "body"
                yield passage
        elif not heading["skipped"]:
            yield from _split_paragraphs(text, heading.end(), stop, heading["body"] or "summary")


def _count_abstract_headings(text: str, headings: list[re.Match[str]]) -> int:
    """Return how many of the first `headings` belong to the abstract, which may have its own, such as Results."""
    if not (headings and headings[0]["abstract"]):
        return 0
    if len(headings) == 1 or text[headings[0].end() : headings[1].start()].strip():
        return 1
    seen_names: list[str] = []
    for heading in headings[1:]:
        name = (heading["body"] or "").lower()
        has_ended = bool(seen_names) and (name == "introduction" or seen_names[-1].startswith(("conclu", "interpret")))
        if not name or name in seen_names or has_ended:
            break
        seen_names.append(name)
    return 1 + len(seen_names)


def _split_paragraphs(text: str, start: int, stop: int, section: str, heading: str | None = None) -> Iterator[Passage]:
    for match in _PARAGRAPH.finditer(text, start, stop):
        yield Passage(section, match[0].replace("\n", " ").rstrip(), [], heading, offset=match.start())
