"""Select an example of each of the explorer's tasks.

Each example is run, and kept only if it has results. In a large corpus that takes seconds, and a much-studied concept
always has results, so only the first start's candidates are computed.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ..corpus.errors import QuestionError
from ..corpus.predicate_classes import read_predicate_classes
from ..corpus.topics import has_fetched_papers, list_topics
from ..lbd.concept_lookup import match_concepts
from ..lbd.engines import sparse
from ..lbd.filtered_links import build_type_mask
from ..lbd.novelty import find_causes, is_new
from ..lbd.repurposing.concept_kinds import ConceptKinds, classify_concepts
from ..lbd.repurposing.predicate_roles import find_predicate_roles
from ..lbd.repurposing.statuses import PairStatus
from ..lbd.snapshot.triples import CsrLists
from .name_lists import get_concept_record
from .query_context import QueryContext
from .repurposing import list_repurposing_rows
from .services import WorkspaceServices

_EXAMPLE_COUNT = 3
_MAX_ATTEMPT_COUNT = 12
_SCREEN_TARGET_COUNT = 6
_SEARCHED_ROW_COUNT = 1000
_SEARCHED_DRUG_COUNT = 40
_MAX_FULLY_RUN_TRIPLE_COUNT = 2_000_000
# A concept with more neighbours is vague, and its list is slow.
_MAX_START_DEGREE = 5000
_SPECIFIC_DISEASE_TYPES = ("dsyn", "neop", "mobd", "cgab")
# Names of whole classes of disease, which have many papers and make vague examples.
_BROAD_NAME_PATTERN = r"(?i)^(disease|syndrome|infection|inflammation|neoplasm|carcinoma)s?$|(diseases|reactions)$"

type Concept = dict[str, str]


@dataclass(frozen=True)
class Examples:
    """The result of `Tasks.select_examples`. A concept is a dict of its `id` and `name`. Each list may be empty.

    Attributes:
        candidates: Starts that have an unmarked candidate.
        drugs: Diseases for which `Workspace.repurpose` has a candidate.
        hypotheses: Pairs of a start and its best unmarked candidate, which is a drug if possible.
        screen_starts: The starts of a screen.
        screen_targets: Its targets.
    """

    candidates: list[Concept]
    drugs: list[Concept]
    hypotheses: list[tuple[Concept, Concept]]
    screen_starts: list[Concept]
    screen_targets: list[Concept]


def select_examples(services: WorkspaceServices) -> Examples:
    """Return examples that start from the fetched topics, or else from the diseases that have the most papers."""
    context = QueryContext(services, None)
    classes = read_predicate_classes(services.directory.path)
    predicate_roles = find_predicate_roles(context.snapshot.predicates, context.criteria, classes)
    kinds = classify_concepts(context.view, predicate_roles)
    is_large = context.snapshot.counts.triples > _MAX_FULLY_RUN_TRIPLE_COUNT
    starts: list[Concept] = []
    diseases = []
    hypotheses = []
    partner_lists = []
    topic_indices = _list_topic_concepts(context)
    for start in _order_starts(context, kinds.is_indication, topic_indices):
        # Beside a fetched topic, other concepts lack most of their papers, so their candidates only look new.
        if starts and topic_indices and start not in topic_indices:
            break
        concept = get_concept_record(context, start)
        if is_large:
            has_drugs = kinds.is_disease[start] and kinds.can_tell_drugs and kinds.is_drug.any()
            drugs = []
        else:
            drugs = _list_new_drugs(context, concept["id"]) if kinds.is_disease[start] else []
            has_drugs = bool(drugs)
        if not (is_large and starts):
            partners = drugs or _list_new_candidates(context, kinds, start)
            if not partners:
                continue
            hypotheses.append((concept, partners[0]))
            partner_lists.append(partners)
        starts.append(concept)
        if has_drugs:
            diseases.append(concept)
        if len(starts) == _EXAMPLE_COUNT:
            break
    targets = {
        partner["id"]: partner
        for partners in partner_lists
        for partner in partners[: _SCREEN_TARGET_COUNT // len(partner_lists)]
    }
    return Examples(starts, diseases, hypotheses[:2], starts, list(targets.values()))


def _list_topic_concepts(context: QueryContext) -> list[int]:
    directory = context.services.directory
    topics = list_topics(directory, directory.read_manifest()) if has_fetched_papers(directory) else []
    ids = [concept_id for topic in topics for concept_id in topic.concepts]
    return [index for indices in match_concepts(context.snapshot.concepts, ids) for index in indices]


def _order_starts(context: QueryContext, is_disease: np.ndarray, topic_indices: list[int]) -> list[int]:
    """Return usable concept indices: the fetched topics, then specific diseases, then others, each by paper count."""
    snapshot = context.snapshot
    concepts = snapshot.concepts
    view = context.view
    priorities = is_disease.astype(int) + (is_disease & build_type_mask(snapshot, _SPECIFIC_DISEASE_TYPES))
    priorities *= ~pc.match_substring_regex(concepts["name"], _BROAD_NAME_PATTERN).to_numpy()
    priorities[view.degree > _MAX_START_DEGREE] = -1
    priorities[topic_indices] = 3
    order = np.lexsort((-concepts["papers"].to_numpy(), -priorities))
    return order[(view.usable_mask & (view.degree > 0))[order]][:_MAX_ATTEMPT_COUNT].tolist()


def _list_new_drugs(context: QueryContext, disease_id: str) -> list[Concept]:
    """Return the best unmarked drug candidates of a disease, or none if the corpus cannot tell drugs."""
    with suppress(QuestionError):
        rows = list_repurposing_rows(context, [disease_id], _SEARCHED_DRUG_COUNT, subtypes=False)
        rows = rows[(rows["status"] == PairStatus.CANDIDATE) & rows["mark"].isna()]
        return [{"id": id_, "name": name} for id_, name in zip(rows["id"], rows["name"], strict=True)]
    return []


def _list_new_candidates(context: QueryContext, kinds: ConceptKinds, start: int) -> list[Concept]:
    """Return some of the best unmarked candidates of the concept index `start`."""
    starts = CsrLists.from_lists([[start]])
    candidates = sparse.find_candidates(context.view, starts, _SEARCHED_ROW_COUNT)
    c = candidates.c[is_new(find_causes(context.view, starts, candidates))]
    if kinds.is_disease[start]:
        # A drug or another chemical makes a more telling hypothesis about a disease than an organ or a method does.
        c = c[np.lexsort((~kinds.is_xenobiotic[c], ~kinds.is_drug[c]))]
    return [get_concept_record(context, concept_index) for concept_index in c[:_SCREEN_TARGET_COUNT].tolist()]
