"""The built-in pattern `mechanism` on DrugMechDB's curated paths."""

import gzip
import math

import yaml

from semlbd.api import Question
from support.assertions import get_tuples
from support.factories import write_rows

SIGNS = {
    "decreases activity of": -1,
    "negatively regulates": -1,
    "negatively correlated with": -1,
    "increases activity of": 1,
    "positively regulates": 1,
    "positively correlated with": 1,
}
LABELS = ["Drug", "Protein", "BiologicalProcess", "Disease"]


def test_mechanism_finds_curated_paths(workspace, real_data_directory, tmp_path):
    with gzip.open(real_data_directory / "tables" / "drugmechdb-paths.yaml.gz") as file:
        graphs = yaml.load(file, yaml.CSafeLoader)
    rows = []
    curated_paths = set()
    for graph in graphs:
        labels = {node["id"]: node["label"] for node in graph["nodes"]}
        links = [(link["source"], link["key"], link["target"]) for link in graph["links"]]
        rows += [
            {"paper": graph["graph"]["_id"], "subject": x, "predicate": predicate, "object": y}
            | {"subject_type": labels.get(x), "object_type": labels.get(y)}
            for x, predicate, y in links
        ]
        concepts = [links[0][0], *(y for _, _, y in links)]
        is_chain = [x for x, _, _ in links] == concepts[:-1] and list(map(labels.get, concepts)) == LABELS
        if is_chain and math.prod(SIGNS.get(predicate, 0) for _, predicate, _ in links) == -1:
            curated_paths.add(tuple(concept.removeprefix("MESH:") for concept in concepts))
    workspace.load(write_rows(tmp_path / "drugmechdb.csv", rows))

    # Some of these drugs are stated to treat their disease, which `known` must not rule out here.
    question = Question(pattern="mechanism", known="links", predicates=list(SIGNS))
    assert len(curated_paths) == 38
    candidates = workspace.discover(sorted({path[0] for path in curated_paths}), question, each=True, top=0)
    assert {(path[0], path[-1]) for path in curated_paths} <= set(get_tuples(candidates, "start", "id"))
    drug, protein, process, disease = min(curated_paths)
    assert (protein, process, -1) in get_tuples(workspace.connect(drug, disease, question), "id", "d_id", "sign")
