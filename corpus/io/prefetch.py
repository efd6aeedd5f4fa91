"""Overlap the production of batches with their consumption."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor


def prefetch_items[T](items: Iterator[T]) -> Iterator[T]:
    """Yield `items`, producing each on a second thread while the caller processes the one before. None ends them."""
    with ThreadPoolExecutor(1) as pool:
        next_item = pool.submit(next, items, None)
        while (item := next_item.result()) is not None:
            next_item = pool.submit(next, items, None)
            yield item
