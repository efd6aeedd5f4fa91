"""Convert results to built-in types that the `json` module can write."""

from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any

lazy import pandas as pd

from ..corpus.messages import Message, ReferenceFormatter, format_python_reference


def to_json_value(value: Any, format_reference: ReferenceFormatter = format_python_reference) -> Any:
    """Convert `value` recursively.

    Args:
        value: A result, or a part of one. A dataclass becomes a dict, and a date an ISO string. A frame becomes a list
            of rows or, if its index has a name, a dict of rows by index value.
        format_reference: Writes the parameters and operations in each Message, which becomes a plain `str`.

    Returns:
        The value, made of dicts, lists, strings, numbers and None. An object of any other type is returned unchanged.
    """
    if isinstance(value, Message):
        return value.render(format_reference)
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        return {
            field.name: to_json_value(getattr(value, field.name), format_reference)
            for field in fields(value)
            if field.repr and not (field.metadata.get("omit_if_none") and getattr(value, field.name) is None)
        }
    if isinstance(value, dict):
        return {
            _render_key(key, format_reference): to_json_value(item, format_reference) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [to_json_value(item, format_reference) for item in value]
    if hasattr(value, "columns"):  # An isinstance test would import pandas.
        return _convert_frame(value, format_reference)
    return value.isoformat() if hasattr(value, "isoformat") else value


def to_records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """Return a dict for each row of `frame`, with None for missing values."""
    cells = frame.to_numpy(object, copy=True)
    cells[frame.isna().to_numpy()] = None
    column_names = list(frame.columns)
    return [dict(zip(column_names, row, strict=True)) for row in cells.tolist()]


def _convert_frame(frame: pd.DataFrame, format_reference: ReferenceFormatter) -> Any:
    convert_cell = partial(to_json_value, format_reference=format_reference)
    converted_columns = {str(name): frame[name].map(convert_cell) for name in frame if frame[name].dtype == object}
    rows = to_records(frame.assign(**converted_columns))
    if not frame.index.name:
        return rows
    return {_render_key(key, format_reference): row for key, row in zip(frame.index, rows, strict=True)}


def _render_key(key: Any, format_reference: ReferenceFormatter) -> Any:
    return key.render(format_reference) if isinstance(key, Message) else key
