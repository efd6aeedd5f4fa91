"""The NCBI client against the local server, on synthetic documents."""

import gzip
import logging
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from semlbd.corpus.errors import InvalidParameterError, ServiceError
from semlbd.loader.fetch import client as client_module
from semlbd.loader.fetch import transport
from semlbd.loader.fetch.client import NcbiClient
from semlbd.loader.fetch.rate_limit import RateLimiters
from semlbd.loader.fetch.settings import Settings
from support.ncbi_server import API_KEY, FAILURE_KINDS, NcbiServer, Reply, create_document

PMIDS = [str(pmid) for pmid in range(1, 41)]


@pytest.fixture
def server(ncbi_server):
    """The server with 40 papers on "disease", published 100 days apart."""
    days = {pmid: date(2000, 1, 1) + timedelta(days=100 * int(pmid)) for pmid in PMIDS}
    ncbi_server.add_documents(create_document(pmid, "A synthetic disease.", day=day) for pmid, day in days.items())
    return ncbi_server


@pytest.fixture
def client(server):
    with NcbiClient() as client:
        yield client


def fetch_everything(client):
    client.check_services()
    return (
        client.search_papers("disease"),
        client.search_papers("disease", limit=7),
        client.fetch_records(PMIDS),
        client.fetch_annotations(PMIDS),
        [path.read_bytes() for path in client.download_vocabularies()],
    )


def test_results_are_the_same_if_a_third_of_the_responses_fail(server, client):
    server.search_cap = 15
    server.failure_rate = 1 / 3
    with_failures = fetch_everything(client)
    assert server.failure_count >= 10
    assert client.request_count == len(server.requests)
    server.failure_rate = 0
    assert with_failures == fetch_everything(client)
    everything, most_relevant, records, annotations, vocabularies = with_failures
    assert (everything.count, everything.pmids) == (40, PMIDS)
    assert (most_relevant.count, most_relevant.pmids) == (40, PMIDS[:7])
    assert records.pmids == annotations.pmids == set(PMIDS)
    assert vocabularies == list(server.files.values())


def test_every_kind_of_failure_is_retried(server, client):
    for request in [
        lambda: client.search_papers("disease").pmids,
        lambda: client.fetch_records(PMIDS).pmids,
        lambda: client.fetch_annotations(PMIDS).pmids,
    ]:
        server.scripted_replies.extend(FAILURE_KINDS)
        assert set(request()) == set(PMIDS)
    assert client.request_count == 3 * (len(FAILURE_KINDS) + 1)


def test_a_timeout_is_retried(server, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.2)
    delays = [0.4]
    server.on_request = lambda _: time.sleep(delays.pop() if delays else 0)
    with NcbiClient() as client:
        assert client.count_papers("disease") == 40
        assert client.request_count >= 2


def test_search_divides_an_overflowing_day_or_reports_the_shortfall(server, client, caplog):
    server.search_cap = 5
    for pmid in range(100, 108):
        server.add_documents([create_document(pmid, "Overflow.")], entered=date(2021, 1, pmid - 99))
    assert client.search_papers("overflow").pmids == [str(pmid) for pmid in range(100, 108)]
    assert not caplog.records
    server.add_documents(create_document(pmid, "Indivisible.") for pmid in range(200, 208))
    result = client.search_papers("indivisible")
    assert (result.count, len(result.pmids)) == (8, 5)
    assert caplog.messages == ["PubMed counts 8 papers for 'indivisible', but listed only 5."]


def test_search_ends_if_the_service_ignores_date_ranges(server, client, monkeypatch):
    server.search_cap = 5
    monkeypatch.setattr(server.index, "filter_dates", lambda pmids, *_: pmids)
    result = client.search_papers("disease")
    assert (result.count, len(result.pmids)) == (40, 5)
    assert client.request_count == 14


def test_a_limit_above_the_cap_starts_with_the_most_relevant_papers(server, client):
    server.search_cap = 5
    pmids = client.search_papers("disease", limit=12).pmids
    assert pmids[:5] == PMIDS[:5]
    assert len(set(pmids)) == 12
    assert client.search_papers("disease", limit=12).pmids == pmids


def test_changed_since_lists_added_and_retracted_papers(server, client):
    server.add_documents([create_document(99, "An old disease.", day="1990-01-01")], entered=date.today())
    server.retract_paper(3)
    result = client.search_papers("disease", changed_since=date.today())
    assert (result.count, result.pmids) == (2, ["3", "99"])
    assert b'RefType="RetractionIn"' in client.fetch_records(["3"]).content


