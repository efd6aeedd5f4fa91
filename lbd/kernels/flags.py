"""The bit flags that a question gives to two concepts x and y, in one byte.

The low four bits describe the direction from x to y, and the high four bits the direction from y to x.
"""

import numpy as np

FIRST_HOP = 1
"""A path's first hop may go from x to y."""
SECOND_HOP = 2
"""A path's second hop may go from x to y."""
KNOWN = 4
"""The pair is known, so y is not a candidate for x."""
LINK = 8
"""A link may be followed from x to y."""

REVERSE = 16
"""The factor that turns a flag into the same flag for the direction from y to x."""
BOTH_DIRECTIONS = 1 + REVERSE
"""The factor that sets a flag for both directions."""

# These two are not part of the byte. They are the bits of a set of path directions.
FORWARD = 1
"""Paths that run from the start to the candidate."""
BACKWARD = 2
"""Paths that run from the candidate to the start."""


def reverse_flags[T: (int, np.ndarray)](flags: T) -> T:
    """Swap the two directions of `flags`, which is one byte or an integer array of them.

    >>> reverse_flags(FIRST_HOP + KNOWN * REVERSE) == FIRST_HOP * REVERSE + KNOWN
    True
    """
    return (flags // REVERSE | flags * REVERSE) & 255
