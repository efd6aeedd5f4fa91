"""`repurpose` on synthetic graphs: tiny ones with evident answers, and seeded random ones for its invariants."""

import json
import random
from itertools import count

import pandas as pd
import pytest

from semlbd.api import Question, QuestionError, Workspace
from support.factories import write_rows, write_text

TYPES = {"Pox": "dsyn", "Gout": "dsyn", "Rash": "dsyn", "Kinase": "gngm", "Pump": "gngm", "Oxygen": "elii;phsu"}
TRIPLES = """
    standard TREATS Pox; standard TREATS Gout; standard INHIBITS Kinase; standard INHIBITS Pump; Kinase CAUSES Pox
    analogue TREATS Gout; blocker TREATS Rash; blocker INHIBITS Kinase; blocker INHIBITS Pump
    agonist TREATS Rash; agonist STIMULATES Kinase; toxin TREATS Gout; toxin CAUSES Pox
    failure TREATS Gout; failure NEG_TREATS Pox; bystander TREATS Gout; bystander ASSOCIATED_WITH Pox
    reagent INHIBITS Kinase; Diuretics TREATS Gout; Pump TREATS Gout
    Oxygen TREATS Gout; Oxygen AFFECTS Gout; Oxygen AFFECTS Rash; Oxygen PART_OF Pump; Oxygen AFFECTS Pump
    Oxygen AFFECTS Kinase
"""
RANDOM_PREDICATES = {
    ("chem", "dsyn"): ["TREATS", "TREATS", "TREATS", "CAUSES", "NEG_TREATS", "ASSOCIATED_WITH"],
    ("chem", "gngm"): ["INHIBITS", "STIMULATES", "INTERACTS_WITH"],
    ("gngm", "dsyn"): ["CAUSES", "DISRUPTS", "ASSOCIATED_WITH"],
    ("dsyn", "dsyn"): ["COEXISTS_WITH", "ISA"],
}


@pytest.fixture
def load_rows(tmp_path, deferred_publication):
    """A function that loads rows, and any further files, into a new workspace."""
    numbers = count()

    def load_workspace(rows, *paths):
        number = next(numbers)
        workspace = Workspace(tmp_path / f"workspace-{number}")
        workspace.load(write_rows(tmp_path / f"rows-{number}.csv", rows), *paths)
        return workspace

    return load_workspace


def parse_triples(text, *, typed=True):
    """Return a row for each triple in `text`. A concept that is not in TYPES is a `phsu`."""
    rows = []
    for paper, triple in enumerate(text.strip().replace("\n", ";").split(";"), 1):
        subject, predicate, object_ = triple.split()
        types = {"subject_type": TYPES.get(subject, "phsu"), "object_type": TYPES.get(object_, "phsu")} if typed else {}
        rows.append({"paper": paper, "subject": subject, "predicate": predicate, "object": object_, **types})
    return rows


def generate_rows(seed, years, concept_count):
    """Return 260 random rows from `years`, with `concept_count` concepts of each type."""
    generator = random.Random(seed)
    rows = []
    for number in range(260):
        types = generator.choices(list(RANDOM_PREDICATES), [6, 3, 2, 1])[0]
        row = {"paper": f"{seed}-{number}", "date": generator.choice(years)}
        for end, type_code in zip(("subject", "object"), types, strict=True):
            row |= {end: f"{type_code}{generator.randrange(concept_count)}", f"{end}_type": type_code}
        rows.append(row | {"predicate": generator.choice(RANDOM_PREDICATES[types])})
    return rows


def get_statuses(frame):
    return dict(zip(frame["name"], frame["status"], strict=True))


def test_each_drug_has_its_status_and_reason(load_rows, run_cli, caplog):
    workspace = load_rows(parse_triples(TRIPLES))
    frame = workspace.repurpose("Pox").set_index("name")
    assert frame["status"].to_dict() == {
        "blocker": "candidate",
        "analogue": "candidate",
        "standard": "known",
        "bystander": "joined",
        "agonist": "likely_cause",
        "toxin": "stated_cause",
        "failure": "negated",
    }
    assert frame["reason"][["blocker", "analogue", "standard", "agonist", "failure"]].tolist() == [
        "resembles standard (2 shared genes), which treats Pox; treats 1 other disease",
        "resembles standard (1 shared indication), which treats Pox; treats 1 other disease",
        "stated as TREATS (1 paper)",
        "promotes Kinase, which promotes or marks Pox",
        "stated as NEG_TREATS (1 paper)",
    ]
    assert frame["benefit"]["agonist"] < 0.5 < frame["benefit"]["blocker"]
    assert frame["benefit"][["toxin", "failure"]].max() <= 0.25
    assert get_statuses(workspace.repurpose("analogue")) == {"Gout": "known", "Pox": "candidate"}

    screen = workspace.repurpose("Pox", Question(targets=["reagent", "analogue"], hops=2))
    assert get_statuses(screen) == {"reagent": "candidate", "analogue": "no_path"}
    assert "Kinase" not in " ".join(workspace.repurpose("Pox", Question(exclude_via="Kinase"))["reason"])
    workspace.repurpose("Pox", Question(predicates="TREATS"))
    assert "leaves out evidence of harm (CAUSES, STIMULATES)" in caplog.text

    result = run_cli("-w", workspace.path, "repurpose", "Pox", "--top", 1, "--format", "json")
    assert [row["status"] for row in json.loads(result.out)] == frame["status"].unique().tolist()
    table = run_cli("-w", workspace.path, "repurpose", "Pox").out
    assert "Candidates (2 of 2)\n  1. blocker  score" in table
    assert "standard  would rank 2, benefit" in table
    assert "semlbd repurpose Pox" in run_cli("-w", workspace.path, "discover", "Pox", "--pattern", "repurposing").out

    for starts, question, message in [
        ("Kinase", None, "'Kinase' is neither a disease nor a drug"),
        ("Oxygen", None, "'Oxygen' is neither a disease nor a drug"),
        (["Pox", "standard"], None, "'Pox' is a disease and 'standard' is a drug"),
        ("Pox", Question(ranker="ltc"), "`ranker` does not apply"),
    ]:
        with pytest.raises(QuestionError, match=message):
            workspace.repurpose(starts, question)


