"""The concepts and triples that the user has hidden. They are in no revision, so no load resets them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from .io.json_store import JsonStore
from .workspace_directory import WorkspaceDirectory


@dataclass(frozen=True)
class HiddenItems:
    """What no link may use. Concepts are given by id, so that they stay hidden when their name changes.

    Attributes:
        concepts: The ids of the hidden concepts.
        triples: The hidden triples, each as (subject, predicate, object).
    """

    concepts: frozenset[str] = frozenset()
    triples: frozenset[tuple[str, str, str]] = frozenset()

    def list_concept_ids(self) -> list[str]:
        """Return the ids of the hidden concepts, and of both ends of the hidden triples."""
        return [*self.concepts, *(end for subject, _, object_ in self.triples for end in (subject, object_))]

    def to_json(self) -> dict[str, list]:
        """Return the stored form. It is sorted, so that equal sets give equal digests."""
        return {"concepts": sorted(self.concepts), "triples": sorted(self.triples)}

    @classmethod
    def from_json(cls, content: Any) -> Self:
        """Parse the result of `to_json`. Raises ValueError, KeyError or TypeError for other `content`."""
        triples = ((str(subject), str(predicate), str(object_)) for subject, predicate, object_ in content["triples"])
        return cls(frozenset(map(str, content["concepts"])), frozenset(triples))

    @staticmethod
    def read(directory: WorkspaceDirectory) -> "HiddenItems":
        """Return what is hidden in the workspace `directory`. Raises WorkspaceError if the file is damaged."""
        return _STORE.read(directory.path)


_STORE = JsonStore(
    "hidden",
    HiddenItems.from_json,
    HiddenItems.to_json,
    HiddenItems,
    'a JSON object with the keys "concepts" and "triples"',
)


def update_hidden_items(directory: WorkspaceDirectory, transform: Callable[[HiddenItems], HiddenItems]) -> HiddenItems:
    """Apply `transform` to what is hidden in the workspace `directory`, under a file lock, and return the result."""
    return _STORE.update(directory.path, transform)
