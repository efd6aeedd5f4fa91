"""`locked_cached_property` under concurrent access."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from semlbd.lbd.locked_property import locked_cached_property

TIMEOUT_SECONDS = 30


def test_concurrent_readers_share_one_computation():
    class Subject:
        @locked_cached_property
        def value(self):
            time.sleep(0.05)
            return object()

    subject = Subject()
    with ThreadPoolExecutor(8) as pool:
        values = set(pool.map(lambda _: subject.value, range(8)))
    assert values == {subject.value}


def test_different_properties_are_computed_in_parallel():
    barrier = threading.Barrier(2, timeout=TIMEOUT_SECONDS)

    class Subject:
        @locked_cached_property
        def first(self):
            return barrier.wait()

        @locked_cached_property
        def second(self):
            return barrier.wait()

    subject = Subject()
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda name: getattr(subject, name), ["first", "second"])) == {0, 1}


def test_an_exception_is_not_cached():
    divisors = [1, 0]

    class Subject:
        @locked_cached_property
        def value(self):
            return 1 / divisors.pop()

    subject = Subject()
    with pytest.raises(ZeroDivisionError):
        _ = subject.value
    assert subject.value == 1
