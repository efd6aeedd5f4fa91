"""The interface that both discovery engines implement."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ..resolved_question import ResolvedQuestion
from ..results import Candidates, LinkingTerms, LongPaths, ThreeHopPaths
from ..snapshot.triples import CsrLists


class DiscoveryEngine(ABC):
    """Answers open and closed discovery on one snapshot's revision. Concepts are indices into that snapshot."""

    @abstractmethod
    def discover(self, criteria: ResolvedQuestion, starts: CsrLists, top: int) -> Candidates:
        """Rank the candidates of each start.

        Args:
            criteria: The question.
            starts: A row for each start, with the concepts that are merged into it.
            top: The maximum number of candidates per start, or 0 for all.

        Returns:
            The candidates, sorted by start, then by descending score, then by concept index.
        """

    @abstractmethod
    def connect(self, criteria: ResolvedQuestion, members: Sequence[int], c: int) -> LinkingTerms:
        """Return the linking terms under `criteria` between the start made of `members` and the concept `c`."""

    @abstractmethod
    def find_three_hop_paths(
        self, criteria: ResolvedQuestion, members: Sequence[int], c: int, top: int
    ) -> ThreeHopPaths:
        """Return the `top` paths A - b - d - C under `criteria`, or all if `top` is 0.

        A is the start made of `members`, and C is the concept `c`. Neither b nor d is one of those. `criteria` has no
        pattern, and its `hops` is ignored.
        """

    @abstractmethod
    def find_pattern_paths(self, criteria: ResolvedQuestion, members: Sequence[int], c: int, top: int) -> LongPaths:
        """Return the `top` paths from the start made of `members` to the concept `c`, or all if `top` is 0.

        `criteria` has a long or signed pattern, which they match.
        """
