"""Repeated training of each model, and the classifier's commands."""

import json

import numpy as np
import pandas as pd

from semlbd.api import Settings
from semlbd.classifier.models.mlp import compute_sampling_rates
from support.classifier import FAST_SETTINGS, create_classifier, for_each_model
from support.factories import write_text


@for_each_model
def test_fitted_model_depends_on_seed_but_not_on_papers_after_cutoff(sample_file, tmp_path, model):
    rows = pd.read_csv(sample_file, dtype=str)
    rows[rows["date"] < "2015"].to_csv(tmp_path / "earlier.csv", index=False)
    results = {}
    for name, path, seed in [
        ("all", sample_file, 0),
        ("earlier", tmp_path / "earlier.csv", 0),
        ("reseeded", sample_file, 1),
    ]:
        classifier = create_classifier(tmp_path / name, path)
        card = classifier.train(None, FAST_SETTINGS[model], model=model, before=2015, seed=seed)
        checksums = json.loads((tmp_path / name / "models/1/card.json").read_text())["files"]
        results[name] = (card.threshold, card.validation_auroc, checksums)
    assert {name.rpartition(".")[2] for name in checksums} == {"json", "parquet", "safetensors"}
    assert (card.before, card.data_before, card.newest_paper, card.seed) == (
        "2015-01-01",
        "2015-01-01",
        "2014-12-31",
        1,
    )
    assert results["all"] == results["earlier"] != results["reseeded"]


def test_mlp_settings_change_model_and_search_improves_auroc(sample_file, tmp_path):
    classifier = create_classifier(tmp_path / "workspace", sample_file)
    variants = [{}, {"depth": 1}, {"dropout": 0.5}, {"class_weight": 5}, {"under_sampling": 0}, {"search": True}]
    cards = [classifier.train(None, Settings(epochs=3, **overrides), model="features") for overrides in variants]
    assert len({card.validation_auroc for card in cards}) == len(variants)
    assert cards[-1].validation_auroc > cards[0].validation_auroc
    assert cards[2].settings["textrank"].items() >= {"depth": 4, "dropout": 0.5, "under_sampling": 1}.items()


def test_sampling_rates_follow_under_sampling_ratio():
    labels = np.arange(100) < 20
    assert [compute_sampling_rates(labels, ratio) for ratio in (0, 1, 2, 9)] == [[1, 1], [0.25, 1], [0.5, 1], [1, 1]]


def test_classifier_commands_label_train_test_score_and_explain(run_cli, deferred_publication, sample_file, tmp_path):
    run_cli("load", sample_file)
    vector_path = write_text(tmp_path / "words", "treats 1 0\nprevents 1 1")
    assert run_cli("classifier", "label", "--word-vectors", vector_path, "--format", "json").json["in_band"] > 0
    assert "exact matches label" in run_cli("classifier", "label").out
    assert "depth 2" in run_cli("classifier", "train", "--model", "features", "--depth", 2, "--epochs", 2).out
    assert run_cli("classifier", "train", "--before", 2015, "--format", "json").json["model"] == "best"
    test_result = run_cli("classifier", "test", "--after", 2015, "--format", "json").json
    assert {"examples", "auroc", "accuracy", "balanced_accuracy", "f1"} < set(test_result)
    assert test_result["intervals"]["auroc"]["value"] == test_result["auroc"]
    assert "majority class" in run_cli("classifier", "test").out
    assert "20 or more" in run_cli("score").out
    assert run_cli("classifier", "explain", "--format", "json").json["plot"].endswith("models/2/shap.png")
    row = pd.read_csv(sample_file).iloc[0]
    assert "typical chance" in run_cli("classifier", "explain", row.subject_name, row.predicate.lower(), row.object).out
    assert "No paper states" in run_cli("classifier", "explain", row.subject, "CURES", row.object).err
    assert run_cli("classifier", "explain", row.subject).code == 2
