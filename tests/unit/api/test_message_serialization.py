"""Messages in results are rendered for the front end that reads them."""

from dataclasses import dataclass

import pandas as pd

from semlbd.api.plain_words import render_plain_text
from semlbd.api.serialization import to_json_value
from semlbd.corpus.messages import Message, Operation, Parameter

MESSAGE = Message("Lower {limit}.", limit=Parameter("min_papers"))


@dataclass
class Result:
    notes: list[str]
    reasons: dict[str, str]
    frame: pd.DataFrame


def test_to_json_value_returns_plain_string_in_python_syntax():
    text = to_json_value(MESSAGE)
    assert text == "Lower `min_papers`."
    assert type(text) is str


def test_to_json_value_passes_formatter_to_nested_values():
    frame = pd.DataFrame({"note": pd.Series([MESSAGE], dtype=object)})
    result = Result([MESSAGE], {MESSAGE: MESSAGE}, frame)
    expected = "Lower MIN_PAPERS."
    assert to_json_value(result, lambda reference: reference.name.upper()) == {
        "notes": [expected],
        "reasons": {expected: expected},
        "frame": [{"note": expected}],
    }


def test_dossier_renders_references_as_labels():
    message = Message(
        "Set {flag}, or run {train}.",
        flag=Parameter("allow_leak", True),
        train=Operation("classifier.train", (Parameter("before", 2013),)),
    )
    assert render_plain_text(message) == "Set “Allow the leak”, or run “classifier train” with “Papers before: 2013”."