def test_missing_papers_are_not_errors(server, client):
    query = 'a&db=x#+% "β"'
    result = client.search_papers(query)
    assert (result.count, result.pmids, result.translation) == (0, [], query)
    assert result.unmatched_phrases == ("a&db=x#+%", '"β"')
    assert client.fetch_annotations(["1", "99"]).pmids == client.fetch_records(["1", "99"]).pmids == {"1"}
    assert client.fetch_annotations(["99"]).pmids == client.fetch_records(["99"]).pmids == set()
    error = b"<eFetchResult><ErrorList><CannotRetrievePMID>99</CannotRetrievePMID></ErrorList></eFetchResult>"
    server.scripted_replies.extend([Reply(error)] * 4)
    assert client.fetch_records(["99"]).pmids == set()


@pytest.mark.parametrize(
    ("replies", "expected_message"),
    [
        ([Reply(b'{"esearchresult":{"ERROR":"Invalid query"}}')], "reported 'Invalid query'"),
        ([Reply(b"Not found", 404)], "esearch.fcgi failed: HTTP 404, 'Not found'"),
        ([Reply(status=429, headers={"Retry-After": "7200"})], "no request for the next 120 minutes"),
        ([Reply(status=503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})], "no request for the next"),
        ([Reply(status=302, headers={"Location": "/loop"})] * 6, "more than 5 redirects"),
        ([Reply(b" " * 2000)], "exceeds the limit of 1,000 bytes"),
        (["html"] * 15, "an HTML page, 'Error Page not available'. It failed 15 times"),
    ],
)
def test_a_permanent_failure_names_its_cause(server, client, monkeypatch, replies, expected_message):
    monkeypatch.setattr(client_module, "MAX_RESPONSE_SIZE", 1000)
    server.scripted_replies.extend(replies)
    with pytest.raises(ServiceError, match=expected_message):
        client.count_papers("disease")
    assert client.request_count == len(replies)


def test_an_unreachable_service_is_named(server, client):
    server.__exit__()
    with pytest.raises(ServiceError, match=r"no connection .* Check the network connection, and SEMLBD_EUTILS_URL"):
        client.check_services()


def test_invalid_arguments_send_nothing(client):
    for pmids in [["1&full=true"], "123", list(map(str, range(101)))]:
        with pytest.raises(ValueError, match="at most 100 PMIDs"):
            client.fetch_annotations(pmids)
    with pytest.raises(InvalidParameterError, match="a PubMed query"):
        client.search_papers(" ")
    assert client.request_count == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [("SEMLBD_MESH_URL", "mirror/mesh"), ("SEMLBD_EUTILS_URL", "http://127.0.0.1:x/"), ("SEMLBD_REQUEST_RATE", "nan")],
)
def test_an_invalid_setting_is_named(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ServiceError, match=name):
        NcbiClient()


def test_a_test_without_the_server_cannot_create_a_client():
    with pytest.raises(ServiceError, match="SEMLBD_EUTILS_URL"):
        Settings.from_environment()


@pytest.mark.parametrize(
    ("replies", "expected_message"),
    [
        ([b'{"result": {}}'], "the key 'esearchresult' at $, whose keys are ['result']"),
        ([b'{"esearchresult": {"count": "1", "idlist": "1"}}'], "expected list at $.esearchresult.idlist"),
        ([None, b"<Articles/>"], "<PubmedArticleSet>, but received <Articles>"),
        ([None, None, b'{"PubTator4": []}'], "the key 'passages' at documents[0], whose keys are ['PubTator4']"),
        ([None, None, b'{"id": 1, "passages": [], "relations": [{"infons": {"type": "Bind"}}]}'], "the key 'role1'"),
    ],
)
def test_the_self_check_names_what_differs(server, client, replies, expected_message):
    server.scripted_replies.extend(body and Reply(body) for body in replies)
    with pytest.raises(ServiceError) as error:
        client.check_services()
    assert expected_message in str(error.value)


def test_the_self_check_passes_on_an_empty_mirror(ncbi_server):
    with NcbiClient() as client:
        client.check_services()
    assert [request.service for request in ncbi_server.requests] == ["esearch", "efetch", "pubtator"]
    assert not any({"email", "api_key"} & request.parameters.keys() for request in ncbi_server.requests)


