"""Read a small TOML file that a user wrote."""

import tomllib
from pathlib import Path
from typing import Any

from ..errors import QuestionError

_MAX_FILE_BYTES = 100_000


def read_toml(path: Path, description: str) -> dict[str, Any]:
    """Return the top-level table of the file at `path`.

    Args:
        path: The file.
        description: What the file holds, as a noun phrase for error messages.

    Raises:
        QuestionError: The file is too long, or is not TOML in UTF-8.
    """
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise QuestionError(
            "{path} is too long for {description}: the limit is {limit:,} bytes.",
            path=path,
            description=description,
            limit=_MAX_FILE_BYTES,
        )
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise QuestionError("{path} is not TOML in UTF-8: {cause}.", path=path, cause=str(error)) from None
