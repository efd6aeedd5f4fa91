"""A small JSON file of the user's annotations, which several processes may update."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import WorkspaceError
from .atomic_write import write_json


@dataclass(frozen=True)
class JsonStore[T]:
    """Reads and updates the file `<name>.json`, under the lock `<name>.lock`.

    Attributes:
        name: The file's name without its suffix.
        parse: Converts parsed JSON to a value. It raises ValueError, KeyError or TypeError for invalid content.
        serialize: Converts a value to JSON-compatible objects.
        create_empty: Returns the value of a file that does not exist.
        expected: A description of valid content, for the error.
    """

    name: str
    parse: Callable[[Any], T]
    serialize: Callable[[T], Any]
    create_empty: Callable[[], T]
    expected: str

    def read(self, directory: Path) -> T:
        """Return the value stored in `directory`. Raises WorkspaceError if the file is damaged."""
        path = directory / f"{self.name}.json"
        try:
            return self.parse(json.loads(path.read_bytes()))
        except FileNotFoundError:
            return self.create_empty()
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise WorkspaceError(
                "{path} is damaged. Expected {expected}. Correct the file, or move it away to start without it.",
                path=path,
                expected=self.expected,
            ) from error

    def update(self, directory: Path, transform: Callable[[T], T]) -> T:
        """Atomically replace the value stored in `directory` with `transform(value)`, and return the new value."""
        with FileLock(directory / f"{self.name}.lock"):
            value = transform(self.read(directory))
            write_json(directory / f"{self.name}.json", self.serialize(value))
        return value
