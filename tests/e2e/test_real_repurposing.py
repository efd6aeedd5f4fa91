"""`repurpose` on a subgraph of SemMedDB, whose type `phsu` also has substances that are no drugs."""

import re

import pytest


@pytest.mark.usefixtures("deferred_publication")
def test_malaria_candidates_are_drugs_that_are_not_known(run_cli, real_data_directory):
    assert run_cli("load", real_data_directory / "tables/malaria-semmeddb.csv.gz").code == 0
    candidates, _, controls = run_cli("repurpose", "Malaria").out.partition("Known treatments")
    assert re.search(r"\d\. sildenafil [^;]*treats Parasitemia, which resembles Malaria", candidates)
    assert not re.search(r"\d\. (DNA|Calcium|Steroids|Insulin|Oxygen|MicroRNAs|Chloroquine) ", candidates)
    assert "would rank" in controls
