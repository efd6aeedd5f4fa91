"""Synthetic rows in the layouts of SemMedDB's tables."""

_ARGUMENT_COLUMNS = "{0}_CUI {0}_NAME {0}_SEMTYPE {0}_NOVELTY"

_DETAIL_COLUMNS = "{0}_TEXT {0}_DIST {0}_MAXDIST {0}_START_INDEX {0}_END_INDEX {0}_SCORE"

COLUMNS = {
    "PREDICATION": f"""PREDICATION_ID SENTENCE_ID PMID PREDICATE {_ARGUMENT_COLUMNS.format("SUBJECT")}
        {_ARGUMENT_COLUMNS.format("OBJECT")} FACT_VALUE MOD_SCALE MOD_VALUE""",
    "SENTENCE": """SENTENCE_ID PMID TYPE NUMBER SENT_START_INDEX SENTENCE SENT_END_INDEX SECTION_HEADER
        NORMALIZED_SECTION_HEADER""",
    "CITATIONS": "PMID ISSN DP EDAT PYEAR",
    "PREDICATION_AUX": f"""PREDICATION_AUX_ID PREDICATION_ID {_DETAIL_COLUMNS.format("SUBJECT")} INDICATOR_TYPE
        PREDICATE_START_INDEX PREDICATE_END_INDEX {_DETAIL_COLUMNS.format("OBJECT")} CURR_TIMESTAMP""",
    "GENERIC_CONCEPT": "CONCEPT_ID CUI PREFERRED_NAME",
}

SENTENCE = 'It\'s "5\\6", (a),(b) in Ménière\\'

_NULLS = [None] * 3

ROWS = {
    "PREDICATION": [
        [1, 10, "7", "TREATS", "C0000001", "Media,", "phsu", 1, "C0000002|2597", "Ménière|GAP", "dsyn", 1, *_NULLS],
        [2, 11, "7", "NEG_AFFECTS", "7170|914", "TP|NT", "gngm", 1, "C0000003", "N", "podg", 0, *_NULLS],
        [3, 12, "8 [2]", "same_as", "1756", "DMD", "gngm", 1, "C0000004", "5'\\3\"", "alga", 1, *_NULLS],
    ],
    "SENTENCE": [
        [10, "7", "ab", 2, 0, SENTENCE, 40, "FINDINGS", "RESULTS"],
        [11, "7", "ti", 1, 0, "A title.", 8, None, None],
        [12, "9", "ti", 1, 0, "From another release.", 8, None, None],
    ],
    "CITATIONS": [["7", "0000-0001", "1998 Dec-1999 Jan", "1999-1-1", 1998], ["8 [2]", None, None, "2001-1-1", 2001]],
    "PREDICATION_AUX": [
        [5, 1, "media", 1, 1, 0, 5, 888, "INFER", 6, 9, "MD", 1, 1, 10, 12, 1000, "2020-01-01 00:00:00"]
    ],
    "GENERIC_CONCEPT": [[1983, "C0000004", "5'\\3\""]],
}


def quote_value(value, quote):
    """Return `value` between two `quote` characters, with MySQL's backslash escapes."""
    return quote + str(value).replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


def format_nlm_csv(table, rows=None, encoding="utf-8"):
    """Return `rows`, by default those of `table`, as bytes in NLM's CSV dialect."""
    cells = ([r"\N" if value is None else quote_value(value, '"') for value in row] for row in rows or ROWS[table])
    return "".join(",".join(row) + "\n" for row in cells).encode(encoding)


def write_semmeddb_tables(directory, format_table=format_nlm_csv):
    """Create `directory`, write each table to it as `format_table` renders it, and return it."""
    directory.mkdir()
    for table in ROWS:
        (directory / table).write_bytes(format_table(table))
    return directory
