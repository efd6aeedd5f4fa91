"""A reader for embeddings of concepts or words, in cui2vec's CSV format or the text formats of GloVe and word2vec."""

import logging
import re
from collections.abc import Collection
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..corpus.errors import InputError
from ..corpus.io.input_file import InputFile
from ..corpus.progress import report_progress

log = logging.getLogger(__name__)

# The length of every row is validated. Parsing all of GloVe's values takes minutes, so after this many rows only
# the values of requested keys are parsed.
_FULLY_VALIDATED_ROW_COUNT = 10_000
_FORMAT_HINT = (
    "Each row needs a key and then its numbers, as in cui2vec's CSV or GloVe's text. Download the file again."
)


def read_embeddings(path: str | Path, requested_keys: Collection[str]) -> dict[str, NDArray[np.float64]]:
    """Read the vectors of `requested_keys` from the file at `path`.

    Returns:
        The vector of each requested key that the file contains.

    Raises:
        InputError: The file is missing, a zip archive, malformed or truncated.
    """
    file = InputFile(Path(path).expanduser())
    if not file.path.is_file():
        raise InputError("The vector file {path} does not exist.", path=file)
    if file.starts_with(b"PK\x03\x04"):
        raise InputError("{path} is a zip archive. Unpack it, and pass the vector file that it contains.", path=file)
    report_progress(log, f"Reading vectors from {file.path.name}")
    vectors = {}
    declared_count = None
    row_count = 0
    with file.open_text() as stream:
        rows = ((line, row) for line, text in enumerate(stream, start=1) if (row := text.rstrip(" \t\r\n,;")))
        line, first_row = next(rows, (1, ""))
        separator = max("\t;, ", key=first_row.count)
        dimension = first_row.count(separator)
        if word2vec_header := re.fullmatch(r"(\d{1,12}) (\d{1,6})", first_row):
            declared_count = int(word2vec_header[1])
            dimension = int(word2vec_header[2])
        elif first_row and (separator == " " or not _is_header(first_row.split(separator))):
            rows = chain([(line, first_row)], rows)
        for row_count, (line, row) in enumerate(rows, start=1):
            # Some of GloVe's keys contain spaces, so a row is split from the right.
            key, *cells = row.rsplit(separator, dimension)
            has_extra_values = separator in key and _is_number(key.rpartition(separator)[2])
            if not dimension or len(cells) < dimension or has_extra_values:
                raise InputError(
                    "{path}, line {line}: this is not a key and {expected}. {hint}",
                    path=file,
                    line=line,
                    expected=f"{dimension} numbers" if dimension else "numbers",
                    hint=_FORMAT_HINT,
                )
            key = key.strip().strip('"')
            if key in requested_keys:
                vectors[key] = _parse_vector(cells, file, line)
            elif row_count <= _FULLY_VALIDATED_ROW_COUNT:
                _parse_vector(cells, file, line)
    if declared_count and row_count < declared_count:
        raise InputError(
            "{path} ends after {row_count} vectors of {declared_count}. {hint}",
            path=file,
            row_count=row_count,
            declared_count=declared_count,
            hint=_FORMAT_HINT,
        )
    if not row_count:
        raise InputError("{path} ends after 0 vectors. {hint}", path=file, hint=_FORMAT_HINT)
    return vectors


def _is_header(cells: list[str]) -> bool:
    """Return whether `cells` are a CSV header.

    cui2vec's header starts with an empty cell. A re-exported file may name that cell, but keeps V1, V2 and so on.
    """
    return not cells[0].strip('"') or not any(map(_is_number, cells[1:]))


def _is_number(cell: str) -> bool:
    return re.fullmatch(r'"?[-+]?\d*[.,]?\d+([eE][-+]?\d+)?"?', cell.strip()) is not None


def _parse_vector(cells: list[str], file: InputFile, line: int) -> NDArray[np.float64]:
    try:
        return np.asarray_chkfinite([cell.strip(' "').replace(",", ".") for cell in cells], np.float64)
    except ValueError as error:
        raise InputError(
            "{path}, line {line}: not every value is a number ({cause:.100}). {hint}",
            path=file,
            line=line,
            cause=str(error),
            hint=_FORMAT_HINT,
        ) from None
