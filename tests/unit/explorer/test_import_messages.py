"""The messages of a fetch or a load name the controls that the start page has."""

import re

from semlbd.api import Message, Parameter
from semlbd.explorer import import_messages
from support.environment import PROJECT_ROOT


def test_every_quoted_label_is_in_the_page():
    labels = re.findall("“(.+?)”", (PROJECT_ROOT / "explorer" / "import_messages.py").read_text(encoding="utf-8"))
    scripts = "".join(path.read_text(encoding="utf-8") for path in PROJECT_ROOT.glob("explorer/page/tasks/import-*.js"))
    assert labels
    assert [label for label in labels if f'"{label}' not in scripts] == []


def test_message_has_page_words_and_remedies(tmp_path):
    message = Message("{path}: set {order}.", path=tmp_path / "a.csv", order=Parameter("date_order", "dmy"))
    assert import_messages.describe_import_message(message, tmp_path) == {
        "text": "a.csv: set “Day first”.",
        "remedies": [{"name": "date_order", "value": "dmy"}],
    }
