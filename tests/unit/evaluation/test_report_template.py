"""The report escapes text, and renders references in plain words."""

from datetime import date

import pandas as pd
from lxml import html

from semlbd.api import Evaluation, Message, Operation, Parameter, Question, write_report


def test_report_escapes_text_and_renders_references(tmp_path):
    gold_row = {"size": 4000, "hits": 1000, "precision": 0.5, "low": 0.4, "high": 0.6, "reach": 0.25}
    note = Message(
        "<script>: run {score}, or set {leak}.", score=Operation("score"), leak=Parameter("allow_leak", True)
    )
    evaluation = Evaluation(
        verdict="<b>The verdict.",
        cutoff=date(2013, 1, 1),
        until=None,
        hops=2,
        direction="natural",
        pairs=2000,
        gold=pd.DataFrame([gold_row | {"model_labelled": False, "chance": 0.01}], pd.Index(["all"], name="gold")),
        papers={"before": 1, "after": 1},
        notes=[note],
        fingerprint="",
        recipe={"question": Question(via_types="<script>").to_json()},
    )
    write_report([evaluation], tmp_path / "report.html")
    page = html.parse(tmp_path / "report.html")
    assert page.xpath("//script") == []
    assert page.xpath("string(//p)") == "<b>The verdict."
    assert page.xpath("//li/text()") == ["<script>: run the step “score”, or set the option “allow leak”."]
    assert page.xpath("//td/text()") == ["all", "4,000", "1,000", "50.000% (40.000-60.000)", "1.000%", "25.0%"]
