"""The examples of the manual run as they are written, each page in a directory of its own."""

import gzip
import io
import itertools
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from semlbd.api import Workspace, write_sample
from support.documentation import EXAMPLE_PAGES, PAGES, TUTORIAL, run_page
from support.factories import write_text
from support.ncbi_server import NcbiServer
from support.paper_inputs import write_paper_inputs
from support.publication import defer_publication

# The other pages continue in the tutorial's workspace.
PAGES_WITHOUT_TOPIC = {"README", "formats", "loading", "paper", "results", "tagging", "vocabularies"}
PAGES_WITH_NEO4J = {"neo4j", "python"}

REAL_INPUT_FILES = {
    "abstracts.semrep.gz": "semrep/sample1.semrep.gz",
    "dates.csv": "semrep/dates.csv",
    "baseline/pubmed26n0001.xml": "ncbi/efetch-pubmed4.xml",
    "full-texts/22429397.json.gz": "ncbi/pubtator3-full-22429397.json.gz",
}


def build_biored_archive(real_data_directory):
    """Return the bytes of BIORED.zip. The real data has no test set, so that member repeats the development set."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for split, source_split in [("Train", "Train"), ("Dev", "Dev"), ("Test", "Dev")]:
            compressed = (real_data_directory / "biored" / f"{source_split}.PubTator.gz").read_bytes()
            archive.writestr(f"BioRED/{split}.PubTator", gzip.decompress(compressed))
    return buffer.getvalue()


@pytest.fixture(scope="module")
def real_ncbi_server(real_data_directory, tmp_path_factory):
    """A local NcbiServer with the real data and BioRED, to which the environment directs every client."""
    with NcbiServer(rate=1000) as server, pytest.MonkeyPatch.context() as patch:
        server.add_real_data(real_data_directory)
        server.files["/pub/lu/BioRED/BIORED.zip"] = build_biored_archive(real_data_directory)
        for name, value in server.get_environment(tmp_path_factory.mktemp("ncbi-cache")).items():
            patch.setenv(name, value)
        patch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture(scope="module")
def topic_workspace(real_ncbi_server, tmp_path_factory):
    """The workspace after the tutorial's first command."""
    workspace = Workspace(tmp_path_factory.mktemp("topic"))
    with defer_publication():
        workspace.fetch("sickle cell anemia")
    return workspace


@pytest.fixture(scope="module")
def input_directory(real_ncbi_server, real_data_directory, tmp_path_factory):
    """A directory with the files that the pages load without showing them."""
    directory = tmp_path_factory.mktemp("inputs")
    for name, real_name in REAL_INPUT_FILES.items():
        (directory / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(real_data_directory / real_name, directory / name)
    for url_path, content in real_ncbi_server.files.items():
        (directory / Path(url_path).name).write_bytes(content)
    with gzip.open(real_data_directory / "pubtator3/rare-diseases.jsonl.gz") as file:
        (directory / "abstracts.jsonl.gz").write_bytes(gzip.compress(b"".join(itertools.islice(file, 300))))
    write_sample(directory / "semmeddb", 3000, semmeddb=True)
    (citations_path,) = directory.glob("semmeddb/*CITATIONS*")
    pd.read_csv(citations_path, header=None)[0].head(50).to_csv(directory / "pmids.txt", index=False, header=False)
    write_text(directory / "edges.txt", "aspirin\tfever\tTREATS\t101")
    (directory / "papers").mkdir()
    write_text(directory / "papers/paper.txt", "A synthetic paper\n\nHydroxyurea raises HBG2 in sickle cell anemia.")
    return directory


@pytest.mark.usefixtures("deferred_publication")
@pytest.mark.parametrize("page_path", [page for page in EXAMPLE_PAGES if page != TUTORIAL], ids=lambda page: page.stem)
def test_examples_of_page_run(page_path, request, run_cli, input_directory, real_data_directory, tmp_path):
    name = page_path.stem
    if name == "paper":
        write_paper_inputs(tmp_path)
    else:
        shutil.copytree(input_directory, tmp_path, dirs_exist_ok=True)
    if name not in PAGES_WITHOUT_TOPIC:
        shutil.copytree(request.getfixturevalue("topic_workspace").path, "semlbd-workspace")
    if name == "results":
        Workspace().load(real_data_directory / "tables/migraine-mesh.csv.gz")
    if name == "neo4j":
        Workspace().load(write_text(tmp_path / "flagged.csv", "subject,predicate,object,importance\nA,CAUSES,B,0.9"))
    if name in PAGES_WITH_NEO4J:
        request.getfixturevalue("neo4j_environment")

    output = run_page(PAGES[page_path], run_cli)

    if name == "paper":
        assert re.search(r"triples +links +pairs +all +abstract +important \(model-labelled\) +external", output)
        assert output.count("Sizes of the gold standards") == 2
        assert "Leak allowed" in output
        assert len(pd.read_csv("undiscovered.csv")) > 0
    if name == "discovery":
        assert {"candidate", "known", "unmatched"} <= set(pd.read_csv("screen.csv")["status"])
