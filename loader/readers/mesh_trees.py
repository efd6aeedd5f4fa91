"""Approximate UMLS's semantic types from MeSH's tree numbers, since MeSH's XML has had no types since 2016."""

from collections.abc import Collection, Mapping

from ...corpus.vocabularies import DRUG_TYPE

# By type, the branches that have it. The longest matching branch decides.
_BRANCHES_BY_TYPE = {
    "anst": "A",
    "blor": "A01",
    "bpoc": "A02 A03 A04 A05 A06 A07 A08 A09 A14 A17",
    "tisu": "A10",
    "cell": "A11",
    "celc": "A11.284",
    "bdsu": "A12",
    "emst": "A16",
    "orgm": "B",
    "euka": "B01",
    "anim": "B01.050",
    "mamm": "B01.050.150.900.649",
    "humn": "B01.050.150.900.649.313.988.400.112.400.400",
    "fngs": "B01.300",
    "plnt": "B01.650 B01.875",
    "arch": "B02",
    "bact": "B03",
    "virs": "B04",
    "dsyn": "C",
    "neop": "C04",
    "cgab": "C16.131",
    "emod": "C22.232",
    "patf": "C23",
    "fndg": "C23.149",
    "anab": "C23.300",
    "sosy": "C23.888",
    "inpo": "C25.723 C26",
    "chem": "D",
    "inch": "D01",
    "elii": "D01.268 D01.496",
    "orch": "D02 D03 D04 D09 D10",
    "horm": "D06.472",
    "enzy": "D08.811",
    "aapp": "D12",
    "rcpt": "D12.776.543.750 D12.776.826",
    "imft": "D12.776.124.486 D23.050",
    "nnon": "D13",
    "bacs": "D23",
    "hops": "D20.888 D23.946",
    "bodm": "D25",
    # The classes of actions and uses, such as Anti-Bacterial Agents, are not drugs themselves.
    "chvf": "D27",
    "hlca": "E N02.421 N04",
    "diap": "E01",
    "lbpr": "E01.370.225 E05",
    "resa": "E05.318",
    "topp": "E02 E03 E04 E06",
    "medd": "E07",
    "menp": "F01 F02",
    "bhvr": "F01.145 F01.829",
    "mobd": "F03",
    "npop": "G01 G02 G16",
    "phsf": "G",
    "moft": "G03",
    "celf": "G04",
    "genf": "G05",
    "gngm": "G05.360",
    "qnco": "G17",
    "ocdi": "F04 H K",
    "bmod": "H02",
    "acty": "I",
    "food": "G07.203.300 J02",
    "mnob": "J01.637",
    "grup": "M",
    "aggp": "M01.060",
    "prog": "M01.526",
    "podg": "M01.643",
    "hcro": "N02.278",
    "inpr": "V",
    "geoa": "Z",
}
# By the type of the substances that have an action, the branches of those actions.
_ACTION_BRANCHES_BY_TYPE = {
    DRUG_TYPE: "D27.505",
    # Diagnostic uses, colouring agents, contrast media and laboratory chemicals.
    "irda": "D27.505.259 D27.720.233 D27.720.259 D27.720.470",
    # Toxic actions, poisons, alkylating agents that are not antineoplastic, and endocrine disruptors.
    "hops": "D27.888 D27.720.777 D27.505.519.124 D27.505.696.353",
    # Other uses, plant growth regulators, cryoprotectants, insect repellents and disinfectants.
    "chem": "D27 D27.505.696.377.760 D27.505.696.706.320 D27.505.696.706.434 D27.505.954.122.425",
}
# A descriptor in several categories is typed by the first of these: Pain is a symptom, and not also a mental process.
_CATEGORY_PRECEDENCE = (("C", "F03"), ("D",), ("B",), ("A",), ("E",), ("",))
# Enzymes, proteins and nucleic acids.
_MACROMOLECULE_BRANCHES = ("D08.811", "D12.776", "D13.444")
# MeSH files these among the proteins of nerve tissue.
_NEUROPEPTIDE_BRANCH = "D12.776.631.650"
# Biological factors, and actions and uses.
_FUNCTIONAL_CLASS_BRANCHES = ("D23", "D27")
# Besides the top of each tree: Disease, Syndrome, Pathologic Processes, Signs and Symptoms, Proteins, Pharmacologic
# Actions, Therapeutic Uses, Genes and Patients.
_GENERIC_TREE_NUMBERS = {
    *("C23.550.288", "C23.550.288.500", "C23.550", "C23.888", "D12.776", "D27.505", "D27.505.954"),
    *("G05.360.340.024.340", "M01.643"),
}


