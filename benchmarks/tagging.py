"""Time the tagger against spaCy's PhraseMatcher with the same terms, and time `semlbd tag` on one abstract.

    python benchmarks/tagging.py WORKSPACE rare-diseases.jsonl.gz [--curated bc5cdr-development.pubtator.gz]

The workspace has a vocabulary, such as all of MeSH, and the file has BioC's JSON. Both libraries get the same titles
and abstracts as strings, and every form of every term in semlbd's lexicon. Each starts with empty caches, and its
time excludes building its index. spaCy's is that of a blank English pipeline's tokenizer and a PhraseMatcher on lower
case, which returns token offsets. semlbd's includes letter case, abbreviations and a Mention for each match.

With `--curated`, it first compares each paper's ids with those that the file's curators gave it.
"""

import argparse
import gc
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.compute as pc
from measuring import measure_command

from semlbd.api import Workspace
from semlbd.corpus.io.input_file import InputFile
from semlbd.corpus.semantic_types import LABEL_OF_TYPE
from semlbd.corpus.workspace_directory import WorkspaceDirectory
from semlbd.loader.readers.bioc_json import read_json_documents
from semlbd.loader.readers.documents import Document
from semlbd.loader.readers.pubtator import read_documents
from semlbd.loader.tagging.lexicon import Lexicon
from semlbd.loader.tagging.lexicon_store import prepare_lexicon
from semlbd.loader.tagging.parallel import group_documents
from semlbd.loader.tagging.tagger import Tagger


def time_processor[Result](function: Callable[[], Result]) -> tuple[Result, float]:
    """Return the result of `function`, and the CPU seconds of the call in all threads."""
    gc.collect()
    gc.freeze()
    start_time = time.process_time()
    result = function()
    return result, time.process_time() - start_time


def count_semlbd_matches(tagger: Tagger, documents: Sequence[Document]) -> int:
    """Tag `documents` in the chunks that a load uses, and return the number of mentions."""
    count = 0
    for chunk in group_documents(documents):
        assert isinstance(chunk, list)
        papers = tagger.find_mentions([[passage.text for passage in document.passages] for document in chunk])
        count += sum(len(mentions) for mention_lists in papers for mentions in mention_lists)
    return count


def build_spacy_counter(terms: Sequence[str]) -> Callable[[Sequence[str]], int]:
    """Return a function that counts the matches of `terms` in texts with a PhraseMatcher."""
    import spacy
    from spacy.matcher import PhraseMatcher

    pipeline = spacy.blank("en")
    matcher = PhraseMatcher(pipeline.vocab, attr="LOWER")
    matcher.add("TERM", list(pipeline.tokenizer.pipe(terms)))
    # The terms have filled the first tokenizer's cache, which has a fixed size and would slow it down on the texts.
    tokenizer = spacy.blank("en", vocab=pipeline.vocab).tokenizer
    return lambda texts: sum(len(matcher(document)) for document in tokenizer.pipe(texts))


def print_agreement(workspace: Workspace, curated_path: Path) -> None:
    """Print the precision, recall and F1 of the (paper, id) pairs that are found in the PubTator file."""
    mentions = workspace.tag(curated_path)
    papers = list(read_documents(InputFile(curated_path)))
    disorder_types = {code for code, label in LABEL_OF_TYPE.items() if label == "Disorder"}
    substance_types = {code for code, label in LABEL_OF_TYPE.items() if label == LABEL_OF_TYPE["chem"]}
    for name, curated_type, types in [
        ("Chemicals, of the type chem", "chem", {"chem"}),
        ("Chemicals, with proteins and classes of drugs", "chem", substance_types),
        ("Diseases", "dsyn", disorder_types),
    ]:
        expected = {
            (paper.paper, mention.entity.id)
            for paper in papers
            for mention in paper.mentions
            if mention.entity.type == curated_type
        }
        selected = mentions[~mentions["types"].map(types.isdisjoint)]
        found = set(zip(selected["paper"], selected["id"], strict=True))
        hit_count = len(found & expected)
        print(
            f"{name}: {len(expected):,} curated, precision {hit_count / len(found):.3f}, "
            f"recall {hit_count / len(expected):.3f}, F1 {2 * hit_count / (len(found) + len(expected)):.3f}"
        )


def main() -> None:
    """Print the throughput of both libraries on one core, and the time of the command."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--curated", type=Path, help="a PubTator file with curators' chemicals and diseases")
    arguments = parser.parse_args()
    if arguments.curated:
        print_agreement(Workspace(arguments.workspace), arguments.curated)
    directory = WorkspaceDirectory(arguments.workspace)
    lexicon = Lexicon.open(prepare_lexicon(directory, directory.require_manifest().sources))
    documents = list(read_json_documents(InputFile(arguments.abstracts)))
    texts = [passage.text for document in documents for passage in document.passages]
    terms = pc.unique(pc.struct_field(pc.list_flatten(lexicon.patterns["candidates"]), "form")).to_pylist()
    megabytes = sum(map(len, texts)) / 1e6
    print(f"{len(terms):,} terms; {len(documents):,} papers with {megabytes:.1f}M characters")

    with TemporaryDirectory() as scratch_directory:
        path = Path(scratch_directory, "abstract.txt")
        path.write_text("\n\n".join(passage.text for passage in documents[0].passages), encoding="utf-8")
        measurement = measure_command(directory.path, "tag", path)
    print(f"semlbd tag on one abstract: {measurement.seconds:.2f} s, {measurement.peak_memory_bytes / 1e6:.0f} MB")

    tagger, semlbd_start = time_processor(lambda: Tagger(lexicon))
    semlbd_count, semlbd_seconds = time_processor(lambda: count_semlbd_matches(tagger, documents))
    count_spacy_matches, spacy_start = time_processor(lambda: build_spacy_counter(terms))
    spacy_count, spacy_seconds = time_processor(lambda: count_spacy_matches(texts))
    for name, start, seconds, count in [
        ("semlbd", semlbd_start, semlbd_seconds, semlbd_count),
        ("spaCy", spacy_start, spacy_seconds, spacy_count),
    ]:
        throughput = megabytes / seconds
        print(f"{name}: ready in {start:.2f} s; {seconds:.2f} s, {throughput:.2f}M characters/s, {count:,} matches")
    print(f"Ratio of throughputs: {spacy_seconds / semlbd_seconds:.1f}")


if __name__ == "__main__":
    main()
