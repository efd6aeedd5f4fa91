"""Render the messages of a fetch or a load for the start page, with the options that they recommend."""

import os
from pathlib import Path
from typing import Any

from ..api import Operation, Parameter, Progress, Reference, render_text
from .messages import format_page_reference

# The labels are those of the controls in page/tasks/import-forms.js.
_PARAMETER_LABELS = {
    "fetch.query": "“Topic”",
    "expand": "“Linking terms to follow”",
    "max_papers": "“Maximum papers”",
    "update": "“Search again for new papers”",
    "full_text": "“Use full texts”",
    "co_mentions": "“Link concepts that share a sentence”",
    "mesh": "“Link MeSH headings that share a paper”",
    "tag": "“Find concepts in plain text”",
    "date_order": "“Date order”",
    "encoding": "“Text encoding”",
    "input_format": "“File format”",
    "columns": "“Column names”",
    "years": "“Only these years”",
    "replace": "“Replace the loaded version”",
    "keep_both": "“Keep both versions”",
    "Workspace.path": "the workspace",
    "predicates": "fewer relations",
    "types": "fewer kinds of concept",
    "papers": "fewer papers",
}
_VALUE_LABELS = {
    ("date_order", "dmy"): "“Day first”",
    ("date_order", "mdy"): "“Month first”",
    ("encoding", "cp1252"): "“Windows (cp1252)”",
    ("encoding", "utf-16"): "“UTF-16”",
}
_OPERATION_LABELS = {
    "fetch_vocabularies": "“Download the vocabularies”",
    "fetch": "“Fetch papers”",
    "load": "“Load files”",
    "rejected": "“Download the rejected rows”",
}
_STAGE_LABELS = {
    "Merging mentions into statements": "Combining what the papers report",
    "Joining predications to their sentences": "Matching links to their sentences",
    "Writing the snapshot": "Preparing the collection for questions",
    "Waiting for the workspace's write lock": "Waiting for another change of the collection",
}


def describe_import_progress(progress: Progress) -> dict[str, Any]:
    """Return the `stage` of `progress` in the page's words, its `amount` as text, and its `fraction` if known."""
    fraction = progress.completed / progress.total if progress.total and progress.completed else None
    stage = _STAGE_LABELS.get(progress.stage, progress.stage)
    return {"stage": stage, "amount": progress.format_amount(), "fraction": fraction}


def describe_import_message(message: object, upload_directory: Path | None) -> dict[str, Any]:
    """Return the `text` of `message` in the page's words, and its `remedies`: the `name` and `value` of each option.

    Args:
        message: A Message, or any other object.
        upload_directory: The directory that is left out of paths, or None.
    """
    remedies = []

    def format_reference(reference: Reference) -> str:
        if isinstance(reference, Operation):
            if reference.name == "fetch_vocabularies":
                remedies.append({"name": reference.name, "value": True})
            return _OPERATION_LABELS.get(reference.name) or format_page_reference(reference)
        remedies.append({"name": reference.name, "value": reference.value})
        return _format_parameter(reference)

    text = render_text(message, format_reference)
    if upload_directory:
        text = text.replace(f"{upload_directory}{os.sep}", "")
    return {"text": text.encode(errors="replace").decode(), "remedies": remedies}


def _format_parameter(parameter: Parameter) -> str:
    label = _VALUE_LABELS.get((parameter.name, str(parameter.value))) or _PARAMETER_LABELS.get(parameter.name)
    return label or format_page_reference(parameter)
