"""The HTML report of an evaluation, in Chromium."""

from random import Random

from support.factories import write_rows
from support.random_data import generate_rows


def test_report_is_self_contained_and_escapes_markup(deferred_publication, run_cli, browser, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    rows = [row | {"predicate": markup} for row in generate_rows(Random(3), 90)]
    run_cli("load", write_rows(tmp_path / "rows.csv", rows))
    options = ["--predicates", markup, "--min-neighbours", "1", "--allow-leak", "--report", "report.html"]
    assert run_cli("evaluate", "--cutoff", "2010-06,2011", *options).code == 0
    requested_urls = []
    with browser.new_page() as page:
        page.on("request", lambda request: requested_urls.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        image_widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        text = page.inner_text("body")
    assert [url for url in requested_urls if not url.startswith("data:")] == [(tmp_path / "report.html").as_uri()]
    assert len(image_widths) >= 5
    assert all(image_widths)
    assert all(
        part in text for part in [markup, "Leak allowed", "random flags", "mean average precision", "have no date"]
    )
    assert "exists already" in run_cli("evaluate", "--cutoff", "2011", "--report", "report.html").err
