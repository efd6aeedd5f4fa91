"""Synthetic stand-ins for the licensed inputs of docs/paper.md, and for SemRep."""

import json
import re
from random import Random

from semlbd.api import write_sample
from support.factories import write_rows, write_text
from support.semrep_samples import format_argument

# The tagger finds the symbols, most of which are real, and the mock of SemRep gives them these CUIs.
_CUI_BY_SYMBOL = {f"CCDC{number}": f"C9000{number:03}" for number in range(20, 120)}


def write_paper_inputs(directory):
    """Write the SemMedDB, CORD-19 and vector files that docs/paper.md names. Each sentence has two gene symbols."""
    random = Random(0)
    write_sample(directory / "semmedVER43_R", 3000, semmeddb=True)

    parse_directory = directory / "2021-06-14/document_parses/pdf_json"
    parse_directory.mkdir(parents=True)
    papers = []
    for number in range(400):
        sentences = [" ".join(random.sample(list(_CUI_BY_SYMBOL), 2)) for _ in range(3)]
        body = [{"section": "Results", "text": sentence} for sentence in sentences]
        sha = f"sha{number}"
        (parse_directory / f"{sha}.json").write_text(json.dumps({"paper_id": sha, "body_text": body}))
        date = random.choice(["2020-06-01", "2021-02-01", "2021-05-01"])
        papers.append(
            {"cord_uid": f"u{number}", "sha": sha, "title": sentences[0], "abstract": "", "publish_time": date}
        )
    write_rows(directory / "2021-06-14/metadata.csv", papers)

    header = '"",' + ",".join(f'"V{index}"' for index in range(30))
    vector_lines = [f'"{cui}",' + ",".join(str(random.gauss()) for _ in range(30)) for cui in _CUI_BY_SYMBOL.values()]
    write_text(directory / "cui2vec_pretrained.csv", "\n".join([header, *vector_lines]))
    write_text(directory / "glove.6B.300d.txt", "treats 0.1 0.2\ncauses 0.3 0.1")
    write_text(directory / "external.csv", "subject,object\nNCBIGene:55246,NCBIGene:28952")


def run_mock_semrep(input_path, output_path):
    """Write one TREATS relation to `output_path` for each sentence in the MEDLINE file `input_path`."""
    lines = []
    for text_id, subject, object_ in re.findall(r"PMID- (.*)\nTI  - (\w+) (\w+)", input_path.read_text()):
        subject_fields = format_argument(_CUI_BY_SYMBOL[subject], subject, "phsu")
        object_fields = format_argument(_CUI_BY_SYMBOL[object_], object_, "dsyn")
        lines.append(f"SE|{text_id}||ti|1|relation|{subject_fields}|VERB|TREATS||3|4|{object_fields}")
    write_text(output_path, "\n".join(lines))
