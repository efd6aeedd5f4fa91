"""Every semlbd type that docs/reference-python.md names is importable from `semlbd.api`."""

import ast
import builtins
import re
from pathlib import Path

from semlbd import api

PAGE = (Path(__file__).resolve().parents[3] / "docs" / "reference-python.md").read_text(encoding="utf-8")
CODE_BLOCKS = [ast.parse(code) for code in re.findall(r"```py\n(.*?)\n```", PAGE, re.DOTALL)]
NODES = [node for block in CODE_BLOCKS for node in ast.walk(block)]

THIRD_PARTY_NAMES = {"np", "pd"}
STANDARD_LIBRARY_NAMES = {
    *dir(builtins),
    *("Any", "Callable", "Iterable", "Literal", "Mapping", "NamedTuple", "Path", "Self", "Sequence", "TextIO"),
    *("TypedDict", "date", "field"),
}


def find_missing_exports(names):
    return set(names) - set(api.__all__) - THIRD_PARTY_NAMES - STANDARD_LIBRARY_NAMES


def test_every_top_level_definition_is_exported():
    definitions = [node for block in CODE_BLOCKS for node in block.body]
    names = [node.targets[0].id if isinstance(node, ast.Assign) else node.name for node in definitions]
    assert {"Workspace", "Direction", "write_csv"} <= set(names)
    assert not find_missing_exports(names)


def test_every_name_in_a_signature_field_or_base_class_is_exported():
    names = {node.id for node in NODES if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    assert {"Question", "When", "LeakMarked"} <= names
    assert not find_missing_exports(names)


def test_every_export_can_be_imported():
    for name in api.__all__:
        assert getattr(api, name) is not None


def test_front_end_helpers_are_not_listed():
    helper_names = {"declare_field", "FieldInfo", "to_json_value", "get_progress", "to_json", "build_tables"}
    listed_names = {node.name for node in NODES if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    listed_names |= {node.id for node in NODES if isinstance(node, ast.Name)}
    assert not helper_names & listed_names
