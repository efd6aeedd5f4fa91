"""Fuzz semlbd's parsers. Each must accept its input or raise SemlbdError, within the time and memory limits.

    PYTHONPATH=tests python -m support.fuzzing ROUNDS SEED

All valid inputs are synthetic. Each distinct failure is printed with its input, and the exit status is their count.
"""

import csv
import gzip
import io
import json
import logging
import re
import resource
import signal
import sys
import tarfile
import tempfile
import traceback
import zipfile
from functools import partial
from pathlib import Path
from random import Random

import pandas as pd

from semlbd.api import Pattern, Question, SemlbdError, Workspace, read_names, write_semrep_input
from semlbd.classifier.embeddings import read_embeddings
from semlbd.corpus import predicate_classes
from semlbd.corpus.dates import parse_issue_date
from semlbd.corpus.io.input_file import InputFile
from semlbd.corpus.manifest import Source
from semlbd.corpus.workspace_directory import WorkspaceDirectory
from semlbd.lbd import highlighting
from semlbd.loader.fetch import responses
from semlbd.loader.fetch.failures import PermanentError, TransientError
from semlbd.loader.readers import registry
from semlbd.loader.readers.tagged_input import TaggedInput
from semlbd.loader.source_writer import store_source
from semlbd.loader.tagging.lexicon_store import prepare_lexicon
from support.bioc import build_json_document, format_xml_collection
from support.corpus import Corpus
from support.factories import unpack_stored_workspace
from support.papers import JATS, PLAIN_TEXT, VOCABULARY, format_parse
from support.semrep_samples import FIELDED_OUTPUT
from support.workbooks import write_workbook

TIMEOUT_SECONDS = 30
MEMORY_LIMIT_BYTES = 4 * 2**30
SPECIAL_TOKENS = [
    *(bytes([byte]) for byte in b"\"'\\|,\t\n\r\0()<>&[{;* "),
    *(b"\xff", b"\xef\xbb\xbf", b"\xed\xa0\x80", "\u0663\u00b2\u0130\u2028".encode(), b"\\ud800"),
    *(b"\\N", b"NULL", b"null"),
    *(b"-1", b"0", b"9" * 30, b"9" * 5000, b"1e999", b"nan", b"[]", b"{}", b"true", b"__"),
]

