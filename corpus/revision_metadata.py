"""The summary of a revision that both the snapshot and the graph's `(:Semlbd)` node store."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from .manifest import Counts, Manifest, Scoring


@dataclass(frozen=True)
class PaperPeriods:
    """The dated papers, grouped by publication period. Each list has an item per period; days count from 1970-01-01."""

    first_days: list[int] = field(default_factory=list)
    last_days: list[int] = field(default_factory=list)
    paper_counts: list[int] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class RevisionMetadata:
    """What a question needs to know about a revision, apart from its concepts and triples.

    Attributes:
        revision: The revision number.
        fingerprint: A digest of the content, as in the manifest.
        scoring: The origin and threshold of the importance scores.
        counts: The numbers of rows, statements, triples, concepts and papers.
        symmetric_predicates: The predicates to which a loaded file gives no direction.
        periods: The papers' dates, from which the number of papers before a cut-off follows.
    """

    revision: int = 0
    fingerprint: str = ""
    scoring: Scoring = field(default_factory=Scoring)
    counts: Counts = field(default_factory=Counts)
    symmetric_predicates: list[str] = field(default_factory=list)
    periods: PaperPeriods = field(default_factory=PaperPeriods)

    @classmethod
    def from_manifest(cls, manifest: Manifest, periods: PaperPeriods) -> Self:
        """Return the metadata of `manifest`, whose papers have the given `periods`."""
        return cls(
            revision=manifest.revision,
            fingerprint=manifest.fingerprint,
            scoring=manifest.scoring,
            counts=manifest.counts,
            symmetric_predicates=sorted({name for source in manifest.sources for name in source.two_way}),
            periods=periods,
        )

    @classmethod
    def from_properties(cls, properties: Mapping[str, Any]) -> Self:
        """Parse the result of `to_properties`. Unknown keys are ignored, and Neo4j omits those that are None.

        Raises:
            KeyError: A required property is missing.
        """
        count_names = {count.name for count in fields(Counts)} & properties.keys()
        return cls(
            revision=properties["revision"],
            fingerprint=properties["fingerprint"],
            scoring=Scoring(
                round(100 * properties["threshold"]), properties.get("model"), properties.get("model_before")
            ),
            counts=Counts(**{name: properties[name] for name in count_names}),
            symmetric_predicates=properties["two_way"],
            periods=PaperPeriods(properties["period_firsts"], properties["period_lasts"], properties["period_papers"]),
        )

    def to_properties(self) -> dict[str, Any]:
        """Return the stored form: a flat mapping whose values are valid in JSON and as Neo4j properties."""
        return {
            "revision": self.revision,
            "fingerprint": self.fingerprint,
            "threshold": self.scoring.threshold / 100,
            "model": self.scoring.model,
            "model_before": self.scoring.before,
            "two_way": self.symmetric_predicates,
            "period_firsts": self.periods.first_days,
            "period_lasts": self.periods.last_days,
            "period_papers": self.periods.paper_counts,
            **asdict(self.counts),
        }