def _index_by_branch(branches_by_type: Mapping[str, str]) -> dict[str, str]:
    return {branch: code for code, branches in branches_by_type.items() for branch in branches.split()}


_TYPE_BY_BRANCH = _index_by_branch(_BRANCHES_BY_TYPE)
_ACTION_TYPE_BY_BRANCH = _index_by_branch(_ACTION_BRANCHES_BY_TYPE)


def list_ancestor_numbers(tree_number: str) -> list[str]:
    """Return the tree numbers above `tree_number`, from the nearest.

    >>> list_ancestor_numbers("C15.378.420")
    ['C15.378', 'C15']
    """
    parts = tree_number.split(".")
    return [".".join(parts[:count]) for count in range(len(parts) - 1, 0, -1)]


def approximate_types(tree_numbers: Collection[str]) -> list[str]:
    """Return the sorted types of the descriptor with `tree_numbers`.

    As in PubTator3, `chem` is a named substance: no protein, nucleic acid, biological factor or class of actions.

    >>> approximate_types(["C23.888.592.612", "F02.830.816.444"]), approximate_types(["D01.268.552.437"])
    (['sosy'], ['chem', 'elii'])
    >>> approximate_types(["D08.811.277.656.300.760"]), approximate_types(["D27.505.954.427.040"])
    (['enzy'], ['chvf'])
    """
    for category in _CATEGORY_PRECEDENCE:
        if numbers := [number for number in tree_numbers if number.startswith(category)]:
            types = _find_types(numbers, _TYPE_BY_BRANCH)
            if category != ("D",):
                return sorted(types)
            is_macromolecule = any(
                number.startswith(_MACROMOLECULE_BRANCHES) and not number.startswith(_NEUROPEPTIDE_BRANCH)
                for number in numbers
            )
            is_class = all(number.startswith(_FUNCTIONAL_CLASS_BRANCHES) for number in numbers)
            return sorted(types - {"chem"} if is_macromolecule or is_class else types | {"chem"})
    return []


def get_action_type(tree_numbers: Collection[str]) -> str | None:
    """Return the type of the substances whose action has `tree_numbers`, or None if those are not an action's.

    >>> get_action_type(["D27.505.954.248.150", "D27.888.569.035.035"]), get_action_type(["D27.888.569.100"])
    ('phsu', 'hops')
    """
    types = _find_types(tree_numbers, _ACTION_TYPE_BY_BRANCH)
    return next((code for code in _ACTION_BRANCHES_BY_TYPE if code in types), None)


def is_generic_heading(tree_numbers: Collection[str]) -> bool:
    """Return whether one of `tree_numbers` is the top of a tree, or that of a heading as general as Disease."""
    return any("." not in number or number in _GENERIC_TREE_NUMBERS for number in tree_numbers)


def _find_types(tree_numbers: Collection[str], type_by_branch: Mapping[str, str]) -> set[str]:
    """Return the type of the longest branch that contains each of `tree_numbers`, where there is one."""
    types = set()
    for number in tree_numbers:
        for branch in (number, *list_ancestor_numbers(number), number[:1]):
            if branch in type_by_branch:
                types.add(type_by_branch[branch])
                break
    return types
