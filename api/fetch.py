"""The operations that contact NCBI: fetch a topic, and count the records of a search."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import date

from ..corpus.topics import Topic, list_topics
from ..lbd.pubmed import Search, add_natural_order, build_search
from ..loader.fetch.plan import FetchOptions
from .services import WorkspaceServices
from .status import Status, build_status
lazy from ..lbd.concept_lookup import match_concepts, take_column
lazy from ..loader.fetch.client import NcbiClient
lazy from ..loader.fetch.response_store import open_response_store
lazy from ..loader.fetch.topic_download import TopicDownload
lazy from ..loader.fetch.topic_load import download_missing_vocabularies, load_topic


@dataclass(frozen=True, kw_only=True)
class Fetched(Status):
    """The result of `Workspace.fetch`. The counts of papers include those of the linking terms.

    Attributes:
        topic: The topic and its linking terms.
        start: A name or an id for each of the topic's concepts that is in the graph, to pass to `discover`.
        listed: The number of distinct papers that the searches listed.
        records: The number of those for which PubMed's record arrived.
        annotated: The number of those for which PubTator3's annotations arrived.
        missing: The number of those that lack one or both.
        requests: The number of requests that this call sent.
    """

    topic: Topic
    start: list[str]
    listed: int
    records: int
    annotated: int
    missing: int
    requests: int


def fetch_topic(services: WorkspaceServices, options: FetchOptions) -> Fetched:
    """Return the result of `Workspace.fetch`. The write lock is held only while the files are loaded."""
    directory = services.directory
    directory.validate_path()
    with NcbiClient() as client, open_response_store(directory.fetched) as store:
        loaded_topics = list_topics(directory, directory.read_manifest()) if directory.exists() else []
        loaded_topic = next((topic for topic in loaded_topics if topic.query == options.query), None)
        download = TopicDownload(client, store, options, loaded_topic)
        download.report_plan()
        vocabulary_paths = download_missing_vocabularies(client, directory)
        result = download.download_topic()
        manifest = services.writer.write_revision(
            lambda current: load_topic(directory, current, result.topic, result.paths, vocabulary_paths)
        )
    status = build_status(services, manifest)
    return Fetched(
        **{status_field.name: getattr(status, status_field.name) for status_field in fields(status)},
        **asdict(result.counts),
        topic=next(topic for topic in list_topics(directory, manifest) if topic.query == options.query),
        start=_build_start(services, result.topic),
        requests=client.request_count,
    )


def count_pair_records(names: Sequence[str], before: date | None) -> Search:
    """Return the search for the concepts `names` before a date, with its `count`. Raises ServiceError if it fails."""
    search = build_search([add_natural_order(name) for name in names], before)
    with NcbiClient() as client:
        return replace(search, count=client.count_papers(search.query))


def _build_start(services: WorkspaceServices, topic: Topic) -> list[str]:
    """Return the query if it denotes the topic's concept; else each concept's unambiguous name, or its id."""
    concepts = services.provider.load_snapshot().concepts
    query_indices, *topic_matches = match_concepts(concepts, [topic.query, *topic.concepts])
    concept_indices = [concept_index for matches in topic_matches for concept_index in matches]
    if len(query_indices) == 1 and concept_indices in ([], query_indices):
        return [topic.query]
    names = take_column(concepts, "name", concept_indices).tolist()
    ids = take_column(concepts, "id", concept_indices).tolist()
    return [
        name if matches == [concept_index] else concept_id
        for name, concept_id, concept_index, matches in zip(
            names, ids, concept_indices, match_concepts(concepts, names), strict=True
        )
    ]
