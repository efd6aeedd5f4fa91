"""An input of `tag` or of a load with `tag`, whose text is read in addition to its rows."""

from dataclasses import dataclass
from pathlib import Path, PurePath

from ...corpus.io.input_file import InputFile


@dataclass(frozen=True)
class TaggedInput(InputFile):
    """A file or a directory whose text is to be tagged."""

    lexicon: Path | None = None
    """The directory of the lexicon. It is set after the same load's vocabularies are read."""
    paper: str | None = None
    """The id of its paper, where that follows from the other files of the load."""
    omitted_sections: tuple[str, ...] = ()
    """The sections of its paper that another file of the load gives."""
    members: tuple[TaggedInput, ...] = ()
    """If it is a directory, its files of one paper each. Together they are one source."""

    @property
    def paths(self) -> tuple[Path, ...]:
        """The paths of the members, or else of the file's parts."""
        return tuple(member.path for member in self.members) or super().paths


def get_file_stem(file: InputFile) -> str:
    """Return the name of `file`, which may be an archive's member, without its extension and any `.gz`."""
    return PurePath(str(file).removesuffix(".gz")).stem
