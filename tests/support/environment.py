"""Paths of the project, and the check for optional test resources."""

import os
import sys
from pathlib import Path

import pytest

PROJECT_ROOT = Path(__file__).resolve().parents[2]
SEMLBD_EXECUTABLE = str(Path(sys.executable).with_name("semlbd"))


def require_resource(is_available, reason):
    """Skip the test with `reason` unless `is_available`, or fail it if SEMLBD_TEST_ALL is set."""
    if not is_available:
        (pytest.fail if os.environ.get("SEMLBD_TEST_ALL") else pytest.skip)(reason)
