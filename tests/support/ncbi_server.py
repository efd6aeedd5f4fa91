"""A loopback server in the role of E-utilities, PubTator3 and the vocabulary downloads.

It serves the BioC documents that it is given. Its search results, PubMed XML and MeSH files are synthetic.
To use it by hand: `PYTHONPATH=tests python -m support.ncbi_server DATA_DIRECTORY`.
"""

import argparse
import contextlib
import gzip
import json
import random
import re
import shlex
import tempfile
import threading
import time
from collections import deque
from dataclasses import dataclass, field, replace
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from support.mesh_xml import write_synthetic_mesh
from support.pubmed_index import PubmedIndex, create_document, read_real_documents

__all__ = ["FAILURE_KINDS", "NcbiServer", "Reply", "create_document", "read_real_documents"]

FAILURE_KINDS = (
    "429",
    "500",
    "502",
    "503",
    "drop",
    "truncate",
    "partial",
    "error",
    "database",
    "invalid",
    "html",
    "cut",
)
API_KEY = "0123456789abcdef-synthetic-key"
MESH_YEAR = 2026

_MESH_PATH = "/projects/mesh/MESH_FILES/xmlmesh/"
_GENE_INFO_PATH = "/gene/Homo_sapiens.gene_info.gz"
_SERVICES = {
    "/entrez/eutils/esearch.fcgi": "esearch",
    "/entrez/eutils/efetch.fcgi": "efetch",
    "/pubtator3-api/publications/export/biocjson": "pubtator",
}
_HTML_PAGE = b"<!DOCTYPE html>\n<html><head><title>Error</title></head><body><p>Page not available</body></html>"
_DATABASE_ERROR = b"<eResult><ERROR>Invalid db name specified</ERROR></eResult>"
_DESCRIPTORS = b"""<?xml version="1.0"?>
<DescriptorRecordSet LanguageCode="eng"><!-- Synthetic -->
<DescriptorRecord><DescriptorUI>D000755</DescriptorUI>
<DescriptorName><String>Anemia, Sickle Cell</String></DescriptorName>
<TreeNumberList><TreeNumber>C15.378</TreeNumber></TreeNumberList>
<ConceptList><Concept><TermList><Term><String>Sickle Cell Anemia</String></Term></TermList></Concept></ConceptList>
</DescriptorRecord></DescriptorRecordSet>
"""
_SUPPLEMENTARY_RECORDS = b"""<?xml version="1.0"?>
<SupplementalRecordSet LanguageCode="eng"><!-- Synthetic -->
<SupplementalRecord SCRClass="1"><SupplementalRecordUI>C999999</SupplementalRecordUI>
<SupplementalRecordName><String>synthetic compound</String></SupplementalRecordName>
</SupplementalRecord></SupplementalRecordSet>
"""
_GENE_INFO = (
    b"#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tchromosome\tmap_location\tdescription\ttype_of_gene\t"
    b"Symbol_from_nomenclature_authority\tFull_name_from_nomenclature_authority\tNomenclature_status\t"
    b"Other_designations\tModification_date\tFeature_type\n"
    b"9606\t3043\tHBB\t-\t-\t-\t11\t-\themoglobin subunit beta\tprotein-coding\tHBB\t-\tO\t-\t20200101\t-\n"
)


@dataclass(frozen=True)
class Reply:
    """A response. With `sent_size`, the connection is closed after that many bytes of the body."""

    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    sent_size: int | None = None


@dataclass(frozen=True)
class Request:
    """A received request. `service` is esearch, efetch, pubtator or download, and `time` is monotonic."""

    service: str
    path: str
    parameters: dict[str, str]
    time: float


