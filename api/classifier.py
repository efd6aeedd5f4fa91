"""Train, test, explain and apply the importance classifier."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from ..classifier.config import ModelKind, Rules, Settings
from ..classifier.model_store import ModelStore
from ..classifier.neural_extra import require_libraries
from ..classifier.results import Card, Coverage, Explanation, Labels, Metrics, Pretrained, Reasons
from ..corpus.dates import When, parse_first_day
from ..corpus.errors import ClassifierError
from ..corpus.identifiers import COOCCURRENCE_PREDICATE, normalize_predicate
from ..corpus.manifest import Manifest, Scoring
from ..corpus.messages import Parameter
from ..corpus.workspace_directory import WorkspaceDirectory
from .label_corpus import get_publication_bound, load_temporary_corpus, locate_label_corpus, resolve_label_corpus
from .user_files import validate_output_path
lazy from ..classifier.data_scope import DataScope, create_scope_tables
lazy from ..classifier.evaluate import evaluate_model
lazy from ..classifier.explain import explain_model, explain_statement
lazy from ..classifier.features.extractor import StatementFeatureExtractor
lazy from ..classifier.labels import label_statements
lazy from ..classifier.models.bert.pretrain import pretrain_language_model
lazy from ..classifier.score import compute_scores
lazy from ..classifier.train import train_model
lazy from ..classifier.trained_model import TrainedModel
lazy from ..classifier.transfer import Transfer, find_required_coverage, has_file_labels, require_dates
lazy from ..corpus.revisions import build_rescored_revision
lazy from ..corpus.sql import fetch_row
lazy from ..corpus.tables import create_revision_views, open_corpus
lazy from ..lbd.concept_lookup import resolve_concepts, take_column


class Classifier:
    """The importance classifier of a workspace, available as `Workspace.classifier`.

    Every method raises WorkspaceError if nothing is loaded, and QuestionError for a date that cannot be parsed.
    """

    def __init__(self, directory: WorkspaceDirectory) -> None:
        """Use the corpus and the models in `directory`. `Workspace` creates this object."""
        self._directory = directory
        self._model_store = ModelStore(directory.models)

    def label(
        self,
        rules: Rules | None = None,
        *,
        before: When | None = None,
        after: When | None = None,
        reference: str | Path | None = None,
    ) -> Labels:
        """Label the statements as `train` would, without training.

        Args:
            rules: How statements are labelled, or None for the defaults.
            before: Use only papers before this date.
            after: Use only papers from this date on.
            reference: The directory of a workspace of background literature.

        Returns:
            The number of statements with each label, and examples.

        Raises:
            ClassifierError: The corpus lacks the data that `rules` needs.
        """
        scope = _build_scope(before, after, reference)
        with _open_extractor(self._directory, self._directory.require_manifest()) as extractor:
            create_scope_tables(extractor.db, scope)
            return label_statements(extractor.db, rules or Rules(), has_reference=reference is not None)

    def pretrain(
        self,
        settings: Settings | None = None,
        *,
        before: When | None = None,
        after: When | None = None,
        reference: str | Path | None = None,
        seed: int = 0,
    ) -> Pretrained:
        """Pretrain the language model of `bert` on triples. An interrupted run resumes.

        Args:
            settings: The model's hyperparameters, or None for the defaults.
            before: Use only papers before this date.
            after: Use only papers from this date on.
            reference: The directory of a workspace whose triples are used instead of this corpus's.
            seed: The random seed.

        Returns:
            The description of the pretrained model.

        Raises:
            ClassifierError: A setting does not apply to `bert`, its libraries are missing, or another process is
                training.
        """
        settings = settings or Settings()
        scope = _build_scope(before, after, reference)
        manifest = self._directory.require_manifest()
        settings.require_for("bert")
        require_libraries("bert")
        with self._model_store.acquire_training_lock(), _open_extractor(self._directory, manifest) as extractor:
            scope_summary = create_scope_tables(extractor.db, scope)
            _, pretrained = pretrain_language_model(
                extractor.db, self._model_store, scope, scope_summary, settings, seed
            )
        return pretrained

    def train(
        self,
        rules: Rules | None = None,
        settings: Settings | None = None,
        *,
        model: ModelKind = "best",
        before: When | None = None,
        after: When | None = None,
        reference: str | Path | None = None,
        seed: int = 0,
        labels_from: str | Path | None = None,
    ) -> Card:
        """Train a model, and save it as the latest. Scores change only with `Workspace.score`.

        Args:
            rules: How statements are labelled, or None for the defaults.
            settings: The model's hyperparameters, or None for the defaults.
            model: The kind of model.
            before: Use only papers before this date.
            after: Use only papers from this date on.
            reference: The directory of a workspace of background literature.
            seed: The random seed.
            labels_from: Learn from the labels of another corpus: "biored", which is downloaded on first use, or the
                path of a file or directory. `before` and `after` then select among that corpus's papers.

        Returns:
            The model's card.

        Raises:
            ClassifierError: There are too few labelled statements, a setting does not apply to `model`, its libraries
                are missing, or another process is training.
            InputError: `labels_from` cannot be read.
            ServiceError: BioRED cannot be downloaded.
        """
        rules = rules or Rules()
        settings = settings or Settings()
        scope = _build_scope(before, after, reference)
        manifest = self._directory.require_manifest()
        if labels_from is not None:
            _require_transfer_options(rules, model, scope)
        settings.require_for(model)
        require_libraries(model)
        with self._model_store.acquire_training_lock(), _open_extractor(self._directory, manifest) as extractor:
            if labels_from is None:
                trained_model = train_model(
                    extractor, self._model_store, scope, rules, model, settings, seed, manifest.fingerprint
                )
            else:
                coverage = find_required_coverage(extractor.db, scope.before)
                trained_model = self._train_on_other_corpus(resolve_label_corpus(labels_from), coverage, scope, seed)
            if self._model_store.is_writable:
                trained_model.save(self._model_store)
        return trained_model.card

    def test(self, *, after: When | None = None, on: str | Path | None = None) -> Metrics:
        """Test the latest model on papers that it was not trained on.

        Args:
            after: Use only papers from this date on.
            on: A file to test on instead of this corpus. It is not added to the workspace. If the model learned from
                another corpus and this one has no labels, the default is that other corpus.

        Returns:
            The model's metrics.

        Raises:
            ClassifierError: No model is trained, or there are too few labelled statements to test on.
            InputError: `on` cannot be read.
        """
        manifest = self._directory.require_manifest()
        first_day = parse_first_day(after, "after")
        model = _load_latest_model(self._directory)
        labels_from = model.card.labels_from
        if on is None:
            with _open_extractor(self._directory, manifest) as extractor:
                if labels_from is None or has_file_labels(extractor.db):
                    return evaluate_model(extractor, model, first_day)
            on = locate_label_corpus(labels_from)
        co_mentions = bool(labels_from) and _has_co_mentions(model.card.coverage)
        with (
            load_temporary_corpus(Path(on).expanduser(), co_mentions=co_mentions) as test_corpus,
            _open_extractor(*test_corpus) as extractor,
        ):
            create_revision_views(extractor.db, self._directory, manifest, "home")
            return evaluate_model(replace(extractor, workspace_schema="home"), model, first_day)

    def explain(self, plot: str | Path | None = None) -> Explanation:
        """Rank the latest model's features by SHAP value, and draw the summary plot.

        Args:
            plot: The .png, .svg or .pdf file to create. By default shap.png in the model's directory is overwritten.

        Returns:
            The ranked features, and the path of the plot.

        Raises:
            ClassifierError: No model is trained, or it cannot be explained.
            InputError: `plot` exists, has another suffix, or has no parent directory.
        """
        manifest = self._directory.require_manifest()
        plot_path = validate_output_path(plot, (".png", ".svg", ".pdf")) if plot else None
        model = _load_latest_model(self._directory)
        default_path = self._model_store.path / model.card.name / "shap.png"
        with _open_extractor(self._directory, manifest) as extractor:
            return explain_model(extractor, model, plot_path or default_path, overwrite=plot_path is None)

    def reasons(self, subject: str, predicate: str, object: str, *, paper: str | None = None) -> Reasons:
        """Explain the latest model's score for one statement.

        Args:
            subject: The id or name of the triple's subject.
            predicate: The triple's predicate.
            object: The id or name of the triple's object.
            paper: The id of a paper that states the triple. By default the first one.

        Returns:
            The score, and the features that contribute most to it.

        Raises:
            ClassifierError: No model is trained, or there is no such statement.
            QuestionError: `subject` or `object` denotes no single concept.
        """
        with _open_extractor(self._directory, self._directory.require_manifest()) as extractor:
            concepts = extractor.db.sql("FROM concepts LEFT JOIN synonyms USING (id)").to_arrow_table()
            subject_id, object_id = take_column(concepts, "id", resolve_concepts(concepts, [subject, object]))
            model = _load_latest_model(self._directory)
            return explain_statement(extractor, model, [subject_id, normalize_predicate(predicate), object_id], paper)

    def _train_on_other_corpus(self, labels_from: str, coverage: Coverage, scope: DataScope, seed: int) -> TrainedModel:
        transfer = Transfer(labels_from, coverage, get_publication_bound(labels_from))
        if transfer.published_before and scope.before and transfer.published_before <= scope.before:
            scope = replace(scope, before=None)
        path = locate_label_corpus(labels_from)
        with (
            load_temporary_corpus(path, co_mentions=_has_co_mentions(coverage)) as (directory, manifest),
            _open_extractor(directory, manifest) as extractor,
        ):
            if scope.before or scope.after:
                require_dates(extractor.db, labels_from)
            rules = Rules(labels="files")
            return train_model(
                extractor, self._model_store, scope, rules, "best", Settings(), seed, manifest.fingerprint, transfer
            )


def build_scored_revision(
    directory: WorkspaceDirectory, current: Manifest, threshold: float | None, *, from_files: bool, again: bool
) -> Manifest:
    """Build the revision that follows `current` in `directory`, with new scores.

    `Workspace.score` documents the other parameters and the errors.

    Returns:
        The manifest of the uncommitted revision, or `current` if nothing changes.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise ClassifierError(
            "{threshold} must be from 0 to 1, not {value}.", threshold=Parameter("threshold"), value=threshold
        )
    with _open_extractor(directory, current) as extractor:
        if from_files:
            _require_file_scores(extractor)
            scoring = Scoring()
            scores = None
        else:
            model = _load_latest_model(directory)
            scoring = Scoring(model.threshold, model.card.name, model.card.data_before)
            scores = compute_scores(extractor, model, only_new=current.scoring.model == scoring.model and not again)
    if threshold is not None:
        # Scores are integer percentages, so the threshold 0.555 flags scores of at least 56.
        scoring = replace(scoring, threshold=math.ceil(round(100 * threshold, 6)))
    rescored = build_rescored_revision(directory, current, scoring, scores)
    return current if rescored.fingerprint == current.fingerprint else rescored


