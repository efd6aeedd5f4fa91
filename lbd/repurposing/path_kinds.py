"""The kinds of path from a drug to a disease that suggest benefit or harm, with their weights and their wording."""

from typing import Literal, NamedTuple

from ..kernels.link_roles import Role

Pivot = Literal["drug", "disease"]


class PathKind(NamedTuple):
    """The paths whose links have the same roles.

    Attributes:
        roles: The role of each of the two or three links, from the drug to the disease.
        sign: 1 if the paths suggest benefit, -1 if harm, and 0 if neither.
        weight: The factor of their flow in `benefit`.
        score_weight: The factor of their flow in the score.
        template: The phrase that follows the drug's name. It has the fields `disease`, `via`, and `shared` if the path
            has three links.
        shared_noun: What `via` shares with the end that it resembles, or "" for neighbours of any kind.
        pivot: What `via` is in a path of three links: a drug that resembles the drug, or a disease that resembles the
            disease.
    """

    roles: tuple[Role, ...]
    sign: int
    weight: float
    score_weight: float
    template: str
    shared_noun: str = ""
    pivot: Pivot = "drug"


_TREATS, _CAUSES, _RAISES, _LOWERS, _TREATED_BY, _CAUSED_BY, _RAISED_BY, _LOWERED_BY, _LINKED = Role

_LIKE_TREATMENT = "resembles {via} ({shared}), which treats {disease}"
_LIKE_CAUSE = "resembles {via} ({shared}), which causes or marks {disease}"
_OPPOSES_TREATMENT = "opposes {via} (in {shared}), which treats {disease}"
_OPPOSES_CAUSE = "opposes {via} (in {shared}), which causes or marks {disease}"
_TREATS_SIMILAR = "treats {via}, which resembles {disease} ({shared})"
_CAUSES_SIMILAR = "causes or marks {via}, which resembles {disease} ({shared})"

PATH_KINDS = (
    # Similar drugs.
    PathKind((_TREATS, _TREATED_BY, _TREATS), 1, 1, 1, _LIKE_TREATMENT, "shared indication"),
    PathKind((_CAUSES, _CAUSED_BY, _TREATS), 1, 1, 0.5, _LIKE_TREATMENT, "shared adverse effect"),
    PathKind((_LINKED, _LINKED, _TREATS), 1, 0.3, 0.5, _LIKE_TREATMENT),
    PathKind((_TREATS, _TREATED_BY, _CAUSES), -1, 1, 0, _LIKE_CAUSE, "shared indication"),
    PathKind((_CAUSES, _CAUSED_BY, _CAUSES), -1, 1, 0, _LIKE_CAUSE, "shared adverse effect"),
    PathKind((_LINKED, _LINKED, _CAUSES), -1, 0.3, 0, _LIKE_CAUSE),
    # Drugs with opposite effects.
    PathKind((_CAUSES, _TREATED_BY, _CAUSES), 1, 0.7, 0, _OPPOSES_CAUSE, "disease"),
    PathKind((_TREATS, _CAUSED_BY, _TREATS), -1, 0.7, 0, _OPPOSES_TREATMENT, "disease"),
    PathKind((_RAISES, _LOWERED_BY, _TREATS), -1, 0.35, 0, _OPPOSES_TREATMENT, "effect"),
    PathKind((_LOWERS, _RAISED_BY, _TREATS), -1, 0.35, 0, _OPPOSES_TREATMENT, "effect"),
    # Similar diseases.
    PathKind((_TREATS, _CAUSED_BY, _CAUSES), 1, 1, 0.5, _TREATS_SIMILAR, "shared cause", "disease"),
    PathKind((_TREATS, _LINKED, _LINKED), 1, 0.3, 0.3, _TREATS_SIMILAR, pivot="disease"),
    PathKind((_CAUSES, _TREATED_BY, _TREATS), -1, 1, 0, _CAUSES_SIMILAR, "shared treatment", "disease"),
    PathKind((_CAUSES, _LINKED, _LINKED), -1, 0.3, 0, _CAUSES_SIMILAR, pivot="disease"),
    # Mechanisms, whose signs multiply.
    PathKind((_LOWERS, _RAISES), 1, 0.2, 0.1, "counters {via}, which promotes or marks {disease}"),
    PathKind((_RAISES, _LOWERS), 1, 0.2, 0.1, "promotes {via}, which counters {disease}"),
    PathKind((_RAISES, _RAISES), -1, 0.2, 0, "promotes {via}, which promotes or marks {disease}"),
    PathKind((_LOWERS, _LOWERS), -1, 0.2, 0, "counters {via}, which counters {disease}"),
    # Paths without a sign.
    PathKind((_TREATS, _LINKED), 0, 0, 0.1, "treats {via}, which is linked to {disease}"),
    PathKind((_LINKED, _TREATS), 0, 0, 0.1, "is linked to {via}, which treats {disease}"),
    PathKind((_LINKED, _LINKED), 0, 0, 0.03, "is linked to {via}, which is linked to {disease}"),
    PathKind((_LINKED,) * 3, 0, 0, 0.01, "resembles {via} ({shared}), which is linked to {disease}"),
)