def test_untyped_concepts_are_told_apart_by_their_predicates(load_rows):
    workspace = load_rows(parse_triples("old treat Pox; old treat Gout; new treat Gout; new inhibit Pump", typed=False))
    assert get_statuses(workspace.repurpose("Pox")) == {"new": "candidate", "old": "known"}
    assert get_statuses(workspace.repurpose("new")) == {"Pox": "candidate", "Gout": "known"}


def test_cooccurrences_need_mesh_actions_and_have_no_benefit(load_rows, tmp_path, caplog):
    pairs = ["Pox Kinase", "zorbexamol Kinase", "Benzene Kinase", "Oxygen Kinase", "standard Pox", "standard Kinase"]
    rows = parse_triples(";".join(pair.replace(" ", " COOCCURS_WITH ") for pair in pairs))
    with pytest.raises(QuestionError, match="Nothing here says which concepts are drugs"):
        load_rows(rows).repurpose("Pox")

    action = "<PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D000009</DescriptorUI>"
    action += "</DescriptorReferredTo></PharmacologicalAction>"
    records = "".join(
        f"<DescriptorRecord><DescriptorUI>D00000{number}</DescriptorUI><DescriptorName><String>{name}</String>"
        f"</DescriptorName><PharmacologicalActionList>{action * (name != 'Oxygen')}</PharmacologicalActionList>"
        "<TreeNumberList><TreeNumber>D02.065</TreeNumber></TreeNumberList></DescriptorRecord>"
        for number, name in enumerate(["zorbexamol", "standard", "Oxygen"])
    )
    mesh_path = write_text(tmp_path / "desc.xml", f"<DescriptorRecordSet>{records}</DescriptorRecordSet>")
    frame = load_rows(rows, mesh_path).repurpose("Pox")
    assert get_statuses(frame) == {"zorbexamol": "candidate", "standard": "joined"}
    assert frame["benefit"].isna().all()
    assert "Benefit is unknown" in caplog.text


def test_later_rows_change_nothing(load_rows):
    earlier_rows = generate_rows(0, range(2000, 2010), 20)
    earlier_workspace = load_rows(earlier_rows)
    full_workspace = load_rows(earlier_rows + generate_rows(1, range(2010, 2015), 25))
    statuses = set()
    for starts in ["dsyn0", ["dsyn3", "dsyn4"], "chem0", "chem1"]:
        for question in [Question(before=2010), Question(before=2010, max_via_degree=12, hops=2)]:
            expected = earlier_workspace.repurpose(starts, question, top=0, subtypes=True)
            actual = full_workspace.repurpose(starts, question, top=0, subtypes=True)
            pd.testing.assert_frame_equal(actual, expected)
            assert actual.attrs == expected.attrs
            statuses.update(actual["status"])
    assert statuses == {"candidate", "known", "joined", "likely_cause", "stated_cause", "negated"}


def test_known_treatment_has_the_rank_that_it_gets_when_its_rows_are_removed(load_rows):
    rows = generate_rows(2, range(2000, 2010), 20)
    workspace = load_rows(rows)
    for start in ["dsyn0", "chem0"]:
        controls = workspace.repurpose(start, top=0).query("status == 'known'").dropna(subset="rank").set_index("id")
        control = controls["rank"].idxmax()
        other_rows = [row for row in rows if {row["subject"], row["object"]} != {start, control}]
        expected = load_rows(other_rows).repurpose(start, top=0).set_index("id").loc[control]
        figures = ["rank", "score", "benefit"]
        assert expected["status"] == "candidate"
        assert controls.loc[control, figures].tolist() == pytest.approx(expected[figures].tolist())
