"""Check that the extra `neural` is installed, before a model that needs it is imported."""

import re
import shlex
import sys
from importlib.util import find_spec

from ..corpus.errors import ClassifierError
from .config import ModelKind


def require_libraries(model: ModelKind) -> None:
    """Raise ClassifierError, with the command that installs them, if `model` needs libraries that are missing."""
    if model == "best":
        return
    # This import is slow, and every command imports this module.
    from importlib.metadata import requires

    requirements = [line.partition(";")[0] for line in requires("semlbd") or () if line.endswith('extra == "neural"')]
    if all(find_spec(re.split(r"\W", requirement)[0]) for requirement in requirements):
        return
    # An environment created by uv has no pip. The command lists the libraries, since semlbd is on no package index.
    installer = [sys.executable, "-m", "pip", "install"]
    if not find_spec("pip"):
        installer = ["uv", "pip", "install", "--python", sys.executable]
    raise ClassifierError(
        "The model `{model}` needs torch and transformers, which are semlbd's extra `neural`. Install it with:\n"
        "  {install_command}",
        model=model,
        install_command=shlex.join([*installer, *requirements]),
    )
