"""Reuse, resumption and distribution of BERT training."""

import json
import logging
import shutil
import socket
import subprocess
import sys

import pytest
from safetensors.numpy import load_file

from semlbd.api import ClassifierError, Settings
from semlbd.classifier.models.bert import trainer
from support.environment import SEMLBD_EXECUTABLE

SMALL_SETTINGS = Settings(layers=1)


def read_weights(workspace, model_name):
    tensors = load_file(workspace.path / "models" / model_name / "model.safetensors")
    return {key: tensor.tobytes() for key, tensor in tensors.items()}


def test_pretrained_model_is_reused_only_if_size_and_cutoff_match(labelled_workspace):
    def train_model(settings=None, **date_range):
        card = labelled_workspace.classifier.train(None, settings, model="bert", **date_range)
        return card.settings["pretrained"]["name"], card.data_before

    assert labelled_workspace.classifier.pretrain(Settings(layers=1, vocabulary=20), before=2015).vocabulary == 20
    assert train_model(before=2016) == ("pretrained-1", "2016-01-01")
    assert train_model(before=2012) == ("pretrained-2", "2012-01-01")
    assert train_model(Settings(vocabulary=30)) == ("pretrained-3", None)
    assert labelled_workspace.classifier.pretrain(Settings(layers=1, vocabulary=500)).vocabulary == 64
    assert train_model(Settings(vocabulary=500)) == ("pretrained-4", None)
    with pytest.raises(ClassifierError, match="no statements to pretrain on"):
        labelled_workspace.classifier.pretrain(before=1900)


@pytest.mark.parametrize(("stage", "model_name"), [("Pretraining", "pretrained-1"), ("Fine-tuning", "1")])
def test_interrupted_training_resumes_to_identical_weights(labelled_workspace, monkeypatch, caplog, stage, model_name):
    labelled_workspace.classifier.train(None, SMALL_SETTINGS, model="bert")
    expected_weights = read_weights(labelled_workspace, model_name)
    shutil.rmtree(labelled_workspace.path / "models")

    def interrupt_at_step_21(record):
        if record.getMessage().startswith(f"{stage}: 21 of "):
            raise KeyboardInterrupt
        return True

    caplog.set_level(logging.INFO)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        patch.setattr(trainer.log, "filters", [interrupt_at_step_21])
        labelled_workspace.classifier.train(None, SMALL_SETTINGS, model="bert")
    labelled_workspace.classifier.train(None, SMALL_SETTINGS, model="bert")
    assert f"{stage} resumes at step 20 " in caplog.text
    assert read_weights(labelled_workspace, model_name) == expected_weights
    assert not list((labelled_workspace.path / "models/checkpoints").iterdir())


def test_distributed_training_with_two_processes_produces_one_model(labelled_workspace, monkeypatch):
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        f"--master-port={port}",
        "--no-python",
    ]
    command = ["classifier", "train", "--model=bert", "--layers=1", "--format=json", "-w", str(labelled_workspace.path)]
    result = subprocess.run([*launcher, SEMLBD_EXECUTABLE, *command], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "Fine-tuning: 1 of 50 steps" in result.stderr
    assert json.loads(result.stdout)["validation_auroc"] > 0.9
    assert labelled_workspace.classifier.test().auroc > 0.9
