"""Identify the concepts of a query, and decide for which of them it lists all papers."""

import json

import pytest

from semlbd.corpus.io.input_file import InputFile
from semlbd.loader.fetch.topic_profile import TopicProfile
from semlbd.loader.readers.bioc_json import read_json_documents
from support.synthetic_topics import create_papers

HEADING = '"anemia, sickle cell"[MeSH Terms]'


@pytest.mark.parametrize(
    ("query", "translation", "expected_ids", "expected_covered_names"),
    [
        ("Anemia, Sickle Cell", "", ["D000755"], ["D000755"]),
        ("drepanocytosis", f'{HEADING} OR ("a"[All Fields] AND "b"[All Fields])', ["D000755"], ["D000755"]),
        ("drepanocytosis pain", f'({HEADING} OR "a"[All Fields]) AND "pain"[All Fields]', ["D000755"], None),
        ("hbb OR ketamine", "", ["NCBIGene:3043", "D007649"], ["NCBIGene:3043", "D007649"]),
        ("sickle cell anemia[ti]", "", ["D000755"], []),
        ("sickle cell anemia AND 2020[dp]", HEADING, ["D000755"], []),
    ],
)
def test_only_unrestricted_query_covers_its_concepts(
    tmp_path, query, translation, expected_ids, expected_covered_names
):
    path = tmp_path / "papers.json"
    path.write_text(json.dumps(create_papers()))
    concepts = TopicProfile(read_json_documents(InputFile(path))).identify_concepts(query, translation)

    assert [entity.id for entity in concepts.entities] == expected_ids
    assert concepts.covered_names == ([query] if expected_covered_names is None else expected_covered_names)
