"""Split rows into ranges of similar cost, and process the ranges on a thread pool."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numba
import numpy as np

from ...corpus.progress import report_progress

log = logging.getLogger(__name__)

# The cost of a range, in steps of about a nanosecond. Less than the minimum does not repay the use of a thread. The
# maximum bounds the delay before a KeyboardInterrupt is handled.
_MIN_RANGE_STEPS = 200_000
_MAX_RANGE_STEPS = 200_000_000
_RANGES_PER_THREAD = 4
_PROGRESS_DELAY_SECONDS = 2


def get_thread_count() -> int:
    """Return NUMBA_NUM_THREADS, which defaults to the number of cores that this process may use."""
    return numba.config.NUMBA_NUM_THREADS  # type: ignore


def split_by_work(cumulative_work: np.ndarray, range_work: float) -> list[tuple[int, int]]:
    """Split rows into consecutive ranges.

    Args:
        cumulative_work: Shape (rows + 1,). The total work of the rows before each index.
        range_work: The approximate work of one range.

    Returns:
        At least one `(first, stop)`. Without rows, it is `(0, 0)`.
    """
    thresholds = np.arange(range_work, cumulative_work[-1], range_work).astype(cumulative_work.dtype)
    boundaries = {0, *np.searchsorted(cumulative_work, thresholds).tolist(), len(cumulative_work) - 1}
    return list(pairwise(sorted(boundaries))) or [(0, 0)]


def map_ranges_in_parallel[T](
    process_range: Callable[[int, int], T], cumulative_work: np.ndarray, steps_per_unit: float = 1, stage: str = ""
) -> Iterator[T]:
    """Yield `process_range(first, stop)` for consecutive ranges of rows, in order.

    After an exception, or when the iterator is closed, ranges that have not started are cancelled.

    Args:
        process_range: Called on several threads, unless there is only one range.
        cumulative_work: Shape (rows + 1,). The total work of the rows before each index, in any unit.
        steps_per_unit: The cost of one unit of work, in steps of about a nanosecond.
        stage: The name under which a long run reports its progress. If empty, none is reported.
    """
    range_steps = steps_per_unit * cumulative_work[-1] / (_RANGES_PER_THREAD * get_thread_count())
    range_steps = min(max(range_steps, _MIN_RANGE_STEPS), _MAX_RANGE_STEPS)
    ranges = split_by_work(cumulative_work, range_steps / steps_per_unit)
    if len(ranges) == 1:
        yield process_range(*ranges[0])
        return
    pool = ThreadPoolExecutor(get_thread_count())
    start_time = time.monotonic()
    try:
        for completed_count, result in enumerate(pool.map(lambda row_range: process_range(*row_range), ranges)):
            if stage and time.monotonic() > start_time + _PROGRESS_DELAY_SECONDS:
                report_progress(log, stage, completed_count, len(ranges))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def run_ranges_in_parallel(
    process_range: Callable[[int, int], object], cumulative_work: np.ndarray, steps_per_unit: float = 1, stage: str = ""
) -> None:
    """Run `map_ranges_in_parallel` to completion with the same arguments, and discard the results."""
    for _ in map_ranges_in_parallel(process_range, cumulative_work, steps_per_unit, stage):
        pass
