"""NLM's extracts of MeSH, with the real tables."""

from semlbd.api import Question
from support.factories import write_text
from support.mesh_xml import write_synthetic_mesh


def test_mesh_extracts_give_synonyms_types_and_parents(real_data_directory, corpus, tmp_path):
    table = """
        subject,predicate,object
        D000082,AFFECTS,D005138
        D005123,AFFECTS,D005260
        C014792,AFFECTS,C564178
        C038409,AFFECTS,D000900
    """
    corpus.load(write_text(tmp_path / "t.csv", table), *(real_data_directory / "vocabularies").glob("mesh-*.xml"))
    assert corpus.run_sql("SELECT name, types, generic FROM concepts ORDER BY id") == [
        ("reproterol", ["chem", "phsu"], False),
        ("ABC protocol", ["topp"], False),
        ("Horner Syndrome, Congenital", ["dsyn"], False),
        ("Acetaminophen", ["chem", "orch", "phsu"], False),
        ("Anti-Bacterial Agents", ["chvf"], False),
        ("Eye", ["blor", "bpoc"], False),
        ("Eyebrows", ["blor", "bpoc"], False),
        ("Female", [], True),
    ]
    assert corpus.run_sql("SELECT id FROM synonyms WHERE list_contains(synonyms, 'tylenol')") == [("D000082",)]
    assert corpus.run_sql("SELECT atom FROM source_parents WHERE id = 'D005138'") == [("MSH:D005123",)]


def test_list_entries_match_synonyms_of_concepts_whose_ids_are_names(real_data_directory, workspace, tmp_path):
    descriptor_path, _ = write_synthetic_mesh(real_data_directory, tmp_path, ["D001241"])
    workspace.load(real_data_directory / "tables/malaria-semmeddb.csv.gz", descriptor_path)
    assert workspace.ids(["acetylsalicylic acid", "VEGFA"]) == ["Aspirin", "VEGF protein, human|VEGFA"]
    candidates = workspace.discover("Malaria", Question(targets=["VEGFA", "chloroquin"]))
    assert candidates.attrs["unmatched"]["chloroquin"].startswith("not in the graph. The nearest: Chloroquine")
