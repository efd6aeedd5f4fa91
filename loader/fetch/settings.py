"""The addresses, credentials and request rate for NCBI's services, as the environment sets them."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

lazy import httpx

from ...corpus.errors import ServiceError
from ...database.installer import claim_cache_directory

_GENE_INFO_FILENAME = "Homo_sapiens.gene_info.gz"
_BIORED_FILENAME = "BIORED.zip"


@dataclass(frozen=True)
class Service:
    """One web service.

    Attributes:
        name: Its name in messages.
        variable: The environment variable that sets `url`.
        url: Its base URL, which ends with a slash, or the URL of its one file.
    """

    name: str
    variable: str
    url: str


@dataclass(frozen=True)
class Settings:
    """The configuration of an `NcbiClient`.

    Attributes:
        eutils: E-utilities, which searches PubMed and returns its records.
        pubtator: The PubTator3 API.
        mesh: The directory of MeSH's current XML files.
        gene_info: The file of human genes.
        biored: The archive of BioRED.
        cache_directory: The directory for the vocabularies, BioRED and the rate limiters' timestamps.
        api_key: The key for E-utilities, or "".
        email: The address that E-utilities is given, or "".
        request_rate: The most requests per second, or None for NCBI's limits. It can only lower those of NCBI's hosts.
    """

    eutils: Service
    pubtator: Service
    mesh: Service
    gene_info: Service
    biored: Service
    cache_directory: Path
    api_key: str = field(default="", repr=False)
    email: str = ""
    request_rate: float | None = None

    @classmethod
    def from_environment(cls) -> Self:
        """Read the settings from the environment. Raises ServiceError if a variable has an invalid value."""
        return cls(
            eutils=_read_service("E-utilities", "SEMLBD_EUTILS_URL", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"),
            pubtator=_read_service(
                "PubTator3", "SEMLBD_PUBTATOR_URL", "https://www.ncbi.nlm.nih.gov/research/pubtator3-api/"
            ),
            mesh=_read_service(
                "MeSH", "SEMLBD_MESH_URL", "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/"
            ),
            gene_info=_read_service(
                "NCBI Gene",
                "SEMLBD_GENE_INFO_URL",
                "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/",
                _GENE_INFO_FILENAME,
            ),
            biored=_read_service(
                "BioRED", "SEMLBD_BIORED_URL", "https://ftp.ncbi.nlm.nih.gov/pub/lu/BioRED/", _BIORED_FILENAME
            ),
            request_rate=_read_request_rate(),
            api_key=_read_variable("NCBI_API_KEY"),
            email=_read_variable("NCBI_EMAIL"),
            cache_directory=Path(_read_variable("SEMLBD_NCBI_CACHE") or claim_cache_directory("ncbi")).resolve(),
        )


def _read_variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _read_service(name: str, variable: str, default_url: str, filename: str = "") -> Service:
    """Return the service at the URL in `variable`. `filename` is appended unless the URL has its suffix already."""
    url = _read_variable(variable) or default_url
    if not _is_base_url(url):
        raise ServiceError(
            "{variable} must be an http:// or https:// URL without a query, such as {default_url}",
            variable=variable,
            default_url=default_url,
        )
    is_file_url = bool(filename) and url.endswith(Path(filename).suffix)
    return Service(name, variable, url if is_file_url else f"{url.rstrip('/')}/{filename}")


def _is_base_url(url: str) -> bool:
    try:
        parts = httpx.URL(url)
        has_address = bool(parts.host) and 0 <= (parts.port or 0) < 2**16
    except httpx.InvalidURL, UnicodeError:
        return False
    return has_address and parts.scheme in ("http", "https") and not {"?", "#", " "} & set(url)


def _read_request_rate() -> float | None:
    text = _read_variable("SEMLBD_REQUEST_RATE")
    if not text:
        return None
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 0.01 <= rate < math.inf:
        raise ServiceError(
            "SEMLBD_REQUEST_RATE is {text!r}. Expected a number of requests per second, of at least 0.01.", text=text
        )
    return rate
