"""Finding the names of concepts in sentences."""

import pytest

from semlbd.lbd import highlighting


@pytest.mark.parametrize(
    ("name", "sentence", "expected"),
    [
        ("Aorta, Thoracic", "In the thoracic aorta, and other aortae.", ["thoracic aorta"]),
        ("Alzheimers", "Alzheimer's disease (AD) is not an ad.", ["Alzheimer's", "AD"]),
        ("TLR4 protein, human|TLR4", "TLR4 binds TLR44.", ["TLR4"]),
        ("Oxidative Stress", "Stress of any disease.", ["Stress"]),
        ("C(+)[", "C is c.", ["C", "c"]),
        ("???", "Nothing.", []),
    ],
)
def test_split_sentence_marks_concept_names(name, sentence, expected):
    patterns = highlighting.compile_name_patterns(name, [sentence])
    segments = highlighting.split_sentence(sentence, {"subject": patterns})
    assert [text for text, role in segments if role] == expected
    assert "".join(text for text, _ in segments) == sentence
