"""The manual names every command and option, its links resolve, and its tutorial is true."""

import re

import pytest

from support.documentation import COMMANDS, EXAMPLE_PAGES, PAGES, REFERENCE_SCRIPT, TUTORIAL, parse_examples, run_page
from support.environment import PROJECT_ROOT

MANUAL = "\n".join(text for page, text in PAGES.items() if page not in REFERENCE_SCRIPT["PAGES"])


def test_manual_mentions_every_command_and_option():
    for name, command in COMMANDS.items():
        assert command.help
        assert name in MANUAL or name == "semlbd demo"
        for option in command.params:
            assert option.param_type_name == "argument" or any(flag in MANUAL for flag in option.opts), option.opts


def test_reference_pages_match_generated_text():
    for page, render_page in REFERENCE_SCRIPT["PAGES"].items():
        assert PAGES[page] == render_page(), "Run python scripts/reference.py"


def test_relative_links_and_anchors_resolve():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\(([\w/.-]*)(?:#([\w-]+))?\)", text):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), f"{page.name}: {name}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
                assert anchor in [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles], page.name


def test_troubleshooting_lists_every_environment_variable():
    sources = [path for marker in PROJECT_ROOT.glob("*/py.typed") for path in marker.parent.rglob("*.py")]
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    names = set(re.findall(r'"((?:SEMLBD|NEO4J|NCBI)_[A-Z_]+)"', code)) - {"NEO4J_HOME"}
    assert len(names) > 10
    assert [name for name in names if f"`{name}`" not in PAGES[PROJECT_ROOT / "docs/troubleshooting.md"]] == []


def test_every_example_is_run_or_has_a_reason_not_to():
    """tests/release/test_documented_examples.py runs them."""
    for page in EXAMPLE_PAGES:
        parse_examples(PAGES[page])
    for markdown in ["```py\nx\n```", "```sh\ncurl x\n```", "```sh x\nsemlbd status\n```", "    semlbd status"]:
        with pytest.raises(AssertionError):
            parse_examples(markdown)


@pytest.mark.usefixtures("deferred_publication")
def test_tutorial_prints_documented_output(run_cli, ncbi_server, real_data_directory, tmp_path):
    ncbi_server.add_real_data(real_data_directory)
    run_page(PAGES[TUTORIAL], run_cli)
    assert "Read the paper that names both" in (tmp_path / "sickle-cell.html").read_text(encoding="utf-8")


def test_help_shows_no_python_types(run_cli):
    for name in ["semlbd", *COMMANDS]:
        help_text = run_cli(*name.split()[1:], "--help").out
        assert "Usage:" in help_text
        assert not re.search(r"<[a-zA-Z]\S*>|[{}]|\b(bool|str|int|float)\b", help_text), name
