"""A synthetic table with the predicates of PubTator3, BioRED, CTD and Biolink."""


def write_typed_triples(path, *rows):
    """Write a table to `path` from `rows` such as "drug:phsu TREATS pox:dsyn", and return `path`."""
    lines = ["subject,subject_type,predicate,object,object_type"]
    for row in rows:
        subject, predicate, object_ = row.split()
        lines.append(",".join([*subject.split(":"), predicate, *object_.split(":")]))
    path.write_text("\n".join(lines))
    return path


def write_signed_relations(path):
    """Write chemicals that act on a cause of `disease`. Those named `*_inhibitor` are not known to treat it."""
    return write_typed_triples(
        path,
        "gene:gngm cause disease:dsyn",
        "pubtator_inhibitor:chem negative_correlate gene:gngm",
        "gene:gngm Negative_Correlation biored_inhibitor:chem",
        "ctd_inhibitor:chem decreases^activity gene:gngm",
        "biolink_inhibitor:chem biolink:decreases_activity_of gene:gngm",
        "binder:chem affects^binding gene:gngm",
        "stimulator:chem increases^expression gene:gngm",
        "treatment:chem decreases^activity gene:gngm",
        "treatment:chem therapeutic disease:dsyn",
        "failed_treatment:chem decreases^activity gene:gngm",
        "failed_treatment:chem NEG_treat disease:dsyn",
    )
