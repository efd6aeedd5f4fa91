"""Decompress a user's file as it is read, within limits that keep a malicious file from filling memory."""

import gzip
import io
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib

from ..errors import InputError

# mysqldump's lines, the longest that we know, have 1 MB by default and 16 MB at most.
MAX_LINE_BYTES = 32 * 2**20
# Real files unpack to between 3 and 30 times their size.
MAX_COMPRESSION_RATIO = 200
MIN_DECOMPRESSION_LIMIT = 64 * 2**20
CHUNK_SIZE = 2**18


@dataclass
class ReadProgress:
    """The fraction of a file that has been read, which its reader updates."""

    fraction: float = 0.0
    """From 0 to 1."""


def get_decompression_limit(compressed_size: int) -> int:
    """Return the most bytes that a file of `compressed_size` bytes may decompress to."""
    return max(MIN_DECOMPRESSION_LIMIT, MAX_COMPRESSION_RATIO * compressed_size)


def check_decompressed_size(name: str, compressed_size: int, decompressed_size: int) -> None:
    """Raise InputError for the file `name` if `decompressed_size` exceeds the limit for `compressed_size`."""
    if decompressed_size > get_decompression_limit(compressed_size):
        raise InputError(
            "{path} unpacks to more than {limit} times its size, which is the limit. "
            "If you trust it, unpack it yourself.",
            path=name,
            limit=MAX_COMPRESSION_RATIO,
        )


def read_decompressed(name: str, paths: Sequence[Path], progress: ReadProgress) -> Generator[bytes, None, None]:
    """Yield the concatenated content of plain or gzipped files, in chunks.

    Args:
        name: The file's name in errors.
        paths: The files.
        progress: Updated before each chunk.

    Raises:
        InputError: A file is damaged, or exceeds the decompression limit.
    """
    total_size = sum(path.stat().st_size for path in paths)
    file_offset = 0
    decompressed_size = 0
    for path in paths:
        with path.open("rb") as file:
            content = igzip.IGzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            try:
                while chunk := content.read(CHUNK_SIZE):
                    decompressed_size += len(chunk)
                    check_decompressed_size(name, file_offset + file.tell(), decompressed_size)
                    progress.fraction = (file_offset + file.tell()) / total_size
                    yield chunk
            except (EOFError, gzip.BadGzipFile, isal_zlib.error) as error:  # pyright: ignore[reportGeneralTypeIssues]
                raise InputError(
                    "{path} is a damaged or unfinished gzip file ({cause}). Download it again.",
                    path=name,
                    cause=str(error),
                ) from error
            file_offset += file.tell()


def limit_line_length(name: str, chunks: Generator[bytes, None, None]) -> Generator[bytes, None, None]:
    """Yield `chunks` unchanged. Raises InputError for the file `name` at a line longer than MAX_LINE_BYTES."""
    line_length = 0
    for chunk in chunks:
        last_line_start = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r") + 1
        line_length = len(chunk) - last_line_start + (0 if last_line_start else line_length)
        if line_length > MAX_LINE_BYTES:
            raise InputError(
                "{path} has a line of more than {limit} MB, which is the limit.",
                path=name,
                limit=MAX_LINE_BYTES // 2**20,
            )
        yield chunk


class ChunkStream(io.RawIOBase):
    """A binary file object over a generator of chunks."""

    def __init__(self, chunks: Generator[bytes, None, None]) -> None:
        """Read from `chunks`, which is closed with the stream."""
        self._chunks = chunks
        self._remainder = memoryview(b"")

    def readable(self) -> bool:
        """Return True."""
        return True

    def readinto(self, buffer: Any) -> int:
        """Copy the next bytes into `buffer`, and return their number, which is 0 at the end."""
        data = self._remainder or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(data))
        buffer[:size] = data[:size]
        self._remainder = data[size:]
        return size

    def close(self) -> None:
        """Close the generator and the stream."""
        self._chunks.close()
        super().close()
