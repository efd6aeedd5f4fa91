"""The examples in the docstrings of the source packages."""

import doctest
import importlib

import pytest

from support.environment import PROJECT_ROOT


def find_modules_with_examples():
    """Return the import names of the source modules that contain a doctest prompt."""
    names = []
    for marker_file in PROJECT_ROOT.glob("*/py.typed"):
        for path in marker_file.parent.rglob("*.py"):
            if ">>> " in path.read_text(encoding="utf-8"):
                parts = path.relative_to(PROJECT_ROOT).with_suffix("").parts
                names.append(".".join(["semlbd", *parts]).removesuffix(".__init__"))
    return sorted(names)


@pytest.mark.parametrize("module_name", find_modules_with_examples())
def test_docstring_examples_pass(module_name):
    result = doctest.testmod(importlib.import_module(module_name))
    assert result.attempted > 0
    assert result.failed == 0