class NcbiServer:
    """The server, which runs inside a `with` block. Its attributes may be changed between requests.

    Attributes:
        index: The papers.
        files: The gzipped vocabularies by URL path.
        rate: The most requests in any second, or None for NCBI's limits: 3, and 10 more with the API key.
        search_cap: The most PMIDs that one search lists.
        failure_rate: The fraction of responses that fail, each in one of `failure_kinds`.
        scripted_replies: What the next requests get, in order: a Reply, a failure kind, or None for the usual response.
        on_request: A function that is called with each Request before it is answered, or None.
        requests: Every Request so far.
        violations: A description of each request that exceeded a documented limit.
        failure_count: The number of injected failures.
    """

    def __init__(self, documents=(), *, rate=None, search_cap=9_999, failure_rate=0.0, seed=0, port=0):
        self.index = PubmedIndex()
        self.files = {}
        self.rate = rate
        self.search_cap = search_cap
        self.failure_rate = failure_rate
        self.failure_kinds = FAILURE_KINDS
        self.scripted_replies = deque()
        self.on_request = None
        self.requests = []
        self.violations = []
        self.failure_count = 0
        self._random = random.Random(seed)
        self._lock = threading.RLock()
        self._arrival_times = {False: deque(), True: deque()}
        self._database_error = _DATABASE_ERROR
        for document in documents:
            self.index.add(document)
        self.set_vocabularies(*map(gzip.compress, [_DESCRIPTORS, _SUPPLEMENTARY_RECORDS, _GENE_INFO]))
        self._http = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._http.ncbi = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def get_environment(self, cache_directory):
        """Return the environment variables that direct a client to this server, at the server's rate."""
        return {
            "SEMLBD_EUTILS_URL": f"{self.url}/entrez/eutils/",
            "SEMLBD_PUBTATOR_URL": f"{self.url}/pubtator3-api/",
            "SEMLBD_MESH_URL": self.url + _MESH_PATH,
            "SEMLBD_GENE_INFO_URL": self.url + _GENE_INFO_PATH,
            "SEMLBD_BIORED_URL": f"{self.url}/pub/lu/BioRED/",
            "SEMLBD_NCBI_CACHE": str(cache_directory),
            "SEMLBD_REQUEST_RATE": str(self.rate or ""),
        }

    def get_requests(self, service):
        """Return the requests to `service`: esearch, efetch, pubtator or download."""
        return [request for request in self.requests if request.service == service]

    def add_documents(self, documents, *, entered=None, is_annotated=True):
        """Add or revise papers, as of the date `entered` if it is given. PubTator3 has them if `is_annotated`."""
        with self._lock:
            for document in documents:
                self.index.add(document, entered=entered, is_annotated=is_annotated)

    def retract_paper(self, pmid):
        """Mark a paper as retracted, and as modified today."""
        paper = self.index.papers[str(pmid)]
        paper.is_retracted = True
        paper.dates["mdat"] = date.today()

    def set_vocabularies(self, descriptors, supplementary_records, gene_info):
        """Serve these gzipped bytes as MeSH's two files and as gene_info."""
        self.files = {
            f"{_MESH_PATH}desc{MESH_YEAR}.gz": descriptors,
            f"{_MESH_PATH}supp{MESH_YEAR}.gz": supplementary_records,
            _GENE_INFO_PATH: gene_info,
        }

    def add_real_data(self, data_directory):
        """Serve the real documents, genes and recorded error, and a synthetic MeSH of the concepts in them."""
        self.add_documents(read_real_documents(data_directory))
        self._database_error = (data_directory / "ncbi" / "epost-error.xml").read_bytes()
        mesh_ids = {
            identifier.decode()
            for paper in self.index.papers.values()
            for identifier in re.findall(rb"MESH:(\w+)", paper.full_text_json or b"")
        }
        with tempfile.TemporaryDirectory() as directory:
            mesh_paths = write_synthetic_mesh(data_directory, Path(directory), mesh_ids)
            gene_info_path = data_directory / "vocabularies" / "Homo_sapiens.gene_info.gz"
            self.set_vocabularies(*(path.read_bytes() for path in [*mesh_paths, gene_info_path]))

    def handle_request(self, path, parameters):
        """Record a request, and return its Reply, or None to close the connection."""
        request = Request(_SERVICES.get(path, "download"), path, parameters, time.monotonic())
        if self.on_request:
            self.on_request(request)
        with self._lock:
            self.requests.append(request)
            if not self._check_rate(request):
                return Reply(b'{"error":"API rate limit exceeded"}', 429, {"Retry-After": "1"})
            failure = self.scripted_replies.popleft() if self.scripted_replies else None
            if failure is None and self._random.random() < self.failure_rate:
                failure = self._random.choice(self.failure_kinds)
            if isinstance(failure, Reply):
                return failure
            reply = self._create_reply(request)
            if failure is None:
                return reply
            self.failure_count += 1
            if failure == "database":
                return Reply(self._database_error)
            return _inject_failure(failure, request.service, reply)

    def _check_rate(self, request):
        has_api_key = request.service in ("esearch", "efetch") and "api_key" in request.parameters
        limit = self.rate or (10 if has_api_key else 3)
        times = self._arrival_times[has_api_key]
        times.append(request.time)
        while times[0] <= request.time - 1:
            times.popleft()
        if len(times) > limit:
            self.violations.append(f"{len(times)} requests in one second, at {request.path}")
        return len(times) <= limit

    def _create_reply(self, request):
        parameters = request.parameters
        if request.service in ("download", "pubtator") and "api_key" in parameters:
            self.violations.append(f"an API key at {request.path}")
        if request.service == "download":
            return Reply(self.files.get(request.path, _HTML_PAGE))
        if request.service == "pubtator":
            return self._export_annotations(parameters)
        if parameters.get("api_key", API_KEY) != API_KEY:
            return Reply(json.dumps({"error": "API key invalid", "api-key": parameters["api_key"]}).encode(), 400)
        if parameters.get("db") != "pubmed":
            return Reply(self._database_error)
        return self._search(parameters) if request.service == "esearch" else self._fetch_records(parameters)

    def _search(self, parameters):
        start = int(parameters.get("retstart", 0))
        if start >= self.search_cap:
            return _create_search_error(f"Exception:\n'retstart' cannot be larger than {self.search_cap - 1}.")
        try:
            pmids, unmatched_phrases = self.index.search(parameters.get("term", ""))
        except ValueError:
            return _create_search_error("Invalid query syntax")
        if "mindate" in parameters and "maxdate" in parameters:
            date_type = parameters.get("datetype", "edat")
            pmids = self.index.filter_dates(pmids, date_type, parameters["mindate"], parameters["maxdate"])
        # The synthetic relevance is the reverse of the default order, which has the highest PMID first.
        ordered_pmids = sorted(pmids, key=int, reverse=parameters.get("sort") != "relevance")
        page = ordered_pmids[: self.search_cap][start : start + int(parameters.get("retmax", 20))]
        result = {"count": str(len(pmids)), "retmax": str(len(page)), "retstart": str(start), "idlist": page}
        result["querytranslation"] = parameters["term"]
        if unmatched_phrases:
            result["errorlist"] = {"phrasesnotfound": unmatched_phrases, "fieldsnotfound": []}
        return Reply(json.dumps({"header": {"type": "esearch", "synthetic": True}, "esearchresult": result}).encode())

    def _find_papers(self, id_list):
        return [self.index.papers[pmid] for pmid in id_list.split(",") if pmid in self.index.papers]

    def _fetch_records(self, parameters):
        articles = "".join(paper.format_xml() for paper in self._find_papers(parameters.get("id", "")))
        return Reply(
            f'<?xml version="1.0" ?>\n<PubmedArticleSet><!-- Synthetic -->\n{articles}</PubmedArticleSet>'.encode()
        )

    def _export_annotations(self, parameters):
        id_list = parameters.get("pmids", "")
        if id_list.count(",") >= 100:
            self.violations.append("more than 100 PMIDs in a request to PubTator3")
            return Reply(b'{"detail":"Too many PMIDs"}', 400)
        is_full_text = parameters.get("full") == "true"
        papers = [paper for paper in self._find_papers(id_list) if paper.abstract_json]
        if not papers:
            return Reply(b'{"detail":"Could not retrieve publications"}', 400)
        documents = [paper.full_text_json if is_full_text else paper.abstract_json for paper in papers]
        return Reply(b'{"PubTator3": [%s]}' % b", ".join(documents))


