"""The command that downloads a topic."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ...api import Workspace
from ..formatters import print_status
from ..options import add_shared_options
from ..output import Output
lazy from ...api import Fetched

app = Typer()


@app.command("fetch")
@add_shared_options
def fetch_topic(
    workspace: Workspace,
    output: Output,
    words: Annotated[list[str], Argument(metavar="QUERY", help="A PubMed query, such as the name of a disease.")],
    expand: Annotated[
        int | None, Option(metavar="N", help="Add the papers of this many linking terms. By default 20.")
    ] = None,
    max_papers: Annotated[
        int | None, Option(metavar="N", help="Take only the most relevant papers. Known pairs may then look new.")
    ] = None,
    full_text: Annotated[
        bool, Option("--full-text", help="Take the annotations of full texts, where PubTator3 has them.")
    ] = False,
    co_mentions: Annotated[bool, Option("--co-mentions", help="Pair the entities that share a sentence.")] = False,
    update: Annotated[bool, Option("--update", help="Search again, and take what is new or changed.")] = False,
) -> None:
    """Download a topic's papers from PubMed and PubTator3, and those of its linking terms, and load them.

    Example: semlbd fetch "sickle cell anemia"
    """
    fetched = workspace.fetch(
        " ".join(words),
        expand=expand,
        max_papers=max_papers,
        full_text=full_text,
        co_mentions=co_mentions,
        update=update,
    )
    print_status(output, fetched)
    output.print_text(f"\n{_describe_coverage(fetched)}")
    output.print_text(_suggest_next_command(fetched, workspace.path))


def _describe_coverage(fetched: Fetched) -> str:
    topic = fetched.topic
    text = f"On {topic.searched}, PubMed had {topic.matches:,} papers for '{topic.query}'."
    if topic.listed < topic.matches:
        return f"{text} Only {topic.listed:,} were taken, so novelty is not assured. To take all, omit --max-papers."
    if not topic.complete:
        return f"{text} Some are missing, so novelty is not assured. To request them again, add --update."
    return f"{text} To add later ones, fetch it again with --update."


def _suggest_next_command(fetched: Fetched, workspace_path: Path) -> str:
    workspace_option = "" if workspace_path == Workspace().path else f" -w {shlex.quote(str(workspace_path))}"
    if not fetched.start:
        return f"The query is no concept in the graph. To find a start: semlbd search WORDS{workspace_option}"
    command = f"semlbd discover {shlex.join(fetched.start)}{workspace_option}"
    return f"Next: {command}\nFor drugs only: {command} --target-types phsu"
