"""Write the commands that repeat a dossier."""

import json
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ..corpus.messages import Parameter
from ..lbd.pattern import Pattern
from ..lbd.question import QUESTION_FIELDS, Question, to_string_list
from .command_syntax import format_command_reference


class StarRecipe(NamedTuple):
    """The arguments of the command that saves one star, and the content of each file that it reads, by name."""

    arguments: str
    files: dict[str, str]


def build_star_recipe(number: int, concept_ids: Sequence[str], question: Question) -> StarRecipe:
    """Return the recipe of the star of `concept_ids` under `question`. Its `number` is in the names of its files."""
    words = list(map(shlex.quote, concept_ids))
    files = {}
    for name, value in question.to_json().items():
        if value == QUESTION_FIELDS[name].default:
            continue
        if name == "targets":
            file_name = f"targets-{number}.txt"
            files[file_name] = "\n".join(to_string_list(value))
            value = file_name
        elif isinstance(question.pattern, Pattern) and name == "pattern":
            file_name = f"pattern-{number}.toml"
            # JSON's strings, lists and booleans are valid in TOML.
            files[file_name] = "\n".join(
                f"{key} = {json.dumps(item, ensure_ascii=False)}" for key, item in value.items() if item is not None
            )
            value = file_name
        words.append(format_command_reference(Parameter(name, value)))
    return StarRecipe(" ".join(words), files)