def _create_search_error(text):
    """Return an error as ESearch sends it: with HTTP 200, and without escaping line breaks."""
    return Reply(f'{{"header":{{"type":"esearch"}},"esearchresult":{{"ERROR":"{text}"}}}}'.encode())


def _inject_failure(kind, service, reply):
    """Return what is sent in place of `reply` for one of FAILURE_KINDS."""
    half_size = len(reply.body) // 2
    match kind, service:
        case "429", _:
            return Reply(b'{"error":"API rate limit exceeded"}', 429, {"Retry-After": "0"})
        case "500" | "502" | "503", _:
            return Reply(_HTML_PAGE, int(kind))
        case "drop", _:
            return None
        case "html", _:
            return Reply(_HTML_PAGE)
        case "partial", _:
            return Reply(reply.body[:half_size])
        case "error", "esearch":
            return _create_search_error("Search Backend failed: Database is not supported")
        case "invalid", "esearch":
            return _create_search_error('Search Backend failed: Exception:\n"read timed out"')
        case "error", "efetch":
            return Reply(b"<eFetchResult><ERROR>Unable to obtain query #1</ERROR></eFetchResult>")
        case "error" | "invalid", _:
            return Reply(b"[Error] : The service is temporarily unavailable.")
        case "cut", "esearch" if b'"idlist"' in reply.body:
            body = json.loads(reply.body)
            pmids = body["esearchresult"]["idlist"]
            del pmids[(len(pmids) + 1) // 2 :]
            return Reply(json.dumps(body).encode())
        case "truncate" | "cut", _:
            return replace(reply, sent_size=half_size)
    raise ValueError(f"Unknown failure kind {kind!r}.")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A client may be killed, or may close a response without reading it.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        reply = self.server.ncbi.handle_request(url.path, dict(parse_qsl(url.query) + parse_qsl(form)))
        self.close_connection = reply is None or reply.sent_size is not None
        if reply is not None:
            self.send_response(reply.status)
            for name, value in {"Content-Length": str(len(reply.body)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body[: reply.sent_size])

    do_POST = do_GET

    def log_message(self, *_):
        pass


def main():
    """Serve the real data until interrupted, and print the environment for a client."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--rate", type=int, help="requests per second, in place of NCBI's limits")
    parser.add_argument("--search-cap", type=int, default=9_999)
    parser.add_argument("--failure-rate", type=float, default=0.0)
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    data_directory = options.pop("data_directory")
    with NcbiServer(**options) as server, tempfile.TemporaryDirectory() as cache_directory:
        server.add_real_data(data_directory)
        for name, value in server.get_environment(cache_directory).items():
            print(f"export {name}={shlex.quote(value)}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            threading.Event().wait()
        print(f"# {len(server.requests)} requests, {server.failure_count} failures, violations: {server.violations}")


if __name__ == "__main__":
    main()
