"""Drive the explorer and Neo4j Browser through Playwright."""

import json
import signal
import subprocess
from contextlib import contextmanager

from support.environment import PROJECT_ROOT, SEMLBD_EXECUTABLE
from support.graph import get_address

_AXE_PATH = PROJECT_ROOT / "node_modules/axe-core/axe.min.js"


@contextmanager
def run_explorer(workspace, *arguments):
    """Run `semlbd explore` on `workspace` in a subprocess, and yield its URL. It must exit cleanly on SIGINT."""
    command = [SEMLBD_EXECUTABLE, "explore", *arguments, "--no-open", "--port", "0", "-w", workspace.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=120)[1], process.returncode) == ("", 0)


def wait_until_rendered(page):
    """Wait until `page` has no pending request and has drawn two frames."""
    page.wait_for_selector("body[data-ready=true]")
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def select_suggestion(page, label, text):
    """Type `text` into the combobox named `label`, and click the first suggestion."""
    page.get_by_role("combobox", name=label, exact=True).fill(text)
    page.get_by_role("listbox").get_by_role("option").first.click()
    wait_until_rendered(page)


def click_button(page, name):
    """Click the first button called `name`, and wait for the page."""
    page.get_by_role("button", name=name, exact=True).first.click()
    wait_until_rendered(page)


def download_export(page, name):
    """Click the entry `name` of the Export menu, and return the path of the downloaded file."""
    click_button(page, "Export")
    with page.expect_download() as download:
        page.locator("#exports").get_by_role("button", name=name).click()
    return download.value.path()


def export_picture(page):
    """Export the picture, and return the SVG that the page rasterizes, and the bytes of the PNG file."""
    page.evaluate("""() => {
        const decode = HTMLImageElement.prototype.decode;
        HTMLImageElement.prototype.decode = function () {
            window.exportedSvg = decodeURIComponent(this.src);
            return decode.call(this);
        };
    }""")
    png = download_export(page, "picture").read_bytes()
    return page.evaluate("window.exportedSvg"), png


def open_options(page):
    """Unfold the options, unless they are unfolded."""
    if page.locator("#options").is_hidden():
        click_button(page, "Options")


def get_node_names(page, role):
    """Return the distinct names of the picture's nodes with `role` (A, B, D or C), from top to bottom."""
    wait_until_rendered(page)
    return list(dict.fromkeys(page.locator(f".node[data-role={role}]").all_text_contents()))


def click_node(page, name):
    """Click the picture's first node called `name`."""
    wait_until_rendered(page)
    page.locator(".picture").get_by_role("button", name=name, exact=True).first.click()
    wait_until_rendered(page)


def click_link(page, source, target):
    """Click the picture's first link from the id `source` to the id `target`."""
    wait_until_rendered(page)
    page.locator(f".edge[data-source={json.dumps(source)}][data-target={json.dumps(target)}]").first.click()
    wait_until_rendered(page)


def assert_accessible(page):
    """Check that axe-core finds nothing serious in either colour scheme, and that nothing scrolls sideways."""
    wait_until_rendered(page)
    # The Content Security Policy forbids a script element, but does not apply to `evaluate`.
    page.evaluate(f"() => {{ if (!window.axe) {{ {_AXE_PATH.read_text()} }} }}")
    for color_scheme in ["dark", "light"]:
        page.emulate_media(color_scheme=color_scheme)
        violations = page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
        serious_violations = [
            (color_scheme, violation["id"], node["html"][:200], node["failureSummary"])
            for violation in violations
            for node in violation["nodes"]
            if violation["impact"] in ("serious", "critical")
        ]
        assert not serious_violations, serious_violations
    overflowing_tags = page.evaluate("""() => [...document.querySelectorAll("html, main > *")]
        .filter((element) => element.scrollWidth > element.clientWidth + 1)
        .map((element) => element.id || element.tagName)""")
    assert not overflowing_tags, overflowing_tags


def log_in(page, url, status):
    """Open Neo4j Browser at `url`, and log in to the managed server that `status` describes."""
    page.goto(url)
    page.get_by_test_id("username").fill(status.username)
    page.get_by_test_id("password").fill(get_address(status).password)
    page.get_by_test_id("connect").click()
    page.get_by_role("heading", name="semlbd: find a concept").wait_for()
