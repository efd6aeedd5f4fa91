"""The kit for Neo4j Browser: a style sheet, and a guide with example queries. It is the same for every workspace."""

import shutil
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

lazy import jinja2

from ..corpus.identifiers import BACKGROUND_PREDICATES, SYMMETRIC_PREDICATES
from ..corpus.io.atomic_write import create_directory_atomically, write_atomically
from ..corpus.manifest import compute_digest
from ..corpus.semantic_types import COLOURS
from ..database import installer
from ..database.config import build_post_connect_command
from .inlining import inline_parameters
from .options import QueryOptions
from .renderer import TEMPLATE_DIRECTORY, render_query

# The template and the options of each query, by the name of its file in the kit.
_QUERIES: dict[str, tuple[str, QueryOptions]] = {
    "find": ("find", {}),
    "open": ("discover", {}),
    "closed": ("connect", {}),
    "important": ("discover", {"requires_important": True}),
    # The cut-off is a Cypher variable, so that a reader edits it on one line.
    "time-slice": ("discover", {"has_cutoff": True, "has_cutoff_variable": True}),
    "pattern": ("pattern", {}),
    "papers": ("papers", {}),
}


def render_kit_queries(*, has_user_data: bool = True) -> dict[str, str]:
    """Return the kit's queries by name. They have no parameters, and run without editing.

    Args:
        has_user_data: Whether the graph may hold data that semlbd did not write.
    """
    parameters = {"background": BACKGROUND_PREDICATES, "two_way": SYMMETRIC_PREDICATES}
    queries = {}
    for name, (template_name, query_options) in _QUERIES.items():
        options: QueryOptions = {**query_options, "has_user_data": has_user_data}
        queries[name] = inline_parameters(render_query(f"browser_kit/{template_name}", **options), parameters)
    return queries


def write_kit(output_directory: Path) -> None:
    """Create `output_directory` with the kit's files for an external server."""
    with create_directory_atomically(output_directory) as temporary_directory:
        command = build_post_connect_command("http://localhost:7474/browser")
        file_contents = {"README.txt": _render_document("README.txt", post_connect_command=command)}
        file_contents |= _render_pages(shared=True)
        file_contents |= {f"{name}.cypher": f"{query}\n" for name, query in render_kit_queries().items()}
        for name, text in file_contents.items():
            (temporary_directory / name).write_text(text, encoding="utf-8")
        write_browser_assets(temporary_directory / "web", has_user_data=True)


def write_browser_assets(web_directory: Path, *, has_user_data: bool = False) -> None:
    """Write the zip file from which Neo4j serves Browser: Browser's own files, and the kit's guide and style sheet.

    Nothing is written if the jars in SEMLBD_JARS do not include Browser.

    Args:
        web_directory: The server's directory `web`. It is created if it is missing.
        has_user_data: Whether the graph may hold data that semlbd did not write.
    """
    browser_jar = installer.get_browser_jar()
    if not browser_jar:
        return
    pages = _render_pages(shared=has_user_data)
    archive_path = installer.claim_runtime_directory() / f"browser-{compute_digest(browser_jar.name, pages)}.zip"
    if not archive_path.exists():
        _write_browser_archive(archive_path, browser_jar, pages)
    web_directory.mkdir(exist_ok=True)
    shutil.copyfile(archive_path, web_directory / "neo4j-browser.zip")


def _write_browser_archive(archive_path: Path, browser_jar: Path, pages: dict[str, str]) -> None:
    with (
        write_atomically(archive_path) as temporary_path,
        ZipFile(browser_jar) as source,
        ZipFile(temporary_path, "w", compresslevel=1) as archive,
    ):
        # Neo4j serves the directory in the first entry, and needs each directory's entry before those of its files.
        for name in sorted(name for name in source.namelist() if name.startswith("browser/")):
            archive.writestr(name, source.read(name), ZIP_DEFLATED)
        for name, text in pages.items():
            archive.writestr(f"browser/{name}", text)


def _render_pages(*, shared: bool) -> dict[str, str]:
    return {
        "semlbd.html": _render_document("semlbd.html", queries=render_kit_queries(has_user_data=shared)),
        "semlbd.grass": _render_document("semlbd.grass", colours=COLOURS),
    }


def _render_document(name: str, **variables: Any) -> str:
    """Render the kit's file `name`, which is not a query."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE_DIRECTORY / "browser_kit"),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"]),
    )
    return environment.get_template(f"{name}.j2").render(variables)
