"""Download MeSH and NCBI's human genes into the cache, once."""

import gzip
import hashlib
import logging
import zlib
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

from filelock import FileLock
lazy import httpx

from ...corpus.errors import ServiceError
from ...corpus.io.atomic_write import find_entries, remove_temporary_files, write_atomically
from ...corpus.io.decompression import get_decompression_limit
from ...corpus.progress import report_progress
from .failures import NotFoundError, PermanentError, TransientError
from .settings import Service, Settings
from .transport import Transport, limit_size

log = logging.getLogger(__name__)

MAX_DOWNLOAD_SIZE = 2**30
# The last year of MeSH whose files are known to exist.
_CONFIRMED_MESH_YEAR = 2026
_CHUNK_SIZE = 2**20


def download_vocabularies(transport: Transport, settings: Settings) -> list[Path]:
    """Return the paths of MeSH's descriptors, its supplementary records and gene_info, and download the missing ones.

    Raises:
        ServiceError: A download failed. The files that were completed stay in the cache.
    """
    directory = settings.cache_directory / "vocabularies"
    directory.mkdir(parents=True, exist_ok=True)
    with FileLock(directory / "download.lock"):
        mesh_directory = prepare_directory(directory, settings.mesh)
        descriptors = max(find_entries(mesh_directory, r"desc\d{4}\.gz"), default=None)
        if descriptors is None:
            current_year = date.today().year
            years = range(max(current_year, _CONFIRMED_MESH_YEAR), min(current_year - 1, _CONFIRMED_MESH_YEAR) - 1, -1)
            urls = [url for year in years for url in _list_mesh_urls(settings.mesh, "desc", year)]
            descriptors = _download_gzip(transport, settings.mesh, urls, mesh_directory)
        urls = _list_mesh_urls(settings.mesh, "supp", int(descriptors.stem.removeprefix("desc")))
        supplementary = _download_gzip(transport, settings.mesh, urls, mesh_directory)
        gene_directory = prepare_directory(directory, settings.gene_info)
        genes = _download_gzip(transport, settings.gene_info, [settings.gene_info.url], gene_directory)
    return [descriptors, supplementary, genes]


def prepare_directory(parent: Path, service: Service) -> Path:
    """Return the directory for the files from the URL of `service`, without those that a killed download left."""
    directory = parent / hashlib.sha256(service.url.encode()).hexdigest()[:16]
    directory.mkdir(exist_ok=True)
    remove_temporary_files(directory)
    return directory


def _list_mesh_urls(mesh: Service, prefix: str, year: int) -> list[str]:
    """Return the URLs that a file of `year` can have. NLM moves it out of MESH_FILES when the next year's appears."""
    directories = dict.fromkeys([mesh.url, mesh.url.replace("/MESH_FILES/", f"/{year}/")])
    return [f"{directory}{prefix}{year}.gz" for directory in directories]


def _download_gzip(transport: Transport, service: Service, urls: list[str], directory: Path) -> Path:
    return download_first(transport, service, {url: directory / url.rpartition("/")[2] for url in urls}, _verify_gzip)


def download_first(
    transport: Transport, service: Service, targets: dict[str, Path], finalize: Callable[[Path], None]
) -> Path:
    """Return the path of the first URL in `targets` that exists. It is downloaded only if the file is missing.

    Args:
        transport: Sends the requests.
        service: The service that the URLs belong to.
        targets: The path in the cache for each URL.
        finalize: Verifies or converts the downloaded file in place, before it enters the cache. It raises
            TransientError or PermanentError if the file is unusable.

    Raises:
        ServiceError: No URL exists, or a download failed.
    """
    for url, target in targets.items():
        try:
            if not target.is_file():
                save_response = partial(_save_response, target, finalize)
                transport.request(service, url, save_response, headers={"Accept-Encoding": "identity"})
            return target
        except ServiceError as error:
            if not isinstance(error.__cause__, NotFoundError):
                raise
    raise ServiceError(
        "{service} has no {file_type} file at {urls}. Set {variable} to the location of the files.",
        service=service.name,
        file_type="zip" if service.url.endswith(".zip") else "gzip",
        urls=" or ".join(str(httpx.URL(url).copy_with(userinfo=b"")) for url in targets),
        variable=service.variable,
    )


def _save_response(target: Path, finalize: Callable[[Path], None], response: httpx.Response) -> None:
    """Write the body of `response` to `target`, if `finalize` accepts it."""
    if response.status_code == 404:
        raise NotFoundError("HTTP 404")
    if response.status_code != 200:
        raise PermanentError(f"HTTP {response.status_code} {response.reason_phrase}")
    content_length = response.headers.get("Content-Length", "")
    total_megabytes = int(content_length) / 1e6 if content_length.isdecimal() else None
    with write_atomically(target) as temporary_path:
        with temporary_path.open("wb") as file:
            # Some servers label a .gz file with Content-Encoding, so the body is not decoded.
            for chunk in limit_size(response.iter_raw(_CHUNK_SIZE), MAX_DOWNLOAD_SIZE):
                # NLM answers a wrong path with HTTP 200 and an HTML page.
                if file.tell() == 0 and chunk.lstrip().startswith(b"<"):
                    raise NotFoundError("an HTML page")
                file.write(chunk)
                stage = f"Downloading {target.name} (first use only)"
                report_progress(log, stage, file.tell() / 1e6, total_megabytes, "MB")
        finalize(temporary_path)


def _verify_gzip(path: Path) -> None:
    try:
        with gzip.open(path) as file:
            chunks: Iterator[bytes] = iter(partial(file.read, _CHUNK_SIZE), b"")
            size = sum(map(len, limit_size(chunks, get_decompression_limit(path.stat().st_size))))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise TransientError(f"the response is not a complete gzip file ({error})") from None
    if size == 0:
        raise TransientError("the response is empty")
