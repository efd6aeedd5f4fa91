"""Training, testing and scoring with the classifier."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from semlbd.api import ClassifierError, InputError, Rules, Settings, write_sample
from semlbd.classifier.calibration import find_best_threshold, fit_calibration
from semlbd.classifier.metrics import compute_metric_table
from semlbd.classifier.model_store import ModelStore
from semlbd.classifier.models.base import Examples
from semlbd.classifier.models.linear import LinearModel
from semlbd.classifier.trained_model import TrainedModel
from support.classifier import FAST_SETTINGS, STATEMENT_KEY, create_classifier, read_scores
from support.corpus import Corpus
from support.factories import write_rows, write_text


def test_reference_frequencies_exclude_papers_after_cutoff(sample_file, tmp_path, caplog):
    template = "paper,date,subject,predicate,object\nr1,{},SYN0000050,p,x\nr2,{},SYN0000050,p,y"
    classifier = create_classifier(tmp_path / "workspace", sample_file)
    for name, dates, paper_count, data_before in [
        ("dated", (2000, 2020), 1, "2015-01-01"),
        ("undated", ("", ""), 2, None),
    ]:
        Corpus(tmp_path / name).load(write_text(tmp_path / f"{name}.csv", template.format(*dates)))
        assert classifier.train(before=2015, reference=tmp_path / name).data_before == data_before
        frequencies = TrainedModel.load_latest(ModelStore(tmp_path / "workspace/models")).frequencies.concepts
        assert frequencies.to_pylist()[0] == {"id": "SYN0000050", "papers": paper_count}
    assert "has no dates" in caplog.text


def test_evaluation_excludes_training_papers(sample_file, tmp_path):
    classifier = create_classifier(tmp_path / "workspace", sample_file)
    card = classifier.train()
    labels = classifier.label()
    held_out_count = labels.important + labels.unimportant - card.examples
    assert classifier.test().examples == classifier.test(on=sample_file).examples == held_out_count > 0
    write_sample(tmp_path / "other.csv", 12_000, seed=1)
    result = classifier.test(on=tmp_path / "other.csv")
    assert 0.7 < result.intervals.loc["auroc", "low"] < result.auroc < result.intervals.loc["auroc", "high"]


def test_linear_model_equals_regression_on_standardized_inputs():
    generator = np.random.default_rng(0)
    numbers = 10 + 5 * generator.standard_t(3, 2000)
    codes = generator.integers(3, size=2000)
    labels = generator.random(2000) < expit(numbers / 5 - 3 + codes)
    inputs = np.column_stack([np.where(np.arange(2000) % 9, numbers, np.nan), np.where(codes < 2, codes, np.nan)])
    model, _ = LinearModel.fit(inputs, [2], Examples(pa.table({}), labels, np.arange(2000) % 5))
    standardized = np.nan_to_num(StandardScaler().fit_transform(inputs[:, :1])).clip(-3, 3)
    design_matrix = np.column_stack([standardized, 2.5 * (codes == 0), 2.5 * (codes == 1)])
    expected = LogisticRegression(alpha=400, tol=1e-8).fit(design_matrix, labels).decision_function(design_matrix)
    assert model.predict_logits(inputs) == pytest.approx(expected, abs=1e-3)


def test_metrics_match_scikit_learn():
    generator = np.random.default_rng(0)
    labels = generator.random(400) < 0.3
    probabilities = expit(labels + generator.normal(size=400)).round(1)
    predictions = probabilities > 0.6
    papers = np.arange(400) // 4
    table = compute_metric_table(labels, probabilities, predictions, papers)
    for name in ["accuracy", "balanced_accuracy", "f1", "precision", "recall"]:
        assert table.loc[name, "value"] == pytest.approx(getattr(metrics, f"{name}_score")(labels, predictions))
    assert table.loc["auroc", "value"] == pytest.approx(metrics.roc_auc_score(labels, probabilities))
    assert table["majority_class"].tolist() == pytest.approx([0.5, 1 - labels.mean(), 0.5, 0, 0, 0])

    # The bootstrap resamples papers, so duplicating statements within a paper narrows no interval.
    duplicated_arrays = [np.repeat(array, 5) for array in (labels, probabilities, predictions, papers)]
    pd.testing.assert_frame_equal(compute_metric_table(*duplicated_arrays), table)


def test_calibration_recovers_weights_and_threshold_maximizes_f_beta():
    generator = np.random.default_rng(0)
    outputs = generator.normal(size=(20_000, 2))
    labels = generator.random(20_000) < expit(2 * outputs[:, 0] - 0.1 * outputs[:, 1] - 1)
    weights, offset = fit_calibration(outputs, labels)
    assert [*weights, offset] == pytest.approx([2, 0, -1], abs=0.07)
    scores = np.rint(100 * expit(outputs @ weights + offset)).astype(np.int8)
    expected = max(range(1, 100), key=lambda threshold: metrics.fbeta_score(labels, scores >= threshold, beta=0.5))
    assert find_best_threshold(scores, labels) == expected


def test_mlp_set_uses_network_with_most_available_features(tmp_path):
    """Only the hierarchy depth separates the classes, and half of the concepts have no depth."""
    rows = [
        {"paper": n // 4, "subject": f"C{n:07}", "predicate": "p", "object": "C9999999", "importance": n % 2}
        for n in range(1200)
    ]
    hierarchy = [f"C{n:07}|A{n}|1|A0|MSH||{'A0' + '.A1' * 5 * (n % 2)}|||" for n in [*range(600), 9999999]]
    table_path = write_rows(tmp_path / "rows.csv", rows)
    hierarchy_path = write_text(tmp_path / "hierarchy", "\n".join(hierarchy))
    classifier = create_classifier(tmp_path / "workspace", table_path, hierarchy_path)
    card = classifier.train(model="features")
    assert list(card.settings) == ["depth", "basic"]
    assert card.settings["depth"]["examples"] < card.settings["basic"]["examples"] == card.examples
    shallow, deep, unknown = (classifier.reasons(f"C{n:07}", "p", "C9999999") for n in (0, 1, 601))
    assert shallow.chance < 0.1 < 0.4 < unknown.chance < 0.6 < 0.9 < deep.chance
    assert deep.reasons.loc[0, ["feature", "value"]].tolist() == ["subject_depth", "6"]


@pytest.mark.parametrize("model", ["best", "features"])
def test_model_trained_on_bodies_scores_abstract_only_statements(tmp_path, model):
    """In the bodies, a statement with three mentions is important, and a statement with one is not."""
    training_mentions = [("key", "abstract"), *[("key", "results")] * 3, ("aside", "results")]
    mentions_by_paper = {str(n): training_mentions for n in range(200)}
    mentions_by_paper["new"] = [*[("key", "abstract")] * 3, ("aside", "abstract")]
    rows = [
        {"paper": paper, "subject": f"{role} {paper}", "predicate": "p", "object": "x", "section": section}
        for paper, mentions in mentions_by_paper.items()
        for role, section in mentions
    ]
    classifier = create_classifier(tmp_path / "workspace", write_rows(tmp_path / "rows.csv", rows))
    threshold = classifier.train(model=model).threshold
    key_score = classifier.reasons("key new", "p", "x").importance
    aside_score = classifier.reasons("aside new", "p", "x").importance
    assert aside_score < threshold <= key_score


@pytest.mark.parametrize("model", ["best", "bert"])
def test_scoring_after_load_is_incremental(workspace, sample_file, tmp_path, monkeypatch, model):
    workspace.load(sample_file)
    workspace.classifier.train(None, FAST_SETTINGS[model], model=model)
    initial_status = workspace.score()
    initial_scores = read_scores(workspace)

    rows = pd.read_csv(sample_file, dtype=str)
    complete_keys = rows.dropna().set_index(STATEMENT_KEY).index
    top_paper = initial_scores[initial_scores.index.isin(complete_keys)].idxmax()[0]
    unchanged_rows, extended_rows = (rows[rows["paper"] == paper] for paper in rows["paper"].unique()[:2])
    changes = [
        unchanged_rows,
        extended_rows.head(1).assign(section="appendix", sentence="New"),
        rows[rows["paper"] == top_paper].assign(paper="x", date="1960"),
    ]
    pd.concat(changes).to_csv(tmp_path / "changes.csv", index=False)
    invalidated_count = len(extended_rows.drop_duplicates(STATEMENT_KEY))
    assert workspace.load(tmp_path / "changes.csv").scored == initial_status.scored - invalidated_count

    batch_sizes = []
    predict_probabilities = TrainedModel.predict_probabilities

    def record_batch_size(trained_model, batch):
        batch_sizes.append(len(batch))
        return predict_probabilities(trained_model, batch)

    monkeypatch.setattr(TrainedModel, "predict_probabilities", record_batch_size)
    status = workspace.score()
    assert status.scored == status.statements
    assert 0 < sum(batch_sizes) < status.statements / 4
    # The copy dated 1960 is an earlier report of the top statement. BERT sees only the triple, and ignores that.
    top_key = initial_scores.idxmax()
    assert (read_scores(workspace)[top_key] < initial_scores.max()) == (model == "best")
    assert workspace.score(again=True) == status

    workspace.unload(tmp_path / "changes.csv")
    workspace.score()
    assert read_scores(workspace)[top_key] == initial_scores.max()


def test_failed_operations_raise_specific_errors_and_keep_scores(workspace, sample_file, tmp_path):
    workspace.load(sample_file)
    classifier = workspace.classifier
    with pytest.raises(ClassifierError, match="No model"):
        classifier.test()
    classifier.train()
    initial_status = workspace.score()
    with pytest.raises(ClassifierError, match="Training needs both classes"):
        classifier.train(before=1972)
    with pytest.raises(InputError, match="line 2"):
        classifier.train(Rules(word_vectors=write_text(tmp_path / "vectors", "treats 1 2\ncauses 1")))
    with pytest.raises(ClassifierError, match="`depth` is for `model='features'`"):
        classifier.train(None, Settings(depth=2))
    with (
        ModelStore(workspace.path / "models").acquire_training_lock(),
        pytest.raises(ClassifierError, match="Another model"),
    ):
        classifier.train()
    assert workspace.score() == initial_status

    (workspace.path / "models/1/blend.json").write_text("{}")
    with pytest.raises(ClassifierError, match="is damaged"):
        workspace.score(again=True)
    assert workspace.status().important == initial_status.important


def test_training_on_single_class_raises_error(tmp_path):
    rows = [{"paper": n, "subject": "a", "predicate": "p", "object": n, "importance": 1} for n in range(50)]
    with pytest.raises(ClassifierError, match="50 important and 0 unimportant"):
        create_classifier(tmp_path / "workspace", write_rows(tmp_path / "rows.csv", rows)).train()
