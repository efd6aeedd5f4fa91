"""A small synthetic literature for the local NCBI server.

Sickle cell anemia is related to the gene HBB, to Hydroxyurea, to the generic Oxygen and, in one paper, to Ketamine.
Other papers relate HBB to Luspatercept and Thalassemia, and Hydroxyurea to Ruxolitinib.
"""

from support.pubmed_index import create_document

TOPIC = "sickle cell anemia"
ENTITIES = {
    "Sickle Cell Anemia": ("Disease", "MESH:D000755"),
    "Thalassemia": ("Disease", "MESH:D013789"),
    "HBB": ("Gene", "3043"),
    "Hydroxyurea": ("Chemical", "MESH:D006918"),
    "Oxygen": ("Chemical", "MESH:D010100"),
    "Ketamine": ("Chemical", "MESH:D007649"),
    "Luspatercept": ("Chemical", "MESH:C000621232"),
    "Ruxolitinib": ("Chemical", "MESH:C540383"),
}
_PAIRS = [
    *[("Sickle Cell Anemia", "HBB")] * 3,
    *[("Hydroxyurea", "Sickle Cell Anemia")] * 2,
    *[("Oxygen", "Sickle Cell Anemia")] * 4,
    ("Ketamine", "Sickle Cell Anemia"),
    ("Luspatercept", "HBB"),
    ("Thalassemia", "HBB"),
    ("Hydroxyurea", "Ruxolitinib"),
    ("Oxygen", "Ruxolitinib"),
]


def create_paper(pmid, first, second):
    """Return a document that relates two of ENTITIES."""
    return create_document(
        pmid,
        f"A synthetic study of {first} and {second}.",
        day="2020-05-06",
        entities=[(name, *ENTITIES[name]) for name in (first, second)],
        relations=[("Association", first, second)],
    )


def create_papers():
    """Return the 10 papers of the topic, with the PMIDs 1 to 10, and the 4 others."""
    return [create_paper(pmid, *pair) for pmid, pair in enumerate(_PAIRS, start=1)]
