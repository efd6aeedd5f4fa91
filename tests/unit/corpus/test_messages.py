"""Messages, errors and progress reports carry their values as fields."""

import copy
import logging
import pickle

import pytest

from semlbd.corpus.errors import InputError, InvalidParameterError
from semlbd.corpus.messages import Message, Operation, Parameter, join_messages
from semlbd.corpus.progress import Progress, get_progress, report_progress
from semlbd.corpus.stars import NoteConflictError
from semlbd.lbd.question import Question


def format_upper_case(reference):
    return reference.name.upper()


def test_nested_and_joined_messages_render_with_one_formatter():
    remedies = join_messages(" or ", [Message("set {name}", name=Parameter("top", 0)), Operation("status")])
    message = Message("Try {remedies}.", remedies=remedies)

    assert message == "Try set `top=0` or `workspace.status()`."
    assert message.render(format_upper_case) == "Try set TOP or STATUS."


def test_braces_in_field_values_stay_text():
    message = Message("No {name}: {cause}", name="{cause.__class__}", cause=Message("{0} is not a placeholder"))

    assert message.render(format_upper_case) == "No {cause.__class__}: {0} is not a placeholder"


def test_invalid_parameter_error_names_python_parameter():
    with pytest.raises(InvalidParameterError) as raised:
        Question(min_papers=0)

    assert (raised.value.parameter, raised.value.value) == ("min_papers", 0)
    assert str(raised.value) == "Invalid value 0 for `min_papers`. Expected an integer of at least 1."


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda error: pickle.loads(pickle.dumps(error))])
@pytest.mark.parametrize(
    "error",
    [
        InputError("{path}, line {line}: set {name}.", path="a.csv", line=3, name=Parameter("encoding")),
        InvalidParameterError("top", -1, "a count"),
        NoteConflictError("a {note}"),
    ],
)
def test_errors_survive_copying_between_processes(error, duplicate):
    copied = duplicate(error)

    assert (type(copied), str(copied), vars(copied)) == (type(error), str(error), vars(error))
    assert copied.message.render(format_upper_case) == error.message.render(format_upper_case)


@pytest.mark.parametrize(
    ("amounts", "expected"),
    [
        ((), "Reading"),
        ((1, 4), "Reading: 25%"),
        ((2000, None, "rows"), "Reading: 2,000 rows"),
        ((0, 0, "rows"), "Reading: 0 of 0 rows"),
    ],
)
def test_progress_record_has_fields_and_text(caplog, amounts, expected):
    caplog.set_level(logging.INFO, "semlbd")
    report_progress(logging.getLogger("semlbd"), "Reading", *amounts)

    assert get_progress(caplog.records[0]) == Progress("Reading", *amounts)
    assert caplog.messages == [expected]
