"""References are rendered in the syntax of the command line."""

from datetime import date

import pytest

from semlbd.api import Operation, Parameter, format_command_reference


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (Parameter("min_papers"), "--min-papers"),
        (Parameter("min_papers", 1), "--min-papers 1"),
        (Parameter("top", 0), "--top 0"),
        (Parameter("ranker", "ltc"), "--ranker ltc"),
        (Parameter("include_generic", True), "--include-generic"),
        (Parameter("band", False), "--no-band"),
        (Parameter("via_types", ["CHEM", "GENE"]), "--via-types CHEM,GENE"),
        (Parameter("pattern", "my pattern.toml"), "--pattern 'my pattern.toml'"),
        (Parameter("columns", {"subject": "Drug", "object": "Gene"}), "--column subject=Drug --column object=Gene"),
        (Parameter("Workspace.path"), "-w"),
        (Parameter("evidence.paper"), "--in-paper"),
        (Parameter("reasons.paper"), "--paper"),
        (Parameter("first_direction"), "`first_direction`"),
        (Operation("status"), "`semlbd status`"),
        (Operation("stars"), "`semlbd star`"),
        (Operation("unhide", (Parameter("everything", True),)), "`semlbd unhide --all`"),
        (
            Operation("classifier.train", (Parameter("before", date(2013, 1, 1)),)),
            "`semlbd classifier train --before 2013-01-01`",
        ),
    ],
)
def test_reference_is_rendered_as_option_or_command(reference, expected):
    assert format_command_reference(reference) == expected
