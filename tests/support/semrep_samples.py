"""Synthetic lines of SemRep's fielded output."""


def format_argument(cui, name, semantic_type, genes="", gene_names=""):
    """Return the fields of one argument of a relation in SemRep's fielded output."""
    return f"1|1|{cui}|{name}|{semantic_type},humn|{semantic_type}|{genes}|{gene_names}|{name.lower()}|||0|900|1|2"


def format_relation(location, subject, predicate, object_, negation=""):
    """Return one relation line of SemRep's fielded output. `location` is "paper|heading|section|number"."""
    return f"SE|{location}|relation|{subject}|VERB|{predicate}|{negation}|3|4|{object_}"


DRUG = format_argument("C01", "Zorbex", "phsu")

DISEASE = format_argument("C02", "Glimpox", "dsyn")

GENE = format_argument("", "", "gngm", "1000,99", "ZZ1,ZZ2")

FIELDED_OUTPUT = f"""
    [0]: *** ERROR *** ERROR *** ERROR ***
    SE|5||ti|1|text|0|30|Zorbex       treats | cures glimpox.
    SE|5||ti|1|entity|C01|Zorbex|phsu|||Zorbex|||0|1000|1|2
    {format_relation("5||ti|1", DRUG, "TREATS(SPEC)", DISEASE)}

    SE|5|RESULTS|ab|1|text|31|60|No effect on ZZ.
    {format_relation("5|RESULTS|ab|1", format_argument("C01", "Zorbex", "orch"), "INHIBITS", GENE, "negation")}
    {format_relation("00000000||tx|1", DRUG, "same_as", DISEASE)}
    SE|5||ab|2|relation|1|1|C01|cut short
"""


_RELATION_TEMPLATE = (
    "SE|{id}||{section}|1|relation|1|1|C0000001|Zorbex|phsu|phsu|||{words}|||0|1000|0|6|VERB|treats|negation|7|13|"
    "1|1||||gngm|22,7|BB,AA|genes|||0|1000|14|19"
)


def format_negated_relation(id="5", section="ab", words="Zorbex"):
    """Return a fielded line for Zorbex NEG_TREATS two genes, in paper `id`, with the subject's text `words`."""
    return _RELATION_TEMPLATE.format(id=id, section=section, words=words)
