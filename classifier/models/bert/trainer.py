"""The training loop of both BERT stages. It runs on the devices that accelerate finds, and resumes from checkpoints."""

import hashlib
import logging
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ....corpus.io.atomic_write import write_atomically
from ....corpus.manifest import compute_digest
from ....corpus.progress import report_progress

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 30.0
_WARM_UP_FRACTION = 0.05
_PROGRESS_INTERVAL_STEPS = 20


class Objective(nn.Module):
    """A network with its training data. Calling it with a random generator samples a batch and returns the loss.

    A checkpoint's keys are the parameters' attribute paths, so a subclass must assign `network` first.

    Attributes:
        word_embeddings: The network's token embeddings. They are its only large parameter, and a batch uses few rows.
    """

    word_embeddings: nn.Embedding


def compute_checkpoint_name(arrays: Sequence[np.ndarray], *settings: object) -> str:
    """Return a digest of the training data `arrays` and `settings`. A run resumes only from one with the same name."""
    array_digests = [hashlib.sha256(np.ascontiguousarray(array).data).hexdigest() for array in arrays]
    return compute_digest(array_digests, *settings)


def run_training_loop(
    objective: Objective, step_count: int, learning_rate: float, seed: int, checkpoint_prefix: Path, stage: str
) -> None:
    """Minimize `objective` with Adam, in place, and leave it in evaluation mode.

    Args:
        objective: The network and its data.
        step_count: The total number of batches, which is divided among the processes.
        learning_rate: The base rate, which is scaled by a linear warm-up and a linear decay.
        seed: The random seed.
        checkpoint_prefix: The start of the checkpoint's path. Its name must identify the data and the settings.
        stage: The name of the stage in progress reports.
    """
    accelerator = Accelerator()
    # Sparse updates make training fast on a CPU. A GPU does not need them, and processes cannot synchronize them.
    embeddings = objective.word_embeddings
    embeddings.sparse = accelerator.device.type == "cpu" and accelerator.num_processes == 1
    objective.to(accelerator.device).train()
    if embeddings.sparse:
        embedding_optimiser = torch.optim.SparseAdam([embeddings.weight])
    else:
        embedding_optimiser = torch.optim.Adam([embeddings.weight], fused=True)
    other_parameters = [parameter for parameter in objective.parameters() if parameter is not embeddings.weight]
    optimisers = [embedding_optimiser, torch.optim.Adam(other_parameters, fused=True)]

    process_count = accelerator.num_processes
    local_step_count = (step_count + process_count - 1) // process_count
    checkpoint_path = checkpoint_prefix.with_name(f"{checkpoint_prefix.name}-{process_count}.safetensors")
    first_step = _restore_checkpoint(checkpoint_path, objective, optimisers)
    if first_step:
        log.warning("%s resumes at step %s of %s.", stage, f"{first_step:,}", f"{local_step_count:,}")
    prepared_objective, *prepared_optimisers = accelerator.prepare(objective, *optimisers)

    last_save_time = time.monotonic()
    for step in range(first_step, local_step_count):
        # Each step is seeded separately, so a resumed run gives the same model as an uninterrupted one.
        generator = np.random.default_rng([seed, step, accelerator.process_index])
        torch.manual_seed(int(generator.integers(2**63)))
        loss = prepared_objective(generator)
        accelerator.backward(loss)
        schedule_factor = min((step + 1) / (_WARM_UP_FRACTION * local_step_count), 1 - step / local_step_count)
        for optimiser in prepared_optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * schedule_factor
            optimiser.step()
            optimiser.zero_grad()
        if accelerator.is_main_process and step % _PROGRESS_INTERVAL_STEPS == 0:
            report_progress(log, stage, step + 1, local_step_count, "steps", detail=f"loss {loss.item():.3f}")
        if accelerator.is_main_process and time.monotonic() - last_save_time >= CHECKPOINT_SECONDS:
            _save_checkpoint(checkpoint_path, objective, optimisers, step + 1)
            last_save_time = time.monotonic()
    objective.eval()
    if accelerator.is_main_process:
        checkpoint_path.unlink(missing_ok=True)


def _save_checkpoint(
    path: Path, objective: Objective, optimisers: list[torch.optim.Optimizer], completed_step_count: int
) -> None:
    """Write the weights and the optimiser states as safetensors, because accelerate's checkpoints use pickle."""
    tensors = {f"weight {name}": parameter.detach() for name, parameter in objective.named_parameters()}
    for optimiser_index, optimiser in enumerate(optimisers):
        for parameter_index, state in optimiser.state_dict()["state"].items():
            for name, value in state.items():
                tensors[f"state {optimiser_index} {parameter_index} {name}"] = torch.as_tensor(value)
    with write_atomically(path) as temporary_path:
        save_file(tensors | {"steps": torch.tensor(completed_step_count)}, temporary_path)


def _restore_checkpoint(path: Path, objective: Objective, optimisers: list[torch.optim.Optimizer]) -> int:
    """Load the checkpoint at `path`, and return its number of completed steps, or 0 if it is missing or corrupt."""
    try:
        tensors = load_file(path)
    except (FileNotFoundError, SafetensorError):
        return 0
    for name, parameter in objective.named_parameters():
        parameter.data.copy_(tensors[f"weight {name}"])
    for optimiser_index, optimiser in enumerate(optimisers):
        state: dict[int, dict[str, Tensor | int]] = {}
        for key, tensor in tensors.items():
            if not key.startswith(f"state {optimiser_index} "):
                continue
            parameter_index, name = key.split()[2:]
            # SparseAdam stores its step count as a Python integer.
            value = tensor.clone() if tensor.is_floating_point() else int(tensor)
            state.setdefault(int(parameter_index), {})[name] = value
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(tensors["steps"])
