"""The cache of results that threads share."""

import threading
from concurrent.futures import ThreadPoolExecutor

from semlbd.api.view_cache import ViewCache


class StubView:
    pass


def test_cached_result_is_returned_while_another_is_computed_once():
    cache = ViewCache(max_size=2)
    view = StubView()
    cache.get_result(view, "cached", lambda: 1)
    has_started = threading.Event()
    may_finish = threading.Event()
    calls = []

    def compute_result():
        calls.append(None)
        has_started.set()
        assert may_finish.wait(60)
        return 2

    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(cache.get_result, view, "slow", compute_result) for _ in range(2)]
        assert has_started.wait(60)
        assert cache.get_result(view, "cached", lambda: None) == 1
        may_finish.set()
        assert [future.result() for future in futures] == [2, 2]
    assert len(calls) == 1
    assert cache.get_result(view, "third", lambda: 3) == 3
    assert cache.get_result(view, "cached", lambda: "evicted") == "evicted"
