"""KeyboardInterrupt in a parallel kernel."""

import time

import numpy as np
import pytest

from semlbd.lbd.kernels import parallel


def test_keyboard_interrupt_cancels_pending_ranges():
    started_ranges = []

    def process_range(start, stop):
        started_ranges.append((start, stop))
        if start == 0:
            raise KeyboardInterrupt
        time.sleep(0.05)

    with pytest.raises(KeyboardInterrupt):
        parallel.run_ranges_in_parallel(process_range, np.arange(2001) * 10**9)
    assert len(started_ranges) < 1000