def test_the_key_and_the_email_go_only_to_eutils(server, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("NCBI_API_KEY", API_KEY)
    monkeypatch.setenv("NCBI_EMAIL", "synthetic@example.org")
    with NcbiClient() as client, NcbiServer(rate=1000) as other_server:
        fetch_everything(client)
        server.scripted_replies.append(
            Reply(status=307, headers={"Location": other_server.url + "/entrez/eutils/esearch.fcgi"})
        )
        assert client.count_papers("disease") == 0
        server.scripted_replies.extend(
            [Reply(f'{{"error": "Limit of {API_KEY}"}}'.encode()), Reply(API_KEY.encode(), 403)]
        )
        with pytest.raises(ServiceError, match="HTTP 403") as error:
            client.count_papers("disease")
    for name in ["api_key", "email"]:
        assert {request.service for request in server.requests if name in request.parameters} == {"esearch", "efetch"}
        assert name not in other_server.requests[0].parameters
    assert API_KEY not in caplog.text + "".join(traceback.format_exception(error.value)) + repr(client.settings)
    monkeypatch.setenv("NCBI_API_KEY", "wrong")
    with NcbiClient() as client, pytest.raises(ServiceError, match="NCBI_API_KEY is not a valid key"):
        client.count_papers("disease")
    assert client.request_count == 1


def test_clients_and_threads_share_ncbis_rate(server, monkeypatch):
    server.rate = None
    monkeypatch.delenv("SEMLBD_REQUEST_RATE")
    server.scripted_replies.extend([Reply(status=302, headers={"Location": "/entrez/eutils/esearch.fcgi"}), "500"])
    with NcbiClient() as first, NcbiClient() as second, ThreadPoolExecutor() as pool:
        assert first.count_papers("disease") == 40
        assert len(list(pool.map(lambda client: client.fetch_annotations(["1"]), [first, second, second]))) == 3
    assert (len(server.requests), server.violations) == (6, [])


def test_retry_after_delays_the_next_request(server, client):
    server.scripted_replies.append(Reply(status=429, headers={"Retry-After": "0.3"}))
    assert client.count_papers("disease") == 40
    assert server.requests[1].time - server.requests[0].time >= 0.3


def test_closing_the_client_ends_a_waiting_request(server, client):
    server.scripted_replies.append(Reply(status=429, headers={"Retry-After": "60"}))
    server.on_request = lambda _: threading.Timer(0.1, client.close).start()
    with pytest.raises(ServiceError, match="The client was closed"):
        client.count_papers("disease")
    assert len(server.requests) == 1


def test_the_rate_setting_does_not_raise_ncbis_limits(server):
    limiters = RateLimiters(Settings.from_environment())
    assert limiters.get_limiter("eutils.ncbi.nlm.nih.gov").interval == pytest.approx(0.37)
    assert limiters.get_limiter("EUTILS.ncbi.nlm.nih.gov.", has_api_key=True).interval == pytest.approx(0.111)
    assert limiters.get_limiter("127.0.0.1").interval == pytest.approx(0.00111)


def test_vocabularies_are_downloaded_once_for_each_url(server, client, monkeypatch):
    server.files = {path.replace("MESH_FILES", "2026"): content for path, content in server.files.items()}
    paths = client.download_vocabularies()
    assert [path.name for path in paths] == ["desc2026.gz", "supp2026.gz", "Homo_sapiens.gene_info.gz"]
    request_count = client.request_count
    assert client.download_vocabularies() == paths
    assert client.request_count == request_count
    monkeypatch.setenv("SEMLBD_MESH_URL", f"{server.url}/elsewhere")
    with NcbiClient() as other_client, pytest.raises(ServiceError, match=r"elsewhere/desc2026.gz. Set SEMLBD_MESH_URL"):
        other_client.download_vocabularies()


def test_an_incomplete_vocabulary_is_not_kept(server, client):
    content = gzip.compress(b"synthetic")
    server.set_vocabularies(content, content[:-4], content)
    with pytest.raises(ServiceError, match=r"supp2026.gz failed: the response is not a complete gzip file"):
        client.download_vocabularies()
    assert [path.name for path in client.settings.cache_directory.rglob("*.gz")] == ["desc2026.gz"]
