"""Which semantic type is in which group, after the UMLS Semantic Groups of the US National Library of Medicine.

Retired types that SemRep still writes, such as `alga` and `carb`, stand with their successors.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class SemanticGroup(NamedTuple):
    """A UMLS semantic group, with the abbreviations of its `types`."""

    code: str
    name: str
    label: str
    """Its concepts' second label in the graph."""
    types: tuple[str, ...]


GROUPS = tuple(
    SemanticGroup(code, name, label, tuple(types.split()))
    for code, name, label, types in [
        ("ACTI", "Activities & Behaviors", "Activity", "acty bhvr dora evnt gora inbe mcha ocac socb"),
        ("ANAT", "Anatomy", "Anatomy", "anst bdsu bdsy blor bpoc bsoj celc cell emst ffas tisu"),
        (
            "CHEM",
            "Chemicals & Drugs",
            "Chemical",
            "aapp antb bacs bodm carb chem chvf chvs clnd eico elii enzy hops horm imft inch irda lipd nnon nsba "
            "opco orch phsu rcpt strd vita",
        ),
        ("CONC", "Concepts & Ideas", "Idea", "clas cnce ftcn grpa idcn inpr lang qlco qnco rnlw spco tmco"),
        ("DEVI", "Devices", "Device", "drdd medd resd"),
        ("DISO", "Disorders", "Disorder", "acab anab cgab comd dsyn emod fndg inpo mobd neop patf sosy"),
        ("GENE", "Genes & Molecular Sequences", "Gene", "amas crbs gngm mosq nusq"),
        ("GEOG", "Geographic Areas", "Place", "geoa"),
        (
            "LIVB",
            "Living Beings",
            "LivingBeing",
            "aggp alga amph anim arch bact bird euka famg fish fngs grup humn invt mamm orgm plnt podg popg prog "
            "rept rich virs vtbt",
        ),
        ("OBJC", "Objects", "Object", "enty food mnob phob sbst"),
        ("OCCU", "Occupations", "Occupation", "bmod ocdi"),
        ("ORGA", "Organizations", "Organization", "hcro orgt pros shro"),
        ("PHEN", "Phenomena", "Phenomenon", "biof eehu hcpp lbtr npop phpr"),
        ("PHYS", "Physiology", "Physiology", "celf clna genf menp moft orga orgf ortf phsf"),
        ("PROC", "Procedures", "Procedure", "diap edac hlca lbpr mbrt resa topp"),
    ]
)
UNGROUPED = "Ungrouped"
LABELS = [*(group.label for group in GROUPS), UNGROUPED]
GROUP_NAMES = [*(group.name for group in GROUPS), UNGROUPED]
LABEL_OF_TYPE = {code: group.label for group in GROUPS for code in group.types}

# Paul Tol's light scheme, which the colour-blind can tell apart. It has no more, so the rarer groups share its grey.
COLOURS = dict.fromkeys(LABELS, "#DDDDDD") | {
    "Chemical": "#77AADD",
    "Disorder": "#EE8866",
    "Gene": "#44BB99",
    "Physiology": "#EEDD88",
    "Anatomy": "#FFAABB",
    "Procedure": "#99DDFF",
    "LivingBeing": "#BBCC33",
    "Phenomenon": "#AAAA00",
}


def parse_types(text: str) -> list[str]:
    """Return the types in the cell `text`, which are joined by `;`.

    UMLS's own may be in any letter case, or joined by commas as SemRep does.
    """
    types = []
    for part in filter(None, map(str.strip, text.split(";"))):
        codes = [code.strip().lower() for code in part.split(",")]
        types += codes if all(code in LABEL_OF_TYPE for code in codes) else [part]
    return types


def get_group_label(types: Iterable[str]) -> str:
    """Return the label of the group that holds most of `types`. A tie goes to the first in GROUPS."""
    type_counts = Counter(LABEL_OF_TYPE[code] for code in types if code in LABEL_OF_TYPE)
    return max(LABELS, key=type_counts.__getitem__) if type_counts else UNGROUPED
