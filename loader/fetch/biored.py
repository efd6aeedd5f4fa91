"""Download BioRED (Luo et al. 2022), the abstracts in which NCBI's curators marked the novel relations."""

import zipfile
import zlib
from datetime import date
from pathlib import Path

from filelock import FileLock

from ...corpus.io.decompression import get_decompression_limit
from .downloads import download_first, prepare_directory
from .failures import PermanentError, TransientError
from .settings import Settings
from .transport import Transport

PUBLISHED_BEFORE = date(2022, 5, 1)
"""BioRED has no dates, but it was released in April 2022, so all of its papers precede this date."""

# The archive also has the same three sets as BioC.
_MEMBER_NAMES = [f"BioRED/{split}.PubTator" for split in ("Train", "Dev", "Test")]


def download_biored(transport: Transport, settings: Settings) -> Path:
    """Return the path of a PubTator file with BioRED's three sets. It is downloaded if it is not in the cache.

    Raises:
        ServiceError: The download failed.
    """
    service = settings.biored
    directory = settings.cache_directory / "biored"
    directory.mkdir(parents=True, exist_ok=True)
    with FileLock(directory / "download.lock"):
        target = prepare_directory(directory, service) / "BioRED.PubTator"
        return download_first(transport, service, {service.url: target}, _replace_archive_with_text)


def _replace_archive_with_text(path: Path) -> None:
    """Overwrite the zip file at `path` with its members in PubTator's format."""
    try:
        with zipfile.ZipFile(path) as archive:
            if missing_names := [name for name in _MEMBER_NAMES if name not in archive.namelist()]:
                raise PermanentError(f"the archive lacks {', '.join(missing_names)}")
            size_limit = get_decompression_limit(path.stat().st_size)
            if sum(archive.getinfo(name).file_size for name in _MEMBER_NAMES) > size_limit:
                raise PermanentError(f"the archive's content exceeds the limit of {size_limit:,} bytes")
            text = b"\n".join(map(archive.read, _MEMBER_NAMES))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise TransientError(f"the response is not a complete zip file ({error})") from None
    path.write_bytes(text)
