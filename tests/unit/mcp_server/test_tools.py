"""The limits, the paging and the messages of the MCP server's tools, through the SDK's client in this process."""

import re

import anyio
import pytest
from mcp import Client

from semlbd.api import Question
from semlbd.mcp_server.server import create_server
from support.factories import write_rows
from support.mcp_corpus import DRUG_ROWS, build_row
from support.synthetic_topics import TOPIC, create_papers


@pytest.fixture
def call_tool(workspace):
    """A function that returns a tool's result, or the text of its error."""
    server = create_server(workspace.path)

    async def send_request(name, arguments):
        async with Client(server) as client:
            return await client.call_tool(name, arguments)

    def call(name, **arguments):
        result = anyio.run(send_request, name, arguments)
        assert len(result.content[0].text) <= 30_000
        return result.content[0].text if result.is_error else result.structured_content

    return call


def test_large_results_keep_pmids_and_say_what_was_cut(workspace, call_tool, tmp_path):
    sentence = f"{'Before. ' * 500}Gene causes, {'among others, ' * 100}Glimpox. {'After. ' * 500}"
    predicates = ["CAUSES", "AFFECTS", "PREDISPOSES", "DISRUPTS"]
    rows = [build_row(100 + index, 2001, "Gene", predicates[index % 4], "pox", sentence) for index in range(100)]
    rows += [build_row(300 + index, 2001, "Gene", "CAUSES", f"{index:02} {'long ' * 90}end") for index in range(30)]
    workspace.load(write_rows(tmp_path / "rows.csv", rows))

    evidence = call_tool("evidence", x="Gene", y="pox", top=20)
    assert [len(statement["papers"]) for statement in evidence["statements"]] == [20] * 4
    for statement in evidence["statements"]:
        quote = statement["papers"][0]["sentence"]
        assert len(quote) == 600
        assert re.search(r"Before\. Gene causes, among .*others, Glimpox\. After", quote)
        assert "sentence" not in statement["papers"][-1]
    notes = " ".join(evidence["truncated"])
    assert all(text in notes for text in ["`offset`", "[cut] marks", "papers is left out"])
    last_page = call_tool("evidence", x="Gene", y="pox", top=20, offset=20)
    statements = evidence["statements"] + last_page["statements"]
    assert len({paper["id"] for statement in statements for paper in statement["papers"]}) == 100

    first_page = call_tool("discover", start="pox", top=20)
    row_count = len(first_page["candidates"])
    assert 0 < row_count < 20
    assert "last items of `candidates`" in first_page["truncated"][-1]
    candidates = first_page["candidates"] + call_tool("discover", start="pox", top=2, offset=row_count)["candidates"]
    assert [row["id"] for row in candidates] == workspace.discover("pox", top=row_count + 2)["id"].tolist()
    assert all(len(row["reason"]["statements"]) == 2 for row in candidates)


def test_errors_and_warnings_name_tool_parameters(workspace, call_tool, tmp_path):
    assert "a command that only the user can run" in call_tool("search", text="pox")
    assert not workspace.path.exists()

    twin = build_row(8, 2008, "twin", "CAUSES", "fever") | {"subject_name": "Glimpox"}
    workspace.load(write_rows(tmp_path / "rows.csv", [row | {"importance": 0.9} for row in [*DRUG_ROWS, twin]]))
    workspace.score(from_files=True)
    assert "Use an id:\n  pox  Glimpox (6 papers)\n  twin  Glimpox (1 paper)" in call_tool("discover", start="Glimpox")
    assert "no parameter `before`" in call_tool("discover", start="pox", before=2005)
    assert "filters.pattern" in call_tool("discover", start="pox", filters={"pattern": "file.toml"})
    assert "for `filters.min_papers`" in call_tool("discover", start="pox", filters={"min_papers": 0})
    assert "set `paper`" in call_tool("evidence", x="pox")

    assert call_tool("evidence", paper=4)["statements"][0]["text"] == "Oldzol treats Glimpox"
    matches = call_tool("search", text="zol", top=1)
    assert (matches["truncated"], "warnings" in matches) == (["2 concepts match. Add a word to `text`."], False)

    empty = call_tool("discover", start="pox", filters={"min_papers": 9})
    assert empty["candidates"] == []
    assert "`filters.min_papers`" in empty["warnings"][0]

    filters = {"before": 2010, "important": True}
    assert "set `filters.allow_leak=true`" in call_tool("discover", start="pox", filters=filters)
    leaking = call_tool("discover", start="pox", filters=filters | {"allow_leak": True})
    assert leaking["warnings"][0].startswith("Leak allowed.")
    expected_ids = workspace.discover("pox", Question(**filters, allow_leak=True))["id"].tolist()
    assert [row["id"] for row in leaking["candidates"]] == expected_ids
    assert call_tool("backtest", start="pox", filters=filters | {"allow_leak": True})["warnings"][0].startswith("Leak")
    assert "Leak allowed" in str(call_tool("backtest", filters=filters | {"allow_leak": True})["warnings"])
    withheld = call_tool("evidence", x="pox", y="kinase", filters={"before": 2010})
    assert "is_main_finding" not in withheld["statements"][0]["papers"][0]
    assert call_tool("evidence", x="pox", y="kinase")["statements"][0]["papers"][0]["is_main_finding"]


def test_incomplete_fetch_is_reported_in_lists_and_cards(workspace, call_tool, ncbi_server):
    ncbi_server.add_documents(create_papers())
    workspace.fetch(TOPIC)
    assert "warnings" not in call_tool("discover", start=TOPIC)
    (warning,) = call_tool("discover", start="Thalassemia")["warnings"]
    assert warning.startswith("Novelty is not assured")
    assert "`semlbd fetch Thalassemia` (a command that only the user can run)" in warning
    card = call_tool("connect", start="Thalassemia", candidate=TOPIC)
    assert card["novelty"]["caveat"].startswith("Novelty is not assured")