TABLE = 'paper,date,subject,subject_type,predicate,object,importance,sentence\n1,2001 Jan 5,a,phsu,TREATS,b,0.5,"A, ""b""."\n'
PREDICATE_CLASSES = '[TREATS]\nmembers = ["cures", "reliev*", "[a-c]?x"]\n[lowers]\nsign = -1\nmembers = ["TREATS"]\n'
LONG_PATTERN = 'first = ["causal"]\nsecond = ["causal"]\nthird = ["causal"]\nthird_direction = "either"\nsign = -1\n'
SEARCH_RESPONSE = """{"esearchresult": {"count": "2", "idlist": ["7", "8"], "querytranslation": "pox[All Fields]",
"errorlist": {"phrasesnotfound": ["zorbex"]}, "warninglist": {"quotedphrasesnotfound": []}}}"""
ANNOTATION_RESPONSE = '{"PubTator3": [{"id": "7", "pmid": 7, "passages": [{"infons": {"article-id_pmid": "7"}}]}]}'
CITATION = """<PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal><PubDate><Year>2001</Year><Month>Jan</Month>
</PubDate></Journal><ArticleTitle>On <i>pox</i></ArticleTitle></Article><MeshHeadingList><MeshHeading>
<DescriptorName UI="D1">Pox</DescriptorName></MeshHeading><MeshHeading><DescriptorName UI="D2">Zorbex</DescriptorName>
</MeshHeading></MeshHeadingList></MedlineCitation></PubmedArticle>"""
PREDICATION = '"1","2","3","TREATS","C9000001|7","Zorbex|Z","phsu","1","C9000002","Pox","dsyn","1",\\N,\\N,\\N\n'
METADATA = "cord_uid,sha,pmcid,title,abstract,publish_time\nab12cd34,f00,PMC1,On pox,It itches.,2020-12-31\n"
TEXT_SAMPLES = {
    "table": TABLE * 2,
    "tsv": "subject\tpredicate\tobject\tdate\na\tP\tb\t01/02/2003\nc\tP\td\t25/02/2003\n",
    "headerless": "a\tinhibits\tb\nb\tcauses\tc\n",
    "kgx": "subject\tpredicate\tobject\tnegated\tpublications\nX:1\tbiolink:causes\tX:2\tTrue\tPMID:1|PMID:2\n",
    "kgx json": '{"subject": "X:1", "predicate": "biolink:causes", "object": "X:2", "publications": ["PMID:1"]}\n',
    "kgx nodes": "id\tcategory\tname\tsynonym\nX:1\tbiolink:Drug\tZorbex\tZX|Zorb\n",
    "dates": "paper,date,title\n1,2001-2002,On pox\n",
    "fielded": FIELDED_OUTPUT.replace("\n    ", "\n").replace("SE|5||ti", "SE|p__3__results||ti"),
    "plain": "5.ti.1 Zorbex treats pox.\n5.ti.1|relation|C01|Zorbex|phsu|phsu|1,2|A,B|TREATS|C02|Pox|dsyn|dsyn||\n",
    "semrep xml": """<SemRepAnnotation><Document id="D5"><Utterance section="ti" number="1" text="Zorbex treats pox.">
        <Entity id="E1" cui="C01" name="Zorbex" text="Zorbex"/><Entity id="E2" entrezID="9,1" entrezName="Z" text="pox"/>
        <Predication negated="true"><Subject entityID="E1" relSemType="phsu"/><Predicate type="TREATS" indicatorType="VERB"/>
        <Object entityID="E2" relSemType="dsyn"/></Predication></Utterance></Document></SemRepAnnotation>""",
    "pubmed": f"<PubmedArticleSet>\n{CITATION}<DeleteCitation><PMID>8</PMID></DeleteCitation></PubmedArticleSet>",
    "medline": "PMID- 7\nDP  - 2001 Jan-Feb\nTI  - On\n      pox\nMH  - *Pox/therapy\nMH  - Zorbex\n",
    "pubtator": "7|t|Zorbex treats pox.\n7|a|AIM: See. It does.\n7\t0\t6\tZorbex\tChemicalEntity\tD1\n"
    "7\t14\t17\tpox\tDiseaseOrPhenotypicFeature\tD2,D3\n7\tAssociation\tD1\tD2\tNovel\n",
    "bioc json": json.dumps({"PubTator3": [build_json_document()]}, indent=1),
    "bioc xml": format_xml_collection([build_json_document()]),
    "pubtator3": "7\ttreat\tChemical|MESH:D1\tDisease|MESH:D2\n",
    "pubtator3 names": "7\tChemical\tMESH:D1\tZorbex|zx\tPubTator3\n",
    "semmeddb": PREDICATION * 2,
    "sentences": '"2","3","ab","1","0","Zorbex \\"treats\\" pox.","20","AIM","OBJECTIVE"\n',
    "citations": '"3","0000-0000","2001 Jan 5","2001-1-5","2001"\n',
    "resaved": "PMID,PREDICATE,SUBJECT_CUI,SUBJECT_NAME,OBJECT_CUI,OBJECT_NAME\n3,TREATS,C9000001,Zorbex,C9000002,Pox\n",
    "dump": "CREATE TABLE `CITATIONS` (\n `PMID` text,\n `ISSN` text,\n `DP` text,\n `EDAT` text,\n `PYEAR` int\n);\n"
    "INSERT INTO `CITATIONS` VALUES ('3','it\\'s','2001 Jan',NULL,2001),('4','','2002','',2002);\n",
    "mrconso": "C9000001|ENG|P|L1|PF|S1|Y|A1||M1|D1|MSH|MH|D1|Zorbex|0|N||\n",
    "mrsty": "C9000001|T121|A1|Drug|AT1||\n",
    "mrhier": "C9000001|A1|1|A2|MSH||A3.A2|D1||\n",
    "mesh": """<DescriptorRecordSet><DescriptorRecord DescriptorClass="1"><DescriptorUI>D1</DescriptorUI><DescriptorName>
        <String>Pox</String></DescriptorName><TreeNumberList><TreeNumber>C01.1</TreeNumber></TreeNumberList><ConceptList><Concept>
        <TermList><Term><String>Itch</String></Term></TermList></Concept></ConceptList></DescriptorRecord></DescriptorRecordSet>""",
    "gene_info": "#tax_id\tGeneID\tSymbol\tSynonyms\tdescription\n9606\t1\tZZ1\tZ|ZX\tzorbex receptor\n",
    "vocabulary": 'id,name,synonyms,type,parents\nMESH:D000001,Pox,"Itch|Pox, Lesser",dsyn,2.0\n2,Rash,NA,sosy,\n',
    "headings": "THE AIM|OBJECTIVE|N|20100629\n",
    "cord19": METADATA,
}
# By name: a sample, and its format if that cannot be told from the content.
TAGGED_SAMPLES = {
    "jats": (JATS, None),
    "plain text": (f"{PLAIN_TEXT}Results\nZorbex (ZX) is ZXs.", "text"),
    "cord19 parse": (format_parse("f00", "Pox harms the liver.", "Zorbex cures pox."), None),
    "tagged cord19": (METADATA, None),
    "tagged pubmed": (TEXT_SAMPLES["pubmed"], None),
    "tagged pubtator": (TEXT_SAMPLES["pubtator"], None),
}


