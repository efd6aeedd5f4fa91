"""The query templates and their renderer, without Neo4j."""

import re
import subprocess
import sys
from functools import cache

import pytest
from jinja2 import UndefinedError, meta, nodes

from semlbd.cypher.browser_kit import render_kit_queries
from semlbd.cypher.options import DEFAULT_OPTIONS, CypherRanker
from semlbd.cypher.renderer import TEMPLATE_DIRECTORY, get_environment, render_query
from semlbd.lbd.rankers.registry import RANKERS

MACRO_FILE = "macros.cypher.j2"
MACRO_FILES = [MACRO_FILE, "pattern_macros.cypher.j2"]
TEMPLATE_NAMES = get_environment().list_templates(filter_func=lambda name: name.endswith(".cypher.j2"))
MACRO_VARIABLE = re.compile(r"(?<!\w)_([a-z]+)_\w+")


def read_template(name):
    return (TEMPLATE_DIRECTORY / name).read_text(encoding="utf-8")


def find_undefined_names(source):
    """Return the variables, rankers and imported macros that `source` uses in any branch, and that do not exist."""
    tree = get_environment().parse(source)
    imported_names = {name for node in tree.find_all(nodes.FromImport) for name in node.names}
    # Jinja reports a macro as undeclared if an earlier macro calls it, or if it is imported in a branch.
    defined_names = {"Ranker", *DEFAULT_OPTIONS, *(macro.name for macro in tree.find_all(nodes.Macro))}
    undefined_names = meta.find_undeclared_variables(tree) - defined_names - imported_names
    ranker_names = {node.attr for node in tree.find_all(nodes.Getattr) if node.node.name != "loop"}
    undefined_names |= ranker_names - CypherRanker.__members__.keys()
    return undefined_names | (imported_names - read_macro_arities().keys())


@cache
def read_macro_arities():
    tree = get_environment().parse("".join(map(read_template, MACRO_FILES)))
    return {macro.name: len(macro.args) for macro in tree.find_all(nodes.Macro)}


@pytest.mark.parametrize("name", TEMPLATE_NAMES)
def test_template_uses_only_defined_names(name):
    assert find_undefined_names(read_template(name)) == set()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{% if has_user_data %}{% if has_cutof %}{% endif %}{% endif %}", "has_cutof"),
        ("{% macro check(r) %}{% if has_cutof %}{% endif %}{% endmacro %}", "has_cutof"),
        ("{% if has_user_data and ranker == Ranker.FISCHER %}{% endif %}", "FISCHER"),
        ('{% from "macros.cypher.j2" import is_tripel with context %}', "is_tripel"),
        ('{% if has_user_data %}{{ is_triple("r") }}{% endif %}', "is_triple"),
    ],
)
def test_static_check_finds_undefined_name_in_skipped_branch(source, expected):
    assert find_undefined_names(source) == {expected}


@pytest.mark.parametrize("name", TEMPLATE_NAMES)
def test_macro_calls_pass_every_argument(name):
    arities = read_macro_arities()
    for call in get_environment().parse(read_template(name)).find_all(nodes.Call):
        if call.node.name not in get_environment().globals:
            assert len(call.args) + len(call.kwargs) == arities[call.node.name], call


def test_every_option_is_used_by_a_template():
    trees = [get_environment().parse(read_template(name)) for name in TEMPLATE_NAMES]
    assert DEFAULT_OPTIONS.keys() <= set().union(*map(meta.find_undeclared_variables, trees))


def test_plain_queries_have_no_template_syntax():
    for path in TEMPLATE_DIRECTORY.glob("*/*.cypher"):
        assert not re.search(r"\{[{%#]", path.read_text(encoding="utf-8")), path


@pytest.mark.parametrize("condition", ["has_cutof", "not has_cutof", "ranker == Ranker.FISCHER"])
@pytest.mark.parametrize("ranker", [None, CypherRanker.FISHER])
def test_misspelt_condition_raises(condition, ranker):
    template = get_environment().from_string(f"{{% if {condition} %}}AND r.date < $before{{% endif %}}")
    with pytest.raises(UndefinedError):
        template.render(DEFAULT_OPTIONS, ranker=ranker, Ranker=CypherRanker)


@pytest.mark.parametrize("name", ["discovery/connect", "publish/constraint"])
def test_unknown_option_raises(name):
    with pytest.raises(TypeError, match="has_cutof"):
        render_query(name, has_cutof=True)


def test_unknown_ranker_raises():
    with pytest.raises(ValueError, match="fischer"):
        render_query("discovery/discover", ranker="fischer")


def test_every_untrained_ranker_has_a_cypher_formula():
    assert set(CypherRanker) == {name for name, spec in RANKERS.items() if not spec.is_trained}


def test_each_variable_prefix_belongs_to_one_macro():
    macro_sources = [source for name in MACRO_FILES for source in read_template(name).split("{% macro ")[1:]]
    prefixes = [prefix for source in macro_sources for prefix in set(MACRO_VARIABLE.findall(source))]
    assert len(prefixes) == len(set(prefixes))
    for name in set(TEMPLATE_NAMES) - set(MACRO_FILES):
        assert not MACRO_VARIABLE.search(read_template(name)), name


@pytest.mark.parametrize("argument", ["other", "edge", "neighbour", "link"])
def test_macro_does_not_capture_its_argument(argument):
    macros = get_environment().get_template(MACRO_FILE).make_module(DEFAULT_OPTIONS)
    expression = macros.compute_degree(argument)
    assert expression.startswith(f"(COUNT {{ MATCH ({argument})-[_degree_link:")
    assert f"_degree_neighbour <> {argument} " in expression


def test_rendered_query_is_cached():
    assert render_query("discovery/connect", has_cutoff=True) is render_query("discovery/connect", has_cutoff=True)


def test_plain_query_does_not_import_jinja():
    script = (
        "import sys; from semlbd.cypher.renderer import render_query; "
        "render_query('export/graph_state'); assert 'jinja2' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("has_user_data", [False, True])
def test_kit_queries_have_no_parameters_or_constant_conditions(has_user_data):
    for name, query in render_kit_queries(has_user_data=has_user_data).items():
        assert "$" not in query, name
        assert "(true)" not in query, name
