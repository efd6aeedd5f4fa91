"""Load a managed workspace without starting Neo4j."""

from contextlib import contextmanager

import pytest

from semlbd.loader.publish.backend import ManagedBackend


@contextmanager
def defer_publication():
    """Make a stopped managed server defer the first revision too, in this process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ManagedBackend, "can_defer", lambda backend, _manifest: not backend.server.find_process())
        yield
