"""Download a topic and its linking terms, and write the files to load."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from ...corpus.errors import QuestionError, ServiceError
from ...corpus.io.atomic_write import compute_checksum
from ...corpus.io.input_file import InputFile
from ...corpus.messages import Message, Parameter
from ...corpus.topics import LinkingTerm, Topic
from ..readers.bioc_json import read_json_documents
from ..readers.documents import Document
from ..readers.pubtator_entities import Entity
from .client import NcbiClient
from .downloader import Downloader, Listing, estimate_request_count
from .expansion import SHORTLIST_FACTOR, select_linking_terms
from .plan import MAX_TOPIC_PAPERS, PAPERS_PER_TERM, FetchOptions, format_duration
from .response_store import ResponseKind, ResponseStore, report_damaged_response
from .topic_files import TopicFiles
from .topic_profile import TopicProfile

log = logging.getLogger(__name__)

# PubTator3 annotates new papers some days after PubMed lists them, so nearly every topic lacks a few.
_MAX_UNANNOTATED_SHARE = 0.05
_MAX_LISTED_PMIDS = 10


@dataclass(frozen=True)
class PaperCounts:
    """The distinct papers of a topic and its linking terms.

    Attributes:
        listed: Those that the searches listed.
        records: Those for which PubMed's record arrived.
        annotated: Those for which PubTator3's annotations arrived.
        missing: Those that lack one or both.
    """

    listed: int
    records: int
    annotated: int
    missing: int


@dataclass(frozen=True)
class DownloadResult:
    """A downloaded `topic`, the `paths` of its files, and the `counts` of its papers."""

    topic: Topic
    paths: list[Path]
    counts: PaperCounts


class TopicDownload:
    """The steps of one fetch, from the search to the files."""

    def __init__(self, client: NcbiClient, store: ResponseStore, options: FetchOptions, loaded: Topic | None) -> None:
        """Download what `options` asks for, and at least what `loaded`, the topic's loaded version, has."""
        self._client = client
        self._store = store
        self._loaded = loaded
        if loaded:
            options = options.merge(loaded)
        self._options = options
        self._downloader = Downloader(client, store, options.query, full_text=options.full_text, update=options.update)
        self._annotation_kinds: tuple[ResponseKind, ...] = (
            ("full-texts", "abstracts") if options.full_text else ("abstracts",)
        )

    def report_plan(self) -> None:
        """Count the topic's papers, and log what is to be downloaded.

        Raises:
            QuestionError: The topic has no papers, or more than MAX_TOPIC_PAPERS and no cap.
        """
        options = self._options
        (count,) = self._downloader.count_papers([options.query], "Searching PubMed")
        paper_count = min(count, options.max_papers or count)
        term_paper_count = options.term_count * PAPERS_PER_TERM
        search_count = options.term_count * (2 * SHORTLIST_FACTOR + 1)
        request_count = estimate_request_count(paper_count + term_paper_count) + search_count
        duration = format_duration(request_count, self._client.requests_per_second)
        if not 0 < paper_count <= MAX_TOPIC_PAPERS:
            self._downloader.discard_count(options.query)
            raise _build_size_error(options.query, count, duration)

        plan = f"PubMed has {count:,} papers for '{options.query}'."
        if not self._loaded or options.update:
            plan += " Plan: " + ("all of them" if paper_count == count else f"the {paper_count:,} most relevant")
            if options.term_count:
                plan += f", and up to {PAPERS_PER_TERM:,} for each of {options.term_count} linking terms"
            plan += ", where new or changed." if self._loaded else f"; {duration} if none is downloaded yet."
        log.info("%s", plan)

    def download_topic(self) -> DownloadResult:
        """Download the papers that the store lacks, and write the topic's files.

        Raises:
            ServiceError: A request failed. The responses that arrived are stored.
        """
        options = self._options
        downloader = self._downloader
        (listing,) = downloader.list_papers([options.query], options.max_papers, "Listing the topic's papers")
        if listing.unmatched_phrases:
            log.warning("PubMed did not find, and so ignored: %s.", "; ".join(listing.unmatched_phrases))
        downloader.download_papers([listing], "Downloading the topic's papers")

        profile = TopicProfile(self._read_annotations(listing.pmids))
        concepts = profile.identify_concepts(options.query, listing.translation)
        _report_concepts(concepts.entities)
        terms = self._select_terms(listing, profile, concepts.entities)
        term_queries = list(dict.fromkeys(term.query for term in terms))
        term_listings = downloader.list_papers(term_queries, PAPERS_PER_TERM, "Listing the linking terms' papers")
        pmids = {pmid for entry in (listing, *term_listings) for pmid in entry.pmids}
        self._report_terms(terms, pmids.difference(listing.pmids))
        downloader.download_papers(term_listings, "Downloading the linking terms' papers")
        downloader.finish_update(pmids)

        paths = TopicFiles(self._store, options.query).write_files(pmids, self._annotation_kinds)
        if not paths:
            raise ServiceError(
                "PubMed listed {count:,} papers for '{query}', but none arrived. Set {update} to request them again.",
                count=len(pmids),
                query=options.query,
                update=Parameter("update", True),
            )
        listing_by_query = dict(zip(term_queries, term_listings, strict=True))
        topic = Topic(
            query=options.query,
            searched=date.fromtimestamp(listing.timestamp).isoformat(),
            matches=listing.count,
            listed=len(listing.pmids),
            complete=self._is_complete(listing),
            concepts=tuple(entity.id for entity in concepts.entities),
            covers=tuple(concepts.covered_names),
            linking_terms=tuple(self._add_counts(term, listing_by_query[term.query]) for term in terms),
            expand=options.term_count,
            max_papers=options.max_papers,
            full_text=options.full_text,
            co_mentions=options.co_mentions,
            checksums=tuple(map(compute_checksum, paths)),
        )
        return DownloadResult(topic, paths, self._reconcile_papers(pmids))

    def _read_annotations(self, pmids: Sequence[str]) -> Iterator[Document]:
        for path, selected_pmids in sorted(self._store.locate_papers(self._annotation_kinds, pmids).items()):
            with report_damaged_response(path):
                documents = read_json_documents(InputFile(path))
                yield from (document for document in documents if document.paper in selected_pmids)

    def _select_terms(self, listing: Listing, profile: TopicProfile, entities: Sequence[Entity]) -> list[LinkingTerm]:
        """Return the loaded version's terms if that had the same papers to select them from, and then further ones."""
        options = self._options
        loaded = self._loaded
        terms = []
        if loaded and loaded.max_papers == options.max_papers:
            terms = list(loaded.linking_terms)
            if loaded.expand == options.term_count and not options.update:
                return terms
        if len(terms) < options.term_count:
            retained_ids = {term.id for term in terms}
            selected_terms = select_linking_terms(self._downloader, listing, profile, entities, options.term_count)
            terms += [term for term in selected_terms if term.id not in retained_ids]
        return terms[: options.term_count]

    def _report_terms(self, terms: Sequence[LinkingTerm], added_pmids: set[str]) -> None:
        if not terms:
            if self._options.term_count:
                log.warning("No linking term was found: too few of the topic's papers have a relation in PubTator3.")
            return
        pending_count = len(added_pmids - self._select_annotated(added_pmids))
        text = f"Linking terms: {'; '.join(term.name for term in terms)}. They add {len(added_pmids):,} papers"
        if pending_count and not self._loaded:
            text += f"; {format_duration(estimate_request_count(pending_count), self._client.requests_per_second)}"
        log.info("%s.", text)

    def _select_annotated(self, pmids: set[str]) -> set[str]:
        return {pmid for kind in self._annotation_kinds for pmid in self._store.select_stored(kind, pmids)}

    def _is_complete(self, listing: Listing) -> bool:
        pmids = set(listing.pmids)
        has_all_records = len(self._store.select_stored("records", pmids)) >= listing.count
        unannotated_count = len(pmids - self._select_annotated(pmids))
        return has_all_records and unannotated_count <= _MAX_UNANNOTATED_SHARE * len(pmids)

    def _add_counts(self, term: LinkingTerm, listing: Listing) -> LinkingTerm:
        return replace(term, matches=listing.count, listed=len(listing.pmids), complete=self._is_complete(listing))

    def _reconcile_papers(self, pmids: set[str]) -> PaperCounts:
        """Count which of `pmids` have arrived, and log those that have not."""
        recorded_pmids = self._store.select_stored("records", pmids)
        annotated_pmids = self._select_annotated(pmids)
        arrivals = {"PubMed sent no record": recorded_pmids, "PubTator3 has no annotations": annotated_pmids}
        for problem, arrived_pmids in arrivals.items():
            if absent_pmids := sorted(pmids - arrived_pmids, key=int):
                log.warning(
                    Message(
                        "{problem} for {count:,} of the {total:,} listed papers: {pmids}{more}. "
                        "Set {update} to request them again.",
                        problem=problem,
                        count=len(absent_pmids),
                        total=len(pmids),
                        pmids=", ".join(absent_pmids[:_MAX_LISTED_PMIDS]),
                        more=" and others" if len(absent_pmids) > _MAX_LISTED_PMIDS else "",
                        update=Parameter("update", True),
                    )
                )
        missing_count = len(pmids - (recorded_pmids & annotated_pmids))
        return PaperCounts(len(pmids), len(recorded_pmids), len(annotated_pmids), missing_count)


def _build_size_error(query: str, count: int, duration: str) -> QuestionError:
    if not count:
        return QuestionError("PubMed has no papers for '{query}'. Check its spelling, or use fewer words.", query=query)
    return QuestionError(
        "PubMed has {count:,} papers for '{query}', which would take {duration}. The limit is {limit:,}. "
        "Narrow the query, or take only the most relevant papers with {max_papers}.",
        count=count,
        query=query,
        duration=duration,
        limit=MAX_TOPIC_PAPERS,
        max_papers=Parameter("max_papers", 10_000),
    )


def _report_concepts(entities: Sequence[Entity]) -> None:
    if entities:
        log.info("The topic is %s.", "; ".join(f"{entity.name or entity.id} [{entity.id}]" for entity in entities))
    else:
        log.warning(
            "The query names no concept of PubTator3, and none is in half of its papers. "
            "The linking terms are selected from all relations in those papers."
        )
