"""A cached property for objects that threads share."""

import threading
from collections.abc import Callable
from typing import Any, Self, overload


class locked_cached_property[T]:
    """Like `functools.cached_property`, but concurrent readers wait for one computation of the value.

    Each property of each instance has its own lock, so different values can be computed in parallel. An exception is
    not cached. Properties must not depend on each other cyclically.
    """

    def __init__(self, compute_value: Callable[[Any], T]) -> None:
        """Decorate the method `compute_value`."""
        self._compute_value = compute_value
        self._name = compute_value.__name__
        self.__doc__ = compute_value.__doc__

    @overload
    def __get__(self, instance: None, owner: type | None = None) -> Self: ...

    @overload
    def __get__(self, instance: object, owner: type | None = None) -> T: ...

    def __get__(self, instance: object, owner: type | None = None) -> Self | T:
        """Return the value for `instance`. Once it is stored there, attribute lookup bypasses this descriptor."""
        if instance is None:
            return self
        attributes = instance.__dict__
        # `dict.setdefault` is atomic, so all threads get the same lock.
        with attributes.setdefault(f"_{self._name}_lock", threading.Lock()):
            if self._name not in attributes:
                attributes[self._name] = self._compute_value(instance)
            return attributes[self._name]
