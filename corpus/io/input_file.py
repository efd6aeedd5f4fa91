"""A user's input file, plain or gzipped, with the options for reading it."""

import io
import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TextIO

from ..dates import DateOrder
from ..errors import InputError
from ..messages import Parameter
from .decompression import CHUNK_SIZE, ChunkStream, ReadProgress, limit_line_length, read_decompressed

UTF_8 = "utf-8-sig"


@dataclass(frozen=True)
class InputFile:
    """A file to load."""

    path: Path
    encoding: str = UTF_8
    date_order: DateOrder | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Maps a column of semlbd's table format to its name in the file."""
    mesh: bool = False
    """Whether MeSH headings that share a PubMed record are predications."""
    co_mentions: bool = False
    """Whether entities that share a sentence are predications."""
    continuation_paths: tuple[Path, ...] = ()
    """The further parts of a file that was split."""
    name: str | None = None
    """Its name in messages, if that is not its path."""
    progress: ReadProgress = field(default_factory=ReadProgress, init=False, compare=False)

    def __str__(self) -> str:
        """Return the file's name in messages."""
        return self.name or str(self.path)

    @property
    def paths(self) -> tuple[Path, ...]:
        """All parts of the file, in order."""
        return (self.path, *self.continuation_paths)

    @property
    def size(self) -> int:
        """The size of all parts on disk, in bytes."""
        return sum(path.stat().st_size for path in self.paths)

    def starts_with(self, magic: bytes) -> bool:
        """Return whether the file starts with the bytes `magic`, before any decompression."""
        with self.path.open("rb") as file:
            return file.read(len(magic)) == magic

    def read_chunks(self) -> Generator[bytes, None, None]:
        """Yield the decompressed content. Raises InputError if it is damaged or exceeds the size limit."""
        return read_decompressed(str(self), self.paths, self.progress)

    @contextmanager
    def open_text(self, errors: str = "strict") -> Iterator[TextIO]:
        """Yield the decompressed text, with its line endings untranslated.

        Args:
            errors: The codec's error handler.

        Raises:
            InputError: The encoding is unknown, or the text is not valid in it.
        """
        try:
            with self._open_decoder(errors) as file:
                yield file
        except UnicodeError as error:
            line = self._find_undecodable_line()
            raise InputError(
                "{path}, line {line}: this is not {encoding} text. "
                "Save the file as UTF-8, or load it with its encoding, as in {cp1252} or {utf_16}.",
                path=str(self),
                line=line,
                encoding=self.encoding.removesuffix("-sig"),
                cp1252=Parameter("encoding", "cp1252"),
                utf_16=Parameter("encoding", "utf-16"),
            ) from error

    @cached_property
    def first_lines(self) -> list[str]:
        """The lines of `first_chunk`, from which the format is detected."""
        return list(io.StringIO(self.first_chunk.decode(self._validate_encoding(), "replace"), newline=""))

    @cached_property
    def first_chunk(self) -> bytes:
        """The first decompressed bytes."""
        return next(self.read_chunks(), b"")

    def has_line(self, pattern: str, line_limit: int | None = None) -> bool:
        """Return whether the file is text, and `pattern` matches one of its first `line_limit` lines."""
        return not self.first_chunk.startswith(b"PAR1") and any(
            map(re.compile(pattern).match, self.first_lines[:line_limit])
        )

    def _open_decoder(self, errors: str) -> TextIO:
        stream = io.BufferedReader(ChunkStream(limit_line_length(str(self), self.read_chunks())), CHUNK_SIZE)
        return io.TextIOWrapper(stream, self._validate_encoding(), errors, newline="")

    def _find_undecodable_line(self) -> int:
        # UTF-16 and UTF-32 raise for a missing byte order mark whatever the error handler.
        with suppress(UnicodeError), self._open_decoder("replace") as file:
            return next((number for number, text in enumerate(file, start=1) if "\ufffd" in text), 1)
        return 1

    def _validate_encoding(self) -> str:
        try:
            # Codecs such as idna and punycode encode names, not files, and fail on one of these calls.
            "".encode(self.encoding)
            b"\xff".decode(self.encoding, "replace")
        except (LookupError, ValueError):
            raise InputError(
                "{parameter}: '{value}' is unknown as an encoding of files. Try utf-8, cp1252 or utf-16.",
                parameter=Parameter("encoding"),
                value=self.encoding,
            ) from None
        return self.encoding