def build_binary_samples():
    """Return TABLE as a zip, tar, gzip, Parquet and .xlsx file, by name."""
    zip_buffer = io.BytesIO()
    tar_buffer = io.BytesIO()
    with zipfile.ZipFile(zip_buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("in/t.csv"), TABLE, zipfile.ZIP_DEFLATED)
    with tarfile.open(fileobj=tar_buffer, mode="w") as archive:
        entry = tarfile.TarInfo("in/t.csv")
        entry.size = len(TABLE)
        archive.addfile(entry, io.BytesIO(TABLE.encode()))
    parquet = pd.read_csv(io.StringIO(TABLE)).to_parquet()
    return {
        "zip": zip_buffer.getvalue(),
        "tar": tar_buffer.getvalue()[:1100],
        "gzip": gzip.compress(TABLE.encode(), mtime=0),
        "parquet": parquet,
        "workbook": write_workbook(io.BytesIO(), {"Sheet": list(csv.reader(io.StringIO(TABLE)))}).getvalue(),
    }


def mutate_bytes(random, data):
    """Return `data` with a few tokens replaced, and sometimes with repeated lines or truncated."""
    for _ in range(random.choice([1, 1, 2, 4])):
        token = random.choice([*re.finditer(rb"\w+|\W|$", data)])
        start = token.start()
        stop = random.choice([token.start(), token.end(), token.end(), token.end() + 9])
        replacement = random.choice([b"", random.randbytes(1), token[0] * 2, *random.sample(SPECIAL_TOKENS, 5)])
        repeat_count = random.choice([1] * 9 + [50_000 // (len(replacement) + 1)])
        data = data[:start] + replacement * repeat_count + data[stop:]
    if random.random() < 0.1:
        lines = data.splitlines(keepends=True) or [b""]
        data = b"".join(
            line * random.choice([1, 20_000_000 // (1000 + len(line))] if len(line) < 500 else [1]) for line in lines
        )
    return data[: random.randrange(len(data) + 1)] if random.random() < 0.05 else data


def build_targets(scratch_directory):
    """Return, by name, a valid input and the function that reads it from a path. They write to `scratch_directory`."""
    directory = WorkspaceDirectory(scratch_directory)
    workspace = Workspace(unpack_stored_workspace(1, scratch_directory / "stored"))
    (a,), c = workspace.stars().loc[0, ["starts", "id"]]
    release_directory = scratch_directory / "release"
    release_directory.mkdir()
    (release_directory / "metadata.csv").write_text(METADATA)

    def load_file(path):
        file = InputFile(path, mesh=True, co_mentions=True)
        store_source(directory, file, registry.require_format(file), None, Source("id", "", "", ""))

    (scratch_directory / "terms.csv").write_text(VOCABULARY)
    vocabulary_directory = Corpus(scratch_directory / "vocabulary").load(scratch_directory / "terms.csv").directory
    lexicon_path = prepare_lexicon(vocabulary_directory, vocabulary_directory.read_manifest().sources)

    def tag_file(format_name, path):
        file = TaggedInput(path, lexicon=lexicon_path)
        store_source(directory, file, registry.require_format(file, format_name), None, Source("id", "", "", ""))

    def read_full_text(path):
        (release_directory / "PMC1.json").write_bytes(path.read_bytes())
        (scratch_directory / "out").unlink(missing_ok=True)
        write_semrep_input(release_directory, scratch_directory / "out")

    def create_workspace_file_target(name, operation):
        original = (workspace.path / name).read_bytes()

        def read_as_workspace_file(path):
            try:
                (workspace.path / name).write_bytes(path.read_bytes())
                operation()
            finally:
                (workspace.path / name).write_bytes(original)

        return original, read_as_workspace_file

    def create_text_target(operation):
        return lambda path: operation(path.read_bytes().decode(errors="replace"))

    def parse_date(spelling):
        try:
            parse_issue_date(spelling)
        except ValueError:
            Question(before=spelling)

    def highlight_name(name):
        highlighting.split_sentence(name, {"subject": highlighting.compile_name_patterns(name, [name])})

    def create_response_target(parse_response):
        def read_response(path):
            try:
                parse_response(200, path.read_bytes())
            except (PermanentError, TransientError) as error:
                raise SemlbdError("The transport reports this response.") from error

        return read_response

    (workspace.path / predicate_classes.USER_FILE_NAME).write_text(PREDICATE_CLASSES)
    pattern = 'first = ["causal"]\nsecond = ["TREATS"]\na_types = ["phsu"]\nordered = true\ndescription = "Made up."\n'
    load_targets = {name: (sample, load_file) for name, sample in (TEXT_SAMPLES | build_binary_samples()).items()}
    load_targets |= {name: (sample, partial(tag_file, form)) for name, (sample, form) in TAGGED_SAMPLES.items()}
    return load_targets | {
        "vectors": ('"","V1","V2"\n"a",0.1,-2e-1\n"b",1,2\n', lambda path: read_embeddings(path, {"a"})),
        "word2vec": ("2 2\na 0.1 0.2\nb 1 2\n", lambda path: read_embeddings(path, {"a"})),
        "pattern": (pattern, lambda path: workspace.discover(a, Question(pattern=Pattern.named(path))).attrs),
        "long pattern": (LONG_PATTERN, lambda path: workspace.discover(a, Question(pattern=Pattern.named(path))).attrs),
        "predicate classes": create_workspace_file_target(
            predicate_classes.USER_FILE_NAME, lambda: workspace.discover(a, Question(predicates=["TREATS"]))
        ),
        "pasted names": (
            f'{a}; "Synthetic drug 1", 2,4-D\nSynthetic drug 2\n',
            create_text_target(lambda text: workspace.tasks.match_names(text, Question())),
        ),
        "pasted table": (
            f"name\tdose\n{a}\t1.5\nSynthetic drug 2\t20%\n",
            create_text_target(lambda text: workspace.tasks.match_names(text, Question())),
        ),
        "esearch": (SEARCH_RESPONSE, create_response_target(responses.parse_search_page)),
        "efetch": (TEXT_SAMPLES["pubmed"], create_response_target(responses.parse_records)),
        "annotations": (ANNOTATION_RESPONSE, create_response_target(responses.parse_annotations)),
        "names": (f"{a}\nSynthetic drug 1\n", lambda path: workspace.discover(read_names(path), each=True)),
        "external": (
            f"a,c,date,predicate\n{a},{c},2020,TREATS\n",
            lambda path: workspace.evaluate(2015, external=path),
        ),
        "rerun": (json.dumps({"recipe": workspace.evaluate(2015, horizon=2).recipe}), workspace.rerun),
        "full text": ('{"body_text": [{"section": "A ::: B", "text": "It itches."}]}', read_full_text),
        "date": ("2011 May 10-Jul 3", create_text_target(parse_date)),
        "search": ("synthetic, drug 1", create_text_target(workspace.search)),
        "name": ("Aorta, Thoracic|AT (TA)", create_text_target(highlight_name)),
        "hidden": create_workspace_file_target("hidden.json", lambda: (workspace.hide(), workspace.discover(a))),
        "starred": create_workspace_file_target(
            "starred.json", lambda: [question.worded() for question in workspace.stars()["question"]]
        ),
    }


def raise_timeout(*_):
    """Handle SIGALRM."""
    raise TimeoutError


def find_last_frame(error):
    """Return the innermost frame of `error`'s traceback that is not in a third-party library."""
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if "site-packages" not in frame.filename][-1]


def main(round_count, seed):
    """Run `round_count` mutations from `seed` on each target, print the distinct failures, and return their count."""
    logging.disable(logging.WARNING)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
    signal.signal(signal.SIGALRM, raise_timeout)
    failures = {}
    rejected_count = 0
    input_count = 0
    with tempfile.TemporaryDirectory() as scratch_directory:
        path = Path(scratch_directory, "input")
        for name, (sample, read_input) in build_targets(Path(scratch_directory)).items():
            random = Random(f"{seed} {name}")
            valid_input = sample.encode() if isinstance(sample, str) else sample
            path.write_bytes(valid_input)
            read_input(path)
            for _ in range(round_count):
                data = mutate_bytes(random, valid_input)
                path.write_bytes(data)
                input_count += 1
                try:
                    signal.alarm(TIMEOUT_SECONDS)
                    read_input(path)
                except SemlbdError:
                    rejected_count += 1
                except BaseException as error:
                    last_frame = find_last_frame(error)
                    excerpt = re.sub(rb"(.{1,5}?)\1{20,}", rb"\1...", data[:200_000], flags=re.DOTALL)[:400]
                    failures.setdefault(
                        (name, type(error), last_frame.lineno), f"{name}: {error!r:.200} at {last_frame}\n  {excerpt}"
                    )
                finally:
                    signal.alarm(0)
    print(
        *failures.values(),
        f"{input_count} inputs, {rejected_count} rejected, {len(failures)} distinct failures",
        sep="\n",
    )
    return len(failures)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2]))
