"""The tagger with MeSH's real terms, on BC5CDR's training set and on CORD-19."""

import shutil

import pytest

from semlbd.api import Workspace
from semlbd.corpus.io.input_file import InputFile
from semlbd.corpus.semantic_types import LABEL_OF_TYPE
from semlbd.loader.readers.pubtator import read_documents
from support.cli import JSON_FORMAT
from support.corpus import Corpus
from support.mesh_xml import list_descriptor_ids, write_synthetic_mesh

pytestmark = pytest.mark.xdist_group("real tagging")


@pytest.fixture(scope="module")
def descriptor_workspace(real_data_directory, tmp_path_factory):
    """MeSH's descriptors. The supplementary records would take ten times as long to load."""
    directory = tmp_path_factory.mktemp("descriptors")
    paths = write_synthetic_mesh(real_data_directory, directory, list_descriptor_ids(real_data_directory))
    return Workspace(Corpus(directory / "workspace").load(*paths).directory.path)


def test_ids_agree_with_curators(descriptor_workspace, real_data_directory):
    path = real_data_directory / "bc5cdr" / "bc5cdr-training.pubtator.gz"
    rows = list(descriptor_workspace.tag(path).itertuples())
    annotations = [
        (paper.paper, mention.entity) for paper in read_documents(InputFile(path)) for mention in paper.mentions
    ]
    disorder_types = {code for code, label in LABEL_OF_TYPE.items() if label == "Disorder"}
    for gold_type, types, min_f1 in [("chem", {"chem"}, 0.8), ("dsyn", disorder_types, 0.72)]:
        expected = {
            (paper, entity.id) for paper, entity in annotations if entity.type == gold_type and entity.id[0] == "D"
        }
        found = {(row.paper, row.id) for row in rows if types.intersection(row.types)}
        assert 2 * len(found & expected) / (len(found) + len(expected)) >= min_f1


def test_cord19_is_tagged_labelled_scored_and_evaluated(
    descriptor_workspace, real_data_directory, default_workspace, run_cli
):
    shutil.copytree(descriptor_workspace.path, default_workspace.path)
    release = real_data_directory / "cord19"
    status = run_cli(
        "load", release / "metadata_first500.csv.gz", release / "document_parses", "--tag", *JSON_FORMAT
    ).json
    assert status["files"][-1]["others"]["papers"] == 25
    assert status["undated"] == 0
    labels = run_cli("classifier", "label", *JSON_FORMAT).json
    assert labels["source"] == "abstract"
    assert 100 < labels["important"] < labels["unimportant"] / 10
    assert run_cli("classifier", "train", *JSON_FORMAT).json["validation_auroc"] > 0.6
    assert run_cli("score", *JSON_FORMAT).json["important"] > 0
    external = real_data_directory / "tables" / "ctd.csv.gz"
    options = ("--paper", "--abstracts", "--filters", "--external", external, "--allow-leak")
    result = run_cli("evaluate", "--cutoff", "2008", *options)
    assert result.code == 0
    assert "important abstract" in result.out
