"""The `Workspace` facade, with a method for each command. Lazy imports keep each command's start-up short."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Any, Self

lazy import pandas as pd

from ..corpus.dates import DateOrder, When, parse_first_day
from ..corpus.errors import InputError, QuestionError, require_choice, require_count
from ..corpus.io.atomic_write import create_atomically, create_text_file
from ..corpus.io.input_file import InputFile
from ..corpus.manifest import compute_digest
from ..corpus.messages import Parameter
from ..corpus.workspace_directory import WorkspaceDirectory
from ..database.address import Address, read_external_address
from ..evaluation.config import Plan
from ..lbd.leakage import decide_leak
from ..lbd.pubmed import Search, add_natural_order, build_search
from ..lbd.question import TIMEOUT, Engine, Question, to_string_list
from .card_results import HypothesisCard, RankedIn, TrackRecord
from .classifier import Classifier, build_scored_revision
from .database import Database
from .leak_notices import log_leak
from .providers import GraphChangedError
from .services import WorkspaceServices
from .status import Scored, Status, build_scored_status, build_status, read_status
from .tasks import Tasks
from .user_files import validate_output_path
lazy from ..corpus.hidden_items import HiddenItems
lazy from ..corpus.stars import read_stars
lazy from ..evaluation.results import Evaluation
lazy from ..lbd.concept_lookup import resolve_concepts, resolve_ids, take_column
lazy from ..lbd.concept_search import search_concepts_as_frame
lazy from ..lbd.consistency_check import Check, check_consistency
lazy from ..lbd.snapshot.model import Snapshot
lazy from ..loader.fetch.plan import FetchOptions
lazy from ..loader.filters import LoadFilter
lazy from ..loader.ingest import load_files, read_rejected_rows, unload_files
lazy from ..loader.readers.tagged_input import TaggedInput
lazy from .candidate_pairs import count_candidate_pairs, list_top_pairs, write_candidate_pairs
lazy from .card import build_card
lazy from .choices import Choices, list_choices
lazy from .closed_discovery import list_linking_terms, render_linking_term_query
lazy from .dossier import build_dossier
lazy from .evaluation import Replication, replicate_discovery, rerun_evaluations, run_evaluation
lazy from .evidence import find_evidence
lazy from .export import export_links
lazy from .fetch import Fetched, count_pair_records, fetch_topic
lazy from .hidden_items import hide_items, list_hidden_items, unhide_items
lazy from .novelty_notice import warn_about_incomplete_pairs
lazy from .open_discovery import OpenDiscovery
lazy from .overview import Overview, build_overview, list_later_links
lazy from .picture import Picture, build_picture
lazy from .query_context import QueryContext
lazy from .repurposing import list_repurposing_rows
lazy from .standing import Standing, explain_hypothesis
lazy from .stars import list_stars, remove_star, restore_star, save_star
lazy from .tagging import fetch_vocabularies, tag_files
lazy from .track_record import compute_track_record

DEFAULT_WORKSPACE = "semlbd-workspace"

_TABLE_SUFFIXES = (".csv", ".parquet")


class Workspace:
    """A directory with a corpus, its graph and its models.

    A managed Neo4j server starts and stops with each call that needs it. In a `with` block it runs between calls.

    Concepts are passed by id, name or synonym, and `question=None` means `Question()`. Besides the errors that it
    lists, a method raises WorkspaceError if it needs a corpus and none is loaded or its files are damaged;
    QuestionError for an invalid parameter or question; LeakError if `question` reads scores that may draw on papers
    from its date on; and DatabaseError if it needs Neo4j and cannot use it.

    Attributes:
        path: The directory.
        db: Its Neo4j server.
        classifier: Its importance classifier.
        tasks: What the explorer's start page, import, screen and backtest use.
    """

    def __init__(self, path: str | Path | None = None, server: Address | None = None, *, managed: bool = False) -> None:
        """Refer to a workspace, which need not exist yet.

        Args:
            path: Its directory. By default SEMLBD_WORKSPACE, or else ./semlbd-workspace.
            server: An external Neo4j server. By default the one in NEO4J_URI and the related variables, or else a
                managed server.
            managed: Whether to use the managed server even if `server` or NEO4J_URI names another.
        """
        self._directory = WorkspaceDirectory(Path(path or os.environ.get("SEMLBD_WORKSPACE") or DEFAULT_WORKSPACE))
        external_address = None if managed else server or read_external_address()
        self._services = WorkspaceServices(self._directory, external_address)
        self._exit_stack = ExitStack()
        self.path = self._directory.path
        self.db = Database(self._services)
        self.classifier = Classifier(self._directory)
        self.tasks = Tasks(self._services)

    def __enter__(self) -> Self:
        """Keep a managed server running, once a call has started it."""
        self._exit_stack.enter_context(self._services.backend.keep_alive())
        return self

    def __exit__(self, *_: object) -> None:
        """Release the managed server."""
        self._exit_stack.close()

    def exists(self) -> bool:
        """Return whether the directory is a workspace. The first `fetch` or `load` creates it."""
        return self._directory.exists()

    def fetch(
        self,
        query: str,
        *,
        expand: int | None = None,
        max_papers: int | None = None,
        full_text: bool = False,
        co_mentions: bool = False,
        update: bool = False,
    ) -> Fetched:
        """Download a topic's papers from PubMed and PubTator3, and those of its linking terms, and load them.

        Responses are kept in the workspace, and only what is missing is requested. A topic that is loaded never
        shrinks: of its earlier options and these, the larger apply. The graph is published as for `load`.

        Args:
            query: A PubMed query, such as the name of a disease.
            expand: The number of linking terms whose papers are added, from 0 to 200. By default 20.
            max_papers: Take only this many of the topic's most relevant papers. Known pairs may then look new.
            full_text: Whether to take the annotations of full texts, where PubTator3 has them.
            co_mentions: Whether to pair the entities that share a sentence.
            update: Whether to search again, and take the papers that are new, changed or were missing.

        Returns:
            The status after the load, with the topic and the counts of its papers.

        Raises:
            QuestionError: PubMed has no paper for `query`, or more than 200,000 and `max_papers` is None.
            ServiceError: A service cannot be reached, or its response is not as expected. Nothing is loaded.
            WorkspaceError: Another process is writing when the download ends.
            DatabaseError: Publication was refused or failed. The message says so if the change is saved.
        """
        options = FetchOptions(" ".join(query.split()), expand, max_papers, full_text, co_mentions, update)
        return fetch_topic(self._services, options)

    def fetch_vocabularies(self) -> Status:
        """Download MeSH and NCBI's human genes, unless they are in the cache, and load them. `fetch` does this too.

        Returns:
            The status after the load.

        Raises:
            ServiceError: A download failed. Nothing is loaded.
            WorkspaceError: Another process is writing when the download ends.
            DatabaseError: Publication was refused or failed. The message says so if the change is saved.
        """
        return fetch_vocabularies(self._services)

    def load(
        self,
        *paths: str | Path,
        input_format: str | None = None,
        encoding: str = "utf-8-sig",
        date_order: DateOrder | None = None,
        columns: Mapping[str, str] | None = None,
        mesh: bool = False,
        co_mentions: bool = False,
        tag: bool = False,
        years: str | int | None = None,
        predicates: str | Sequence[str] = (),
        types: str | Sequence[str] = (),
        papers: str | Iterable[str | int] | None = None,
        replace: bool = False,
        keep_both: bool = False,
    ) -> Status:
        """Add files to the corpus. If one file cannot be read, none is added.

        The graph is published at once on the first load, and to an external or running server. A stopped managed
        server receives it when Neo4j is next needed; see `Status.publication_pending`.

        A changed file replaces the version that was loaded from its path. If it lacks papers of that version, the load
        is refused unless `replace` or `keep_both` is set.

        Args:
            *paths: Files and directories.
            input_format: The name of the files' format, or None to detect it.
            encoding: The encoding of text files.
            date_order: The order of day and month in ambiguous dates.
            columns: A table's column name for each standard column, as in {"subject": "Drug"}.
            mesh: Whether to pair the MeSH headings of PubMed records.
            co_mentions: Whether to pair the entities that share a sentence in BioC or PubTator text.
            tag: Whether to find the vocabularies' concepts in the files' text, and pair those that share a sentence.
                The vocabularies are those loaded before, and those among `paths`.
            years: Keep only papers from these years, such as "2010-2020".
            predicates: Keep only these predicates.
            types: Keep only these semantic types or groups.
            papers: Keep only the papers with these ids.
            replace: Drop the papers that a changed file lacks.
            keep_both: Keep both versions of a changed file.

        Returns:
            The status after the load.

        Raises:
            InputError: There is no path, a file cannot be read, or the load is refused.
            WorkspaceError: Another process is writing.
            DatabaseError: Publication was refused or failed. The message says so if the change is saved.
        """
        if not paths:
            raise InputError("Name a file to load.")
        if replace and keep_both:
            raise InputError(
                "Set {replace} or {keep_both}, not both.",
                replace=Parameter("replace"),
                keep_both=Parameter("keep_both"),
            )
        if date_order is not None:
            require_choice("date_order", date_order, DateOrder)
        file_type = TaggedInput if tag else InputFile
        files = [
            file_type(Path(path).expanduser(), encoding, date_order, columns or {}, mesh, co_mentions) for path in paths
        ]
        year_range = None if years is None else str(years)
        paper_ids = None if papers is None else to_string_list(papers)
        load_filter = LoadFilter(year_range, to_string_list(predicates), to_string_list(types), paper_ids)
        if replace:
            on_change = "replace"
        elif keep_both:
            on_change = "keep-both"
        else:
            on_change = None
        manifest = self._services.writer.write_revision(
            lambda current: load_files(self._directory, current, files, input_format, load_filter, on_change)
        )
        return build_status(self._services, manifest)

    def tag(self, *paths: str | Path, input_format: str | None = None, encoding: str = "utf-8-sig") -> pd.DataFrame:
        """List the mentions that `load` finds with `tag`. Nothing is loaded, and a file's own annotations are ignored.

        Args:
            *paths: Files and directories with papers or abstracts.
            input_format: The name of the files' format, or None to detect it.
            encoding: The encoding of text files.

        Returns:
            The columns paper, section, id, name, types, start, end and text. `start` and `end` count characters: from
            the start of a plain text, as BioC's offsets do, or else in the paper's passages joined by one space.

        Raises:
            InputError: There is no path, a file cannot be read or has no text, or no vocabulary is loaded.
        """
        return tag_files(self._directory, paths, input_format, encoding)

    def unload(self, *paths: str | Path) -> Status:
        """Remove loaded files from the corpus. The graph is published as for `load`.

        Args:
            *paths: Loaded files, or directories whose loaded files are all removed.

        Returns:
            The status after the removal.

        Raises:
            InputError: There is no path, or one is not loaded.
            WorkspaceError: Another process is writing.
            DatabaseError: Publication was refused or failed. The message says so if the change is saved.
        """
        if not paths:
            raise InputError("Name a file to unload.")
        self._directory.require_manifest()
        expanded_paths = [Path(path).expanduser() for path in paths]
        manifest = self._services.writer.write_revision(
            lambda current: unload_files(self._directory, current, expanded_paths)
        )
        return build_status(self._services, manifest)

    def status(self) -> Status:
        """Describe the current revision.

        Returns:
            The counts of what is loaded and scored, and the loaded files.

        Raises:
            WorkspaceError: The workspace does not exist.
        """
        return read_status(self._services)

    def rejected(self) -> pd.DataFrame:
        """List the input rows that could not be read.

        Returns:
            The columns file, line and reason.
        """
        return read_rejected_rows(self._directory, self._directory.require_manifest())

    def search(self, text: str, *, top: int = 20) -> pd.DataFrame:
        """Find the concepts whose name, id or one synonym contains each word, exactly or approximately.

        Args:
            text: The words to find.
            top: The maximum number of rows, or 0 for all.

        Returns:
            The columns id, name, types, papers and generic; and rows_without_paper if the corpus has such rows.
        """
        return search_concepts_as_frame(self._load_snapshot().concepts, text, require_count("top", top))

    def ids(self, names: str | Sequence[str]) -> list[str]:
        """Resolve names to ids.

        Args:
            names: One or more concepts.

        Returns:
            The id of each, in order.

        Raises:
            QuestionError: A name denotes no concept, or several.
        """
        return resolve_ids(self._load_snapshot().concepts, to_string_list(names), ())

    def choices(self) -> Choices:
        """List the values that a question may use in this corpus.

        Returns:
            The groups, types, predicates, patterns, rankers and years.
        """
        return list_choices(self._load_snapshot())

    def state(self) -> str:
        """Return a digest that changes whenever the graph, the hidden items or the stars change."""
        stars = [asdict(star) for star in read_stars(self._directory)]
        fingerprint = self._load_snapshot().metadata.fingerprint
        return compute_digest(fingerprint, HiddenItems.read(self._directory).to_json(), stars)

    def score(self, *, threshold: float | None = None, again: bool = False, from_files: bool = False) -> Scored:
        """Score the statements with the latest model, and flag the important ones.

        The scores are published at once to an external or running server. A stopped managed server receives them when
        Neo4j is next needed; see `Status.publication_pending`.

        Args:
            threshold: The minimum score of a flagged statement, from 0 to 1. By default the model's, or 0.5 with
                `from_files`.
            again: Whether to recompute the scores that the same model has already computed.
            from_files: Whether to use the loaded files' column `importance` instead of a model.

        Returns:
            The status after scoring, with the flagged triples counted by number of papers.

        Raises:
            ClassifierError: `threshold` is out of range, no model is trained, or with `from_files`, no file has scores.
            WorkspaceError: Another process is writing.
            DatabaseError: Publication was refused or failed. The message says so if the change is saved.
        """
        self._directory.require_manifest()
        manifest = self._services.writer.write_revision(
            lambda current: build_scored_revision(
                self._directory, current, threshold, from_files=from_files, again=again
            )
        )
        return build_scored_status(self._services, manifest)

    def discover(
        self,
        starts: str | Sequence[str],
        question: Question | None = None,
        *,
        top: int = 20,
        each: bool = False,
        all_pairs: bool = False,
        subtypes: bool = False,
        only_new: bool = False,
        since: When | None = None,
        skip_unmatched: bool = False,
        engine: Engine = "sparse",
        timeout: float = TIMEOUT,
    ) -> pd.DataFrame:
        """Rank the candidates of a start (open discovery).

        Args:
            starts: One or more concepts. Several are merged into one start, unless `each` is set.
            question: The filters and the ranker.
            top: The maximum number of candidates per start, or 0 for all.
            each: Whether to rank each of `starts` separately. It implies `skip_unmatched`, and adds start_name.
            all_pairs: Whether to return a row for every start and each of the question's targets, regardless of `top`.
                It adds start_name, `status` (candidate, known, no_path or unmatched) and its `reason`.
            subtypes: Whether to merge each start with its subtypes.
            only_new: Whether to omit marked candidates.
            since: An earlier date to compare with. It adds the columns change, earlier_rank and earlier_linking_terms.
            skip_unmatched: Whether to skip a start that cannot be used. `attrs["unmatched"]` gives the reason.
            engine: "sparse" to answer from the snapshot, or "cypher" to query Neo4j.
            timeout: The limit for each Cypher query in seconds, or 0 for none.

        Returns:
            The candidates of each start, best first: start, id, name, score, linking_terms (of two hops), hops (of
            the shortest path), and the novelty mark in mark, relative, relative_of and relative_by.

        Raises:
            QuestionError: A start is unknown, ambiguous, hidden or generic; or `since` is not earlier than the
                question's date, or no paper is dated.
        """
        since_date = parse_first_day(since, "since")
        if all_pairs and (only_new or since_date):
            raise QuestionError(
                "{all_pairs} lists every pair. Omit {other}.",
                all_pairs=Parameter("all_pairs", True),
                other=Parameter("only_new", True) if only_new else Parameter("since"),
            )

        def list_candidates(context: QueryContext) -> pd.DataFrame:
            discovery = OpenDiscovery(
                context, to_string_list(starts), each=each, subtypes=subtypes, skip_unmatched=skip_unmatched
            )
            if all_pairs:
                return discovery.list_all_pairs(engine, timeout)
            limit = require_count("top", top)
            return discovery.list_candidates(limit, engine, timeout, only_new=only_new, since=since_date)

        return self._run_query(question, list_candidates, since=since_date)

    def repurpose(
        self, starts: str | Sequence[str], question: Question | None = None, *, top: int = 20, subtypes: bool = False
    ) -> pd.DataFrame:
        """Rank drugs for a disease, or diseases for a drug, and weigh benefit against harm.

        Args:
            starts: A disease or a drug. Several of one kind are merged into one start.
            question: The date and the filters. Its `targets` replace the test of what is a drug or a disease.
            top: The maximum number of rows of each status, or 0 for all.
            subtypes: Whether to merge the start with its subtypes.

        Returns:
            The columns start, id, name, status, rank, score, benefit, reason, evidence_for and evidence_against, and
            the novelty mark as in `discover`. The rows with the status "candidate" come first, best first. Then come
            "known", "joined", "likely_cause", "stated_cause", "negated" and, with `targets`, "no_path". A known
            treatment has the rank, score and benefit that it would have without its own link. `benefit` is from 0 to
            1, and missing if no link has a sign. `attrs["totals"]` counts each status before the limit.

        Raises:
            QuestionError: A start is unknown, or neither a disease nor a drug; nothing tells which concepts are drugs;
                or `question` has a pattern, a ranker, a direction or `known="links"`.
        """

        def list_rows(context: QueryContext) -> pd.DataFrame:
            return list_repurposing_rows(context, to_string_list(starts), require_count("top", top), subtypes=subtypes)

        return self._run_query(question, list_rows)

    def overview(
        self,
        starts: str | Sequence[str],
        question: Question | None = None,
        *,
        subtypes: bool = False,
        skip_unmatched: bool = False,
        top: int = 20,
        group: str | None = None,
        in_rank_order: bool = False,
        engine: Engine = "sparse",
        timeout: float = TIMEOUT,
    ) -> Overview:
        """Select some candidates of each semantic group, with their best linking terms.

        Args:
            starts: One or more concepts, which are merged into one start.
            question: The filters and the ranker.
            subtypes: Whether to merge the start with its subtypes.
            skip_unmatched: Whether to skip a member of `starts` that cannot be used.
            top: The maximum number of unmarked candidates, or 0 for all.
            group: The name of the only group to show, or "all" for the best candidates regardless of group.
            in_rank_order: Whether to select the first `top` candidates, marked or not, so that no rank is skipped.
            engine: "sparse" to rank from the snapshot, or "cypher" to query Neo4j.
            timeout: The limit for each Cypher query in seconds, or 0 for none.

        Returns:
            The unmarked and the marked candidates, and their counts by group.

        Raises:
            QuestionError: A start is unknown, ambiguous, hidden or generic; or `group` is not a semantic group.
        """
        limit = require_count("top", top) or sys.maxsize

        def summarize_candidates(context: QueryContext) -> Overview:
            discovery = OpenDiscovery(
                context, to_string_list(starts), each=False, subtypes=subtypes, skip_unmatched=skip_unmatched
            )
            return build_overview(context, discovery, engine, timeout, limit, group, in_rank_order=in_rank_order)

        return self._run_query(question, summarize_candidates)

    def later_links(self, starts: str | Sequence[str], question: Question) -> pd.DataFrame:
        """List the concepts that papers from a question's date on join to a start.

        Args:
            starts: One or more concepts, which are merged into one start.
            question: The date, and the filters that decide which statements count.

        Returns:
            The `id` of each concept, and the `date` on which the period of the first such paper ends.

        Raises:
            QuestionError: A start is unknown, ambiguous, hidden or generic.
        """
        return list_later_links(self._create_context(question), to_string_list(starts))

    def connect(
        self,
        a: str | Sequence[str],
        c: str,
        question: Question | None = None,
        *,
        top: int = 20,
        sentences: bool = False,
        engine: Engine = "sparse",
        timeout: float = TIMEOUT,
    ) -> pd.DataFrame:
        """List the linking terms of A and C (closed discovery).

        If there are none, or the question's `hops` is 3, the best paths A - B - D - C follow them.

        Args:
            a: The start. Several concepts are merged into one.
            c: The other concept.
            question: The filters.
            top: The maximum number of paths of three hops, or 0 for all. Linking terms are always listed in full.
            sentences: Whether each link in `attrs["best_paths"]` has the `mention` that first stated it.
            engine: "sparse" to answer from the snapshot, or "cypher" to query Neo4j.
            timeout: The limit for each Cypher query in seconds, or 0 for none.

        Returns:
            The terms, best first: id, name, score, group, types, a_b, b_c, negated. With paths of three hops, there
            are also hops, d_id, d_name, b_d and d_c. `attrs` says whether the pair is `known`, what it is `joined_by`,
            its mark, and the URL of its search in `pubmed`. It also has the `reason`, the number of `long_paths` of
            more than two hops, and the links of the three `best_paths` of those.

        Raises:
            QuestionError: A concept is unknown, ambiguous, hidden or generic; or `c` is in `a`.
        """
        require_count("top", top)

        def list_paths(context: QueryContext) -> pd.DataFrame:
            return list_linking_terms(context, to_string_list(a), c, engine, timeout, top=top, sentences=sentences)

        return self._run_query(question, list_paths)

    def explain(self, a: str | Sequence[str], c: str, question: Question | None = None) -> Standing:
        """Explain one hypothesis.

        Args:
            a: The start. Several concepts are merged into one.
            c: The candidate.
            question: The filters and the ranker.

        Returns:
            The rank of C among A's candidates and the reason, whether the pair is new, and whether it was stated later.

        Raises:
            QuestionError: A concept is unknown, ambiguous, hidden or generic; or `c` is in `a`.
        """
        return explain_hypothesis(self._create_context(question), to_string_list(a), c)

    def build_card(
        self,
        a: str | Sequence[str],
        c: str,
        question: Question | None = None,
        *,
        top: int = 3,
        ranked_in: RankedIn = "discover",
    ) -> HypothesisCard:
        """Describe one hypothesis for a biologist, with the papers of each claim.

        Args:
            a: The start. Several concepts are merged into one.
            c: The candidate.
            question: The filters and the ranker.
            top: The maximum number of paths of each length. 0 gives all those of two hops, and 20 longer ones.
                The evidence for a proposed treatment or cause may add one.
            ranked_in: The method whose list gives the rank and the reason.

        Returns:
            What is proposed and why, benefit against harm, what speaks against it, and how new it is.

        Raises:
            QuestionError: A concept is unknown, ambiguous, hidden or generic; `c` is in `a`; or `ranked_in` is
                "repurpose" and the pair is not a drug and a disease.
        """
        limit = require_count("top", top)
        return self._run_query(
            question, lambda context: build_card(context, to_string_list(a), c, limit, ranked_in), shows_scores=True
        )

    def compute_track_record(
        self, a: str | Sequence[str], c: str, question: Question | None = None, *, ranked_in: RankedIn = "discover"
    ) -> TrackRecord:
        """Backtest how often a candidate with the rank of C was followed by a paper. The backtest is cached.

        Args:
            a: The start. Several concepts are merged into one.
            c: The candidate.
            question: The filters and the ranker. No paper from its date on is used.
            ranked_in: The method whose list gives the rank.

        Returns:
            The counts for each range of ranks, beside chance and popularity; or the reason that there are none.

        Raises:
            QuestionError: As for `build_card`.
        """
        return compute_track_record(self._create_context(question), to_string_list(a), c, ranked_in)

    def paths(
        self,
        a: str | Sequence[str],
        candidates: Sequence[str],
        question: Question | None = None,
        *,
        top: int = 3,
        more_terms: Sequence[str] = (),
        more_candidates: Sequence[str] = (),
        without: Sequence[str] = (),
    ) -> Picture:
        """Select the best paths from a start to some candidates.

        Args:
            a: The start. Several concepts are merged into one.
            candidates: The concepts to reach.
            question: The filters and the ranker.
            top: The number of linking terms per candidate, or 0 for all. If longer paths carry a candidate's score, it
                also gets that many of those, or 20 if `top` is 0.
            more_terms: Each occurrence of a candidate adds five linking terms to it.
            more_candidates: Each occurrence of a linking term adds three candidates that are reached through it.
            without: Concepts to skip in favour of the next best. In these three lists, unknown names are ignored.

        Returns:
            The nodes and links of the paths.

        Raises:
            QuestionError: A start or candidate is unknown, ambiguous, hidden or generic; or a candidate is in `a`.
        """
        return build_picture(
            self._create_context(question, shows_scores=True),
            to_string_list(a),
            to_string_list(candidates),
            require_count("top", top),
            more_terms=to_string_list(more_terms),
            more_candidates=to_string_list(more_candidates),
            without=to_string_list(without),
        )

    def discover_cypher(
        self,
        starts: str | Sequence[str],
        question: Question | None = None,
        *,
        top: int = 20,
        each: bool = False,
        subtypes: bool = False,
        skip_unmatched: bool = False,
        drawn: bool = False,
    ) -> str:
        """Render the Cypher equivalent of `discover`, to paste into Neo4j Browser.

        Args:
            starts: One or more concepts. Several are merged into one start, unless `each` is set.
            question: The filters and the ranker.
            top: The maximum number of candidates per start, or 0 for all.
            each: Whether to render a query for each of `starts`. It implies `skip_unmatched`.
            subtypes: Whether to merge each start with its subtypes.
            skip_unmatched: Whether to skip a start that cannot be used.
            drawn: Whether each row includes some of its paths, so that Browser draws a graph.

        Returns:
            The queries, with literal values in place of parameters.

        Raises:
            QuestionError: A start is unknown, ambiguous, hidden or generic; or the ranker is a trained model.
        """
        context = self._create_context(question)
        discovery = OpenDiscovery(
            context, to_string_list(starts), each=each, subtypes=subtypes, skip_unmatched=skip_unmatched
        )
        return discovery.render_queries(require_count("top", top), drawn=drawn)

    def connect_cypher(
        self, a: str | Sequence[str], c: str, question: Question | None = None, *, top: int = 20, drawn: bool = False
    ) -> str:
        """Render the Cypher equivalent of `connect`, to paste into Neo4j Browser.

        Args:
            a: The start. Several concepts are merged into one.
            c: The other concept.
            question: The filters.
            top: The maximum number of longer paths, or 0 for all.
            drawn: Whether the query returns only the `top` rows, with their paths.

        Returns:
            The query, with literal values in place of parameters. Where `connect` lists both linking terms and paths
            of three hops, there is a query for each, unless `drawn` is set.

        Raises:
            QuestionError: A concept is unknown, ambiguous, hidden or generic; or `c` is in `a`.
        """
        context = self._create_context(question)
        return render_linking_term_query(context, to_string_list(a), c, top=require_count("top", top), drawn=drawn)

    def evidence(
        self, x: str | None = None, y: str | None = None, question: Question | None = None, *, paper: str | None = None
    ) -> pd.DataFrame:
        """List the mentions that join two concepts, or that are in one paper, even negated, hidden or retracted ones.

        Args:
            x: A concept, or None to list a whole paper.
            y: The other concept, or None to list a whole paper.
            question: The filters.
            paper: The id of the paper that the mentions must be in.

        Returns:
            A row for each mention, oldest first, with its triple, paper, sentence and importance. If the scores leak
            and the question does not allow that, they are null and `attrs["scores_withheld"]` is True.

        Raises:
            QuestionError: There are neither two concepts nor a `paper`, or a concept is unknown or ambiguous.
        """
        names = [name for name in (x, y) if name is not None]
        paper_id = None if paper is None else str(paper)
        return self._run_query(question, lambda context: find_evidence(context, names, paper_id), shows_scores=True)

    def pubmed(self, a: str | Sequence[str], c: str, *, before: When | None = None, count: bool = False) -> Search:
        """Build a PubMed search for the papers that name two concepts. No request is sent, unless `count` is set.

        Args:
            a: A concept, or several of which a paper must name one.
            c: The other concept.
            before: Search only for papers before this date.
            count: Whether to send the search to PubMed. It then has inverted MeSH headings in natural order too.

        Returns:
            The search's `query` and `url`, and the `count` of its records if that is requested.

        Raises:
            QuestionError: A concept is unknown or ambiguous.
            ServiceError: PubMed cannot be reached, or reports an error.
        """
        concepts = self._load_snapshot().concepts
        *start_names, name = take_column(concepts, "name", resolve_concepts(concepts, [*to_string_list(a), c]))
        if not start_names:
            raise QuestionError("Name two concepts.")
        names = ["|".join(map(add_natural_order, start_names) if count else start_names), name]
        before_date = parse_first_day(before, "before")
        return count_pair_records(names, before_date) if count else build_search(names, before_date)

    def hide(
        self, *concepts: str, triples: Sequence[tuple[str, str, str]] = (), papers: str | Iterable[str | int] = ()
    ) -> pd.DataFrame:
        """Exclude concepts, triples and papers from links. Without arguments, only list the hidden items.

        The pairs of a hidden triple or paper stay known. Hiding a paper writes a revision, as `load` does.

        Args:
            *concepts: The concepts to hide.
            triples: The triples to hide, each as (subject, predicate, object).
            papers: The ids of the papers to hide.

        Returns:
            All hidden items: id, name, predicate, object, object_name. The last three are missing for a concept. If a
            paper is hidden, a further column `paper` has its id.

        Raises:
            QuestionError: A concept is unknown or ambiguous, no paper states a triple, or a paper is not loaded.
        """
        paper_ids = to_string_list(papers)
        if concepts or triples or paper_ids:
            return hide_items(self._services, concepts, triples, paper_ids)
        return list_hidden_items(self._services)

    def unhide(
        self,
        *concepts: str,
        triples: Sequence[tuple[str, str, str]] = (),
        papers: str | Iterable[str | int] = (),
        everything: bool = False,
    ) -> pd.DataFrame:
        """Undo `hide`.

        Args:
            *concepts: The concepts to unhide.
            triples: The triples to unhide, each as (subject, predicate, object).
            papers: The ids of the papers to unhide.
            everything: Whether to unhide all items.

        Returns:
            The items that are still hidden, as for `hide`.

        Raises:
            QuestionError: No item is specified, or a concept is unknown or ambiguous.
        """
        return unhide_items(self._services, concepts, triples, to_string_list(papers), everything=everything)

    def star(
        self,
        a: str | Sequence[str],
        c: str,
        question: Question | None = None,
        *,
        note: str | None = None,
        expected_note: str | None = None,
        replace_question: bool = False,
    ) -> pd.DataFrame:
        """Save a hypothesis, or update a saved one. A note or a question that is replaced is logged.

        Args:
            a: The start. Several concepts are merged into one.
            c: The candidate.
            question: The question that found it. The default question leaves an existing star's unchanged.
            note: A note of up to 10,000 characters. None leaves an existing star's unchanged.
            expected_note: The note that an existing star must have for it to be replaced, or None for any.
            replace_question: Whether even the default question replaces an existing star's.

        Returns:
            All stars, as for `stars`.

        Raises:
            NoteConflictError: The note would change, and the saved one is not `expected_note`.
            QuestionError: A concept cannot be used under `question`, or `note` is too long.
        """
        question = question or Question()
        return save_star(
            self._services, to_string_list(a), c, question, note, expected_note, replace_question=replace_question
        )

    def restore_star(
        self, a: str | Sequence[str], c: str, question: Question, *, note: str, expected_note: str = ""
    ) -> pd.DataFrame:
        """Save a row of `stars` again, without resolving its ids or its question in the corpus.

        Args:
            a: The ids of the start.
            c: The id of the candidate.
            question: The star's question. If the star exists, it keeps its own.
            note: The star's note.
            expected_note: The note that an existing star must have for it to be replaced.

        Returns:
            All stars, as for `stars`.

        Raises:
            NoteConflictError: The note would change, and the saved one is not `expected_note`.
            QuestionError: `a` is empty, or `note` is too long.
        """
        return restore_star(self._services, to_string_list(a), c, question, note, expected_note)

    def unstar(self, a: str | Sequence[str], c: str, *, expected_note: str | None = None) -> pd.DataFrame:
        """Delete a star. Its note is logged.

        Args:
            a: The concepts of the start.
            c: The candidate.
            expected_note: The note that the star must have, or None for any.

        Returns:
            The remaining stars, as for `stars`.

        Raises:
            NoteConflictError: The saved note is not `expected_note`.
            QuestionError: The pair is not starred.
        """
        return remove_star(self._services, to_string_list(a), c, expected_note)

    def stars(self) -> pd.DataFrame:
        """List the starred hypotheses.

        Returns:
            The stars, oldest first: starts, start_name, id, name, note, question, `options` (the question in plain
            words) and `hidden` (whether one of its concepts is).
        """
        return list_stars(self._services)

    def dossier(
        self,
        path: str | Path | None = None,
        *,
        top: int = 3,
        allow_leak: bool = False,
        track_record: bool | None = None,
    ) -> str:
        """Render the stars' cards, pictures and references, as a self-contained HTML page.

        Args:
            path: The .html file to create, or None to write no file.
            top: The number of paths of each length per star, as for `build_card`.
            allow_leak: Whether to set `Question.allow_leak` for every star.
            track_record: Whether each star has the result of `compute_track_record`. By default it has, unless the
                graph has more than 5 million triples.

        Returns:
            The HTML.

        Raises:
            QuestionError: Nothing is starred.
            LeakError: A star's question reads leaking scores.
            InputError: `path` exists, has another suffix, or has no parent directory.
        """
        output_path = validate_output_path(path, (".html",)) if path else None
        limit = require_count("top", top)
        html = build_dossier(self._services, limit, allow_leak=allow_leak, track_record=track_record).html
        if output_path:
            create_text_file(output_path, html)
        return html

    def export_references(self, path: str | Path | None = None, *, top: int = 3, allow_leak: bool = False) -> str:
        """List the papers that `dossier` cites, in its order, in the RIS format of reference managers.

        Args:
            path: The .ris file to create, or None to write no file.
            top: As for `dossier`.
            allow_leak: As for `dossier`.

        Returns:
            The records.

        Raises:
            QuestionError: Nothing is starred.
            LeakError: A star's question reads leaking scores.
            InputError: `path` exists, has another suffix, or has no parent directory.
        """
        output_path = validate_output_path(path, (".ris",)) if path else None
        ris = build_dossier(self._services, require_count("top", top), allow_leak=allow_leak, track_record=False).ris
        if output_path:
            # Text mode would double the format's carriage returns on Windows.
            with create_atomically(output_path) as temporary_path:
                temporary_path.write_bytes(ris.encode())
        return ris

    def pairs(self, question: Question | None = None, *, top: int = 20) -> pd.DataFrame:
        """Rank the candidate pairs of the whole graph.

        Args:
            question: The filters and the ranker.
            top: The maximum number of pairs, or 0 for all.

        Returns:
            The pairs, best first: a, c, score, a_name, c_name, linking_terms; and hops, if that may exceed 2.
        """
        context = self._create_context(question if top else _apply_two_hop_defaults(question))
        warn_about_incomplete_pairs(context)
        return list_top_pairs(context, require_count("top", top))

    def count_pairs(self, question: Question | None = None) -> int:
        """Count the candidate pairs of the whole graph.

        Args:
            question: The filters.

        Returns:
            The number of pairs.
        """
        return count_candidate_pairs(self._create_context(_apply_two_hop_defaults(question)))

    def write_pairs(self, path: str | Path, question: Question | None = None, *, top: int = 0) -> int:
        """Write the result of `pairs` to a file. It need not fit in memory.

        Args:
            path: The .csv or .parquet file to create.
            question: The filters and the ranker.
            top: The maximum number of pairs, or 0 for all.

        Returns:
            The number of pairs written.

        Raises:
            InputError: `path` exists, has another suffix, or has no parent directory.
        """
        context = self._create_context(question if top else _apply_two_hop_defaults(question))
        warn_about_incomplete_pairs(context)
        return write_candidate_pairs(context, validate_output_path(path, _TABLE_SUFFIXES), require_count("top", top))

    def export(self, path: str | Path, question: Question | None = None) -> dict[str, Any]:
        """Write the links of a question to a file.

        Args:
            path: The .csv, .parquet, .graphml or .npz file to create; or for KGX, an edge file whose name ends with
                edges.tsv. Its node file is created beside it, with nodes.tsv as that ending.
            question: The filters on links.

        Returns:
            The number of `links` and of their `concepts`, KGX's `node_file`, and `leak` if the file has a leak notice.

        Raises:
            InputError: `path` exists, has another suffix, or has no parent directory.
            QuestionError: `question` sets `via_types`, `target_types`, `targets` or `pattern`, which filter paths.
        """
        output_path = validate_output_path(path, (*_TABLE_SUFFIXES, ".graphml", ".npz", "edges.tsv"))
        question = _apply_two_hop_defaults(question)
        shows_scores = output_path.suffix not in (".npz", ".tsv")
        return export_links(self._create_context(question, shows_scores=shows_scores), output_path)

    def find_leak(self, question: Question) -> str | None:
        """Find the leak notice for the numbers that `count_pairs` and `write_pairs` return.

        Args:
            question: The question that was passed to them.

        Returns:
            The notice, or None if the question uses no leaking score.

        Raises:
            LeakError: `question` reads leaking scores without `allow_leak`.
        """
        return decide_leak(self._load_snapshot(), question).notice

    def check(self, question: Question | None = None, *, sample: int = 50, seed: int = 0) -> Check:
        """Compare the answers of Cypher, the sparse engine and a scipy reference on a sample of starts.

        Args:
            question: The filters and the ranker.
            sample: The number of starts, or 0 for all.
            seed: The random seed of the sample.

        Returns:
            The number of starts whose answers differ, and some of the differences.

        Raises:
            DatabaseError: Neo4j cannot be started or reached.
        """

        def compare_engines(context: QueryContext) -> Check:
            with self._services.provider.connect(context.snapshot) as connection:
                result = check_consistency(
                    connection, context.view, require_count("sample", sample), require_count("seed", seed)
                )
            return replace(result, leak=context.leak.notice)

        return self._run_query(_apply_two_hop_defaults(question), compare_engines)

    def evaluate(
        self, cutoff: When, question: Question | None = None, *, undiscovered: str | Path | None = None, **plan: Any
    ) -> Evaluation:
        """Discover from the papers before a date, and measure which candidates were stated from that date on.

        Args:
            cutoff: The date.
            question: The filters and the ranker. Its `before` must be None or equal to `cutoff`.
            undiscovered: A .csv or .parquet file to create, for the candidates that are in no gold standard.
            **plan: The fields of `Plan`, such as `horizon=4`, `filters=True` and `ranking=True`.

        Returns:
            The measurements, with the recipe that `rerun` reads.

        Raises:
            QuestionError: No paper is dated, or the dates or `plan` are inconsistent.
            InputError: `undiscovered` cannot be created, or the external gold standard cannot be read.
        """
        output_path = None if undiscovered is None else validate_output_path(undiscovered, _TABLE_SUFFIXES)
        return run_evaluation(self._services, cutoff, question or Question(), Plan(**plan), output_path)

    def rerun(self, path: str | Path, *, allow_leak: bool = False) -> list[Evaluation]:
        """Repeat saved evaluations.

        Args:
            path: A JSON file with one result of `evaluate`, or a list of them.
            allow_leak: Whether to set `Plan.allow_leak` for each.

        Returns:
            The new results. Their `notes` say which inputs have changed since the file was written.

        Raises:
            InputError: The file holds no such results.
        """
        return rerun_evaluations(self._services, Path(path).expanduser(), allow_leak=allow_leak)

    def replicate(
        self, a: str, c: str, cutoff: When | None, question: Question | None = None, *, allow_leak: bool = False
    ) -> Replication:
        """Replicate one discovery from the papers before a date.

        Args:
            a: The start.
            c: The concept that was discovered.
            cutoff: The date. It is required.
            question: The filters, and the ranker to list first. Its `before` must be None or equal to `cutoff`.
            allow_leak: Whether to set `Question.allow_leak`.

        Returns:
            The rank of C among A's candidates by each ranker, and the pair's linking terms.

        Raises:
            QuestionError: `cutoff` is None, no paper is dated, or a concept is unknown, ambiguous, hidden or generic.
        """
        return replicate_discovery(self._services, a, c, cutoff, question or Question(), allow_leak=allow_leak)

    def _load_snapshot(self) -> Snapshot:
        return self._services.provider.load_snapshot()

    def _run_query[T](
        self,
        question: Question | None,
        query: Callable[[QueryContext], T],
        *,
        shows_scores: bool = False,
        since: date | None = None,
    ) -> T:
        """Call `query` with the context of `question`. If a writer changes the graph meanwhile, retry once."""
        try:
            return query(self._create_context(question, shows_scores=shows_scores, since=since))
        except GraphChangedError:
            self._services.provider.load_snapshot(wait=True)
            return query(self._create_context(question, shows_scores=shows_scores, since=since))

    def _create_context(
        self, question: Question | None, *, shows_scores: bool = False, since: date | None = None
    ) -> QueryContext:
        context = QueryContext(self._services, question, shows_scores=shows_scores, since=since)
        log_leak(context.leak)
        return context


def _apply_two_hop_defaults(question: Question | None) -> Question:
    return (question or Question()).with_two_hop_defaults()
