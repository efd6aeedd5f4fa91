"""The NCBI client on responses that were recorded from the live services."""

import gzip
import json

import pytest

from semlbd.corpus.errors import ServiceError
from semlbd.loader.fetch.client import NcbiClient
from semlbd.loader.fetch.responses import parse_search_page
from semlbd.loader.fetch.self_check import check_annotations, check_records
from support.ncbi_server import Reply


@pytest.fixture
def read_recording(real_data_directory):
    def read_file(name):
        content = (real_data_directory / "ncbi" / name).read_bytes()
        return gzip.decompress(content) if name.endswith(".gz") else content

    return read_file


def test_a_recorded_search_is_parsed(read_recording):
    page = parse_search_page(200, read_recording("esearch.json"))
    assert (page.count, len(page.pmids), page.pmids[0]) == (40362, 100, "42555032")
    assert page.translation.startswith('("ann pancreat cancer"[Journal] OR')
    assert page.unmatched_phrases == ("p.E1317Q",)


def test_recorded_records_pass_the_self_check(read_recording):
    assert check_records(200, read_recording("efetch-pubmed1.xml")).pmids == {"12091962", "9997"}
    assert check_records(200, read_recording("efetch-pubmed2.xml")).pmids == {"11748933", "11700088"}
    # The PMIDs of its references and comments are not among the records.
    assert check_records(200, read_recording("efetch-pubmed4.xml")).pmids == {"27797938"}


def test_recorded_annotations_pass_the_self_check_in_every_wrapping(read_recording):
    recordings = {pmid: f"pubtator3-export-{pmid}.json" for pmid in ["20516115", "22663011", "37026113"]}
    recordings["22429397"] = "pubtator3-full-22429397.json.gz"
    documents = []
    for pmid, name in recordings.items():
        assert check_annotations(200, read_recording(name)).pmids == {pmid}
        documents += json.loads(read_recording(name))["PubTator3"]
    for text in [json.dumps(documents), json.dumps([{"documents": documents}]), "\n".join(map(json.dumps, documents))]:
        assert check_annotations(200, text.encode()).pmids == recordings.keys()


def test_recorded_errors_with_status_200_are_recognised(ncbi_server, read_recording):
    ncbi_server.scripted_replies.extend([Reply(read_recording("epost-error.xml"))] * 15)
    ncbi_server.scripted_replies.append(Reply(read_recording("esearch-no-hits.xml")))
    with NcbiClient() as client:
        with pytest.raises(ServiceError, match="the service reported 'Invalid db name specified: nothing'"):
            client.fetch_records(["1"])
        with pytest.raises(ServiceError, match="expected JSON, but received the XML element <eSearchResult>"):
            client.count_papers("disease")