def _require_transfer_options(rules: Rules, model: ModelKind, scope: DataScope) -> None:
    conflicts = [
        Parameter(name) for name, value in asdict(rules).items() if value not in (getattr(Rules, name), "files")
    ]
    conflicts += [Parameter("model", model)] if model != "best" else []
    conflicts += [Parameter("reference")] if scope.reference else []
    if conflicts:
        raise ClassifierError(
            "{labels_from} trains the model best on the other corpus's own labels, and cannot be used with {conflict}.",
            labels_from=Parameter("labels_from"),
            conflict=conflicts[0],
        )


def _has_co_mentions(coverage: Coverage | None) -> bool:
    return coverage is not None and COOCCURRENCE_PREDICATE in coverage["predicates"]


def _require_file_scores(extractor: StatementFeatureExtractor) -> None:
    (scored_count,) = fetch_row(extractor.db, "SELECT count(given) FROM statements")
    if not scored_count:
        raise ClassifierError(
            "No loaded file has the column `importance`. Omit {from_files}.", from_files=Parameter("from_files")
        )


@contextmanager
def _open_extractor(directory: WorkspaceDirectory, manifest: Manifest) -> Iterator[StatementFeatureExtractor]:
    with open_corpus(directory, manifest) as db:
        yield StatementFeatureExtractor(db)


def _load_latest_model(directory: WorkspaceDirectory) -> TrainedModel:
    return TrainedModel.load_latest(ModelStore(directory.models))


def _build_scope(before: When | None, after: When | None, reference: str | Path | None) -> DataScope:
    reference_path = None if reference is None else WorkspaceDirectory(Path(reference)).path
    return DataScope(parse_first_day(before, "before"), parse_first_day(after, "after"), reference_path)
