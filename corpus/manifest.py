"""The manifest: the JSON file that names a workspace's current revision and its sources."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from .errors import WorkspaceError
from .io.atomic_write import write_json

FORMAT = 3
MANIFEST_FILE = "manifest.json"
DIGEST_PATTERN = "[0-9a-f]{24}"
"""Matches the result of `compute_digest`."""


@dataclass(frozen=True)
class Source:
    """A file that was loaded."""

    id: str
    """A digest of the content and of how it was read."""
    sha256: str
    path: str
    format: str
    mesh: bool = False
    """Whether its MeSH headings were paired."""
    filter: str | None = None
    """The label of the filter that it was loaded with, if any."""
    read: int = 0
    """The number of accepted predications, including duplicates."""
    rejected: int = 0
    filtered: int = 0
    """The number of predications that the filter excluded."""
    others: dict[str, int] = field(default_factory=dict)
    """The number of its other rows by table: dates, sentences, terms and so on."""
    parts: dict[str, int] = field(default_factory=dict)
    """The number of files of each of its tables."""
    two_way: list[str] = field(default_factory=list)
    """The predicates to which it gives no direction."""
    completed: str | None = None
    """The directory of its mentions after the join with other sources' sentences and details, if there was one."""
    options: str | None = None
    """A digest of the format, encoding, date order and columns that it was read with. None in format 1."""
    copies: list[str] = field(default_factory=list)
    """The other paths from which the same content was loaded."""
    co_mentions: bool = False
    """Whether its entities that share a sentence were paired."""
    reader_version: int = 0
    """The workspace format whose readers read it, or 0 for formats 1 and 2."""
    lexicon: str | None = None
    """A digest of the vocabularies that its text was tagged with, or None if it was not tagged."""

    @property
    def paths(self) -> list[str]:
        """Every path from which this content was loaded."""
        return [self.path, *self.copies]

    def has_pairs_of(self, other: "Source") -> bool:
        """Return whether this source was read with each of the options `mesh`, `co_mentions` and `tag` of `other`."""
        has_tags = self.lexicon is not None or other.lexicon is None
        return self.mesh >= other.mesh and self.co_mentions >= other.co_mentions and has_tags


@dataclass(frozen=True)
class Scoring:
    """The origin and threshold of a revision's importance scores."""

    threshold: int = 50
    """A statement is flagged from this score on, in whole percent."""
    model: str | None = None
    """None: the scores are the files' own `importance` column."""
    before: str | None = None
    """The model saw only papers whose period ends before this ISO date. None: it may have seen any."""


@dataclass(frozen=True)
class Counts:
    """The size of a revision.

    `read`, `rejected` and `filtered` count rows, `undated` papers, and `scored` and `important` statements.
    """

    read: int = 0
    rejected: int = 0
    filtered: int = 0
    statements: int = 0
    triples: int = 0
    concepts: int = 0
    papers: int = 0
    undated: int = 0
    scored: int = 0
    important: int = 0
    rows_without_paper: int = 0
    undated_rows: int = 0
    """The distinct rows that name no paper, and those of them that have no date."""
    retracted: int = 0
    """The retracted papers that have statements. Those are in no other count but `read`, nor are hidden papers'."""
    known_triples: int = 0
    """The triples that are no links, but make their pair known."""
    merged_ids: int = 0
    """The ids that stand for the same concept as another id."""


@dataclass(frozen=True)
class IdConflicts:
    """Ids that may stand for several concepts, and concepts that may have several ids."""

    ids_with_several_names: int = 0
    groups_of_similar_ids: int = 0
    """Ids in a group differ only by letter case, a full stop or a compatibility character, such as a ligature."""
    examples: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Manifest:
    """The description of one revision. `id` identifies the workspace, and is the same in all its revisions."""

    id: str
    revision: int = 0
    """0 until something is loaded."""
    fingerprint: str = ""
    """A digest of the content. Revisions with the same fingerprint have the same graph."""
    sources: tuple[Source, ...] = ()
    scoring: Scoring = field(default_factory=Scoring)
    counts: Counts = field(default_factory=Counts)
    parts: dict[str, int] = field(default_factory=dict)
    """The number of files of each of the revision's tables."""
    id_conflicts: IdConflicts = field(default_factory=IdConflicts)
    hidden_papers: list[str] = field(default_factory=list)
    """The sorted ids of the papers that the user has hidden, whether or not they are loaded."""
    format: int = FORMAT

    def save(self, directory: Path) -> None:
        """Write the manifest atomically into `directory`."""
        write_json(directory / MANIFEST_FILE, asdict(self))

    @classmethod
    def read(cls, directory: Path) -> Self:
        """Return the manifest in `directory`. Raises WorkspaceError if it is damaged or has a newer format."""
        try:
            fields = json.loads((directory / MANIFEST_FILE).read_text())
            if fields["format"] > FORMAT:
                raise WorkspaceError("{path} was written by a newer semlbd. Upgrade semlbd to open it.", path=directory)
            fields["sources"] = tuple(Source(**source) for source in fields["sources"])
            fields["scoring"] = Scoring(**fields["scoring"])
            fields["counts"] = Counts(**fields["counts"])
            fields["id_conflicts"] = IdConflicts(**fields.get("id_conflicts", {}))
            # Each format only adds fields that have defaults.
            return cls(**fields | {"format": FORMAT})
        except (ValueError, KeyError, TypeError) as error:
            raise WorkspaceError(
                "{path} is damaged, or is not semlbd's. If this is a workspace, replace it with the {name} "
                "from the directory with the highest number in {revisions}.",
                path=directory / MANIFEST_FILE,
                name=MANIFEST_FILE,
                revisions=directory / "revisions",
            ) from error


def compute_digest(*parts: object) -> str:
    """Return 24 hex digits of the SHA-256 sum of `parts`, which must be serializable as JSON."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]
