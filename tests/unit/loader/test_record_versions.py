"""Updates, versions and deletions of synthetic PubMed records."""

import math
import random
import re
import zipfile
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from semlbd.corpus import revision_builder
from semlbd.loader.readers import pubmed_records
from semlbd.loader.readers.batch import ColumnMapping
from support.corpus import Corpus
from support.factories import write_text
from support.pubmed_files import format_article, format_article_set, format_deletion, write_article_set

HAS_PAIRS_BY_NAME = {
    "medline23n1500.xml": True,
    "pubmed24n0001.xml": True,
    "pubmed24n1300.xml": False,
    "pubmed25n0001.xml": True,
    "efetch-a.xml": True,
    "efetch-b.xml": True,
}
PMIDS = [str(number) for number in range(1, 200)]


class Entry(NamedTuple):
    """A record, or a deletion if `concept_ids` is None. `revised` and `issue` are years."""

    file_name: str
    pmid: str
    version: int
    concept_ids: list[str] | None
    revised: int | None
    issue: int
    title: str

    def format_xml(self):
        if self.concept_ids is None:
            return format_deletion(self.pmid, self.version)
        fields = {"issue": str(self.issue), "title": self.title, "revised": self.revised and f"{self.revised} 01 02"}
        return format_article(self.pmid, self.concept_ids, version=self.version, **fields)


def generate_entry(rng, file_name):
    is_deletion = rng.random() < 0.15
    return Entry(
        file_name=file_name,
        pmid=rng.choice(PMIDS),
        version=rng.choice([1, 1, 1, 2]),
        concept_ids=None if is_deletion else sorted(rng.sample("ABCDE", rng.randrange(4))),
        revised=None if is_deletion else rng.choice([None, 2023, 2024, 2025]),
        issue=rng.randrange(1990, 2020),
        title=str(rng.random()),
    )


def drop_outdated(records):
    newest = max((record.revised or 0 for record in records), default=0)
    return [record for record in records if record.revised in (None, newest)]


def replay_version(entries):
    """Return the current records among `entries`, which have one PMID and version, and are in their files' order."""
    sequenced_state = []
    state_by_other_file = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: re.sub(r"\D", "", entry.file_name)):
        if not entry.file_name.startswith("efetch"):
            sequenced_state = [entry]
        elif entry.concept_ids is None:
            state_by_other_file[entry.file_name] = [entry]
        else:
            state_by_other_file[entry.file_name].append(entry)
    last_entries = sequenced_state + [drop_outdated(state)[-1] for state in state_by_other_file.values()]
    records = [entry for entry in last_entries if entry.concept_ids is not None]
    for deletion in (entry for entry in last_entries if entry.concept_ids is None):
        year = 2000 + int(re.sub(r"\D", "", deletion.file_name)[:2] or 9999)
        records = [record for record in records if (record.revised or 0) > year]
    return drop_outdated(records)


def replay_paper(entries):
    first_version, second_version = ([entry for entry in entries if entry.version == number] for number in (1, 2))
    return replay_version(second_version) or replay_version(first_version)


def compute_expected_rows(entries):
    """Return the statements, with their years, and the titles that `entries` give."""
    statements = set()
    titles = set()
    for pmid in PMIDS:
        own_entries = [entry for entry in entries if entry.pmid == pmid]
        records = [entry for entry in own_entries if entry.concept_ids is not None]
        current_records = replay_paper(own_entries) or replay_paper(records)
        titles |= {(pmid, record.title) for record in current_records}
        paired_entries = [
            entry for entry in own_entries if HAS_PAIRS_BY_NAME[entry.file_name] or entry.concept_ids is None
        ]
        for record in replay_paper(paired_entries):
            year = min(current_record.issue for current_record in current_records)
            statements |= {(pmid, *pair, year) for pair in combinations(record.concept_ids, 2)}
    return statements, titles


def read_rows(corpus):
    statements = corpus.run_sql("SELECT paper, subject, object, year(last_day) FROM statements")
    return set(statements), set(corpus.run_sql("FROM paper_titles"))


