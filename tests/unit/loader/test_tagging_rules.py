"""What the tagger matches, with a synthetic MeSH and synthetic genes."""

from random import Random

import pytest

from semlbd.loader.tagging.lexicon import Lexicon
from semlbd.loader.tagging.lexicon_store import prepare_lexicon
from semlbd.loader.tagging.tagger import Tagger
from support.corpus import Corpus
from support.factories import write_rows, write_text

# A descriptor's tree number, name and entry terms.
DESCRIPTORS = [
    ("C15.1", "Anemia, Sickle Cell", "Sickle Cell Disease"),
    ("C15.2", "Anemia"),
    ("C14.1", "Ischemia"),
    ("C14.2", "Heart Failure"),
    ("C12.1", "Kidney Diseases"),
    ("C10.1", "Parkinson Disease"),
    ("C01.1", "Acquired Immunodeficiency Syndrome", "AIDS"),
    ("C23.1", "Pain"),
    ("A07.1", "Heart"),
    ("A09.1", "Eye"),
    ("D12.776.1", "Tumor Necrosis Factor-alpha", "TNF-alpha"),
    ("D12.776.2", "Interleukin-6", "IL-6"),
    ("D02.1", "Valproic Acid"),
    ("D02.2", "Clofibric Acid"),
    ("D02.3", "Clofibrate"),
    ("D02.4", "Zorbex", "Twinex"),
    ("D02.5", "Quillex", "Twinex"),
    ("D02.6", "Alcohols"),
    ("D02.6.1", "Ethanol", "Alcohol, Ethyl"),
    ("D01.268.1", "Sodium"),
    ("D27.505.1", "Analgesics"),
    ("F01.829.1", "Role"),
    ("E05.1", "Methods"),
    ("M01.643", "Patients"),
    ("Z01.1", "Ghana"),
    ("N02.1", "Pain Clinics"),
]
GENES = """
    #tax_id\tGeneID\tSymbol\tSynonyms\tdescription
    9606\t1\tWAS\t-\t-
    9606\t2\tTP53\tp53\t-
    9606\t3\tSCD\t-\t-
    9606\t4\tWDHD1\tAND-1\t-
    9606\t5\tGOLPH3\t-\tcoat protein
"""


def create_tagger(directory, *paths):
    corpus = Corpus(directory / "workspace").load(*paths)
    return Tagger(Lexicon.open(prepare_lexicon(corpus.directory, corpus.directory.read_manifest().sources)))


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tagger")
    records = "".join(
        f"<DescriptorRecord><DescriptorUI>D{index:06}</DescriptorUI><DescriptorName><String>{name}</String>"
        f"</DescriptorName><TreeNumberList><TreeNumber>{number}</TreeNumber></TreeNumberList><ConceptList><Concept>"
        f"<TermList>{''.join(f'<Term><String>{term}</String></Term>' for term in terms)}</TermList></Concept>"
        "</ConceptList></DescriptorRecord>"
        for index, (number, name, *terms) in enumerate(DESCRIPTORS)
    )
    mesh_path = write_text(directory / "desc.xml", f"<DescriptorRecordSet>{records}</DescriptorRecordSet>")
    return create_tagger(directory, mesh_path, write_text(directory / "genes", GENES))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sickle-cell anaemias hurt.", {"Sickle-cell anaemias": "Anemia, Sickle Cell"}),
        ("Parkinson\u2019s disease", {"Parkinson\u2019s disease": "Parkinson Disease"}),
        ("Cardiac failure", {"Cardiac failure": "Heart Failure"}),
        ("ischaemic nephropathy", {"ischaemic": "Ischemia", "nephropathy": "Kidney Diseases"}),
        ("It weakens the heart. Failure follows.", {"heart": "Heart"}),
        ("TNF\u03b1 or TNFalpha", dict.fromkeys(["TNF\u03b1", "TNFalpha"], "Tumor Necrosis Factor-alpha")),
        ("IL6, IL-6R, IL-60", {"IL6": "Interleukin-6"}),
        ("\U0001f600 heart\0failure \ud800", {"heart": "Heart"}),
        ("It aids those with AIDS.", {"AIDS": "Acquired Immunodeficiency Syndrome"}),
        ("sodium valproate or clofibrate", {"valproate": "Valproic Acid", "clofibrate": "Clofibrate"}),
        ("Alcohol, unlike other alcohols", {"Alcohol": "Ethanol", "alcohols": "Alcohols"}),
        ("Sodium rose.", {"Sodium": "Sodium"}),
        ("Analgesics have an analgesic effect.", {"Analgesics": "Analgesics"}),
        ("The role of methods for patients of pain clinics in Ghana", {}),
        ("Twinex", {}),
        ("the eye", {"eye": "Eye"}),
        ("IT WAS SO. It was, and 1 coat protein too.", {}),
        ("The WAS gene was read.", {"WAS": "WAS"}),
        ("Tp53 rose.", {"Tp53": "TP53"}),
        ("Sudden cardiac death (SCD) and SCD genes", {"cardiac": "Heart"}),
        (
            "Sickle cell disease (SCD): SCDs",
            dict.fromkeys(["Sickle cell disease", "SCD", "SCDs"], "Anemia, Sickle Cell"),
        ),
        ("Severe aplastic anemia (SAA). SAA is rare.", {"anemia": "Anemia"}),
    ],
)
def test_mentions_in_text(tagger, text, expected):
    [[mentions]] = tagger.find_mentions([[text]])
    assert [(mention.text, mention.entity.name) for mention in mentions] == list(expected.items())
    assert all(text[mention.start : mention.stop] == mention.text for mention in mentions)


def test_abbreviation_holds_in_all_passages_of_its_paper_only(tagger):
    defining, other = tagger.find_mentions([["HF rises", "", "Heart failure (HF)"], ["HF rises", "heart", "failure"]])
    assert [[mention.text for mention in mentions] for mentions in defining] == [["HF"], [], ["Heart failure", "HF"]]
    assert [[mention.text for mention in mentions] for mentions in other] == [[], ["heart"], []]


def test_matches_equal_those_of_a_naive_leftmost_longest_search(tmp_path):
    random = Random(0)
    words = [f"w{first}{second}x" for first in "bcdf" for second in "gklm"]
    terms = sorted({" ".join(random.choices(words, k=random.randint(1, 4))) for _ in range(400)} - set(words[:8]))
    tagger = create_tagger(tmp_path, write_rows(tmp_path / "terms.csv", [{"id": term, "name": term} for term in terms]))
    texts = [random.choices(words, k=random.randint(0, 30)) for _ in range(200)]
    for text, [mentions] in zip(texts, tagger.find_mentions([[" ".join(text)] for text in texts]), strict=True):
        expected = []
        while text:
            length = next((count for count in range(min(4, len(text)), 0, -1) if " ".join(text[:count]) in terms), 0)
            expected += [" ".join(text[:length])] if length else []
            text = text[length or 1 :]
        assert [mention.entity.id for mention in mentions] == expected
