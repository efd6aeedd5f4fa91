"""Write evaluations as one self-contained HTML file without scripts."""

import base64
import json
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..corpus.io.atomic_write import create_text_file
from ..corpus.messages import Operation, Parameter, Reference, render_text
from ..lbd.question import Question
from .plots import draw_cutoff_plot, draw_table_plot
from .results import Evaluation

_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"


def write_report(results: Sequence[Evaluation], path: Path) -> None:
    """Write `results`, which are evaluations of one question, with their tables and plots to the new file `path`."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["format_cell"] = _format_cell
    environment.filters["encode_base64"] = lambda content: base64.b64encode(content).decode()
    page = environment.get_template("report.html").render(
        question=Question.from_json(results[0].recipe["question"]).worded(),
        cutoff_plot=draw_cutoff_plot(results) if len(results) > 1 else None,
        sections=[_build_section(evaluation) for evaluation in results],
    )
    create_text_file(path, page)


def format_plain_reference(reference: Reference) -> str:
    """Return `reference` in plain words, for readers who use neither Python nor the command line.

    >>> format_plain_reference(Operation("classifier.train", (Parameter("before", 2013),)))
    'the step “classifier train” (before: 2013)'
    """
    if not isinstance(reference, Operation):
        return f"the option “{_describe_parameter(reference)}”"
    step = f"the step “{reference.name.replace('.', ' ').replace('_', ' ')}”"
    if reference.arguments:
        return f"{step} ({', '.join(map(_describe_parameter, reference.arguments))})"
    return step


def _describe_parameter(parameter: Parameter) -> str:
    name = parameter.name.rpartition(".")[2].replace("_", " ")
    if parameter.value is None or parameter.value is True:
        return name
    return f"{name}: {'off' if parameter.value is False else parameter.value}"


def _build_section(evaluation: Evaluation) -> dict[str, Any]:
    title, paper_counts = evaluation.format_headline()
    tables = [
        {
            "title": table.title,
            "plot": draw_table_plot(evaluation, table.part),
            "headers": list(table.rows.columns),
            "rows": list(table.rows.itertuples(index=False, name=None)),
        }
        for table in evaluation.build_tables()
    ]
    return {
        "verdict": evaluation.verdict,
        "cutoff": evaluation.cutoff,
        "title": title,
        "paper_counts": paper_counts,
        "notes": [render_text(note, format_plain_reference) for note in evaluation.notes],
        "tables": tables,
        "recipe": json.dumps(evaluation.recipe, indent=2, ensure_ascii=False),
    }


def _format_cell(value: Any) -> str:
    if isinstance(value, Integral):
        return f"{value:,}"
    return "" if pd.isna(value) else str(value)