def test_random_loads_and_unloads_agree_with_a_replay_and_with_a_fresh_build(tmp_path, corpus, monkeypatch):
    monkeypatch.setattr(revision_builder, "_MAX_INCREMENTAL_FRACTION", math.inf)
    rng = random.Random(1)
    entries_by_name = {name: [generate_entry(rng, name) for _ in range(200)] for name in HAS_PAIRS_BY_NAME}
    for name, entries in entries_by_name.items():
        write_article_set(tmp_path / name, *map(Entry.format_xml, entries))
    loaded_names = set()
    names = list(HAS_PAIRS_BY_NAME)
    for name in rng.sample(names, len(names)) + rng.sample(names, 3):
        if name in loaded_names:
            corpus.unload(tmp_path / name)
        else:
            corpus.load(tmp_path / name, mesh=HAS_PAIRS_BY_NAME[name])
        loaded_names ^= {name}
        loaded_entries = [entry for name in loaded_names for entry in entries_by_name[name]]
        assert read_rows(corpus) == compute_expected_rows(loaded_entries)
    monkeypatch.setattr(revision_builder, "_MAX_INCREMENTAL_FRACTION", -1)
    fresh_corpus = Corpus(tmp_path / "fresh")
    for has_pairs in {HAS_PAIRS_BY_NAME[name] for name in loaded_names}:
        paths = [tmp_path / name for name in loaded_names if HAS_PAIRS_BY_NAME[name] == has_pairs]
        fresh_corpus.load(*paths, mesh=has_pairs)
    assert corpus.read_tables() == fresh_corpus.read_tables()


def test_order_comes_from_member_names_and_from_every_path_of_a_source(tmp_path, corpus):
    with zipfile.ZipFile(tmp_path / "pubmed99n0001.zip", "w") as archive:
        archive.writestr("a/pubmed24n1300.xml", format_article_set(format_article(1, "AC")))
        archive.writestr("b/pubmed24n0002.xml", format_article_set(format_article(1, "AD")))
    baseline, copy = (
        write_article_set(tmp_path / name, format_article(1, "AB")) for name in ("pubmed24n0001", "pubmed25n0001")
    )
    corpus.load(tmp_path / "pubmed99n0001.zip", baseline, mesh=True)
    fingerprint = corpus.directory.read_manifest().fingerprint
    assert corpus.run_sql("SELECT object FROM statements") == [("C",)]
    assert corpus.load(copy, mesh=True).run_sql("SELECT object FROM statements") == [("B",)]
    assert corpus.directory.read_manifest().fingerprint != fingerprint
    assert corpus.unload(copy).run_sql("SELECT object FROM statements") == [("C",)]


def test_revised_medline_record_keeps_its_merged_pairs_and_other_sources_keep_theirs(tmp_path, corpus):
    text = (
        "PMID- 1\nLR  - 20200101\nDP  - 2002\nMH  - Name of D000001\nRN  - 0 (CYC3;2 protein)\n"
        "PMID- 1\nLR  - 20100101\nDP  - 2001\nMH  - Name of D000001\nMH  - Salt"
    )
    corpus.load(
        write_text(tmp_path / "t", text),
        write_article_set(tmp_path / "x", format_article(1, ["D000001", "D000002"], revised="2015 01 01")),
        write_text(tmp_path / "table", "subject,predicate,object,paper\nX,COOCCURS_WITH,Y,1"),
        mesh=True,
    )
    assert read_rows(corpus)[0] == {("1", "CYC3;2 protein", "D000001", 2002), ("1", "X", "Y", 2002)}


def test_deletions_hold_between_sources_with_and_without_records(tmp_path, corpus, monkeypatch):
    earlier_path = write_article_set(
        tmp_path / "earlier", *(format_article(pmid, "AB") for pmid in (1, 2, 3)), *map(format_deletion, (1, 4))
    )
    later_path = write_article_set(
        tmp_path / "later", format_article(4, "AB"), format_article(5, "AB"), format_deletion(2)
    )
    with monkeypatch.context() as patch:
        # The kinds of rows that formats 1 and 2 stored.
        earlier_mapping = ColumnMapping(None, {"kind": "if(deleted::BOOLEAN, 'withdrawn', 'papers')"})
        patch.setattr(pubmed_records, "_RECORD_MAPPING", earlier_mapping)
        corpus.load(earlier_path, mesh=True)
    assert corpus.load(later_path, mesh=True).run_sql("SELECT paper FROM statements") == [("3",), ("5",)]
