"""SQL that classifies the section of a mention or a sentence, from `section`, `heading` and `in_abstract`."""

from ..config import TrainingSource

# A section's kind is the first key whose pattern matches its title.
_SECTION_PATTERNS = {
    "title": "^title$",
    "conclusion": "conclu|summary|interpretation|implication",
    "results": "result|finding",
    "discussion": "discuss",
    "introduction": "intro|background|context",
    "objective": r"objective|purpose|\baims?\b",
    "methods": "method|material|design|experimental|procedure",
    "figure": "^fig",
    "table": "^table",
    "abstract": "^abstract|^$",
}
SECTION_KINDS = (*_SECTION_PATTERNS, "other")
_SECTION_TITLE_SQL = "lower(concat_ws(' ', section, heading))"
SECTION_KIND_SQL = "CASE {} ELSE coalesce(standard, 'other') END".format(
    " ".join(
        f"WHEN regexp_matches({_SECTION_TITLE_SQL}, '{pattern}') THEN '{kind}'"
        for kind, pattern in _SECTION_PATTERNS.items()
    )
)
# NLM's map of section headers, if it is loaded, provides `standard`, the kind of a title that matches no pattern.
STANDARD_KINDS_SQL = """
    SELECT heading AS standard_heading,
        min(CASE standard WHEN 'BACKGROUND' THEN 'introduction' WHEN 'CONCLUSIONS' THEN 'conclusion'
            WHEN 'OBJECTIVE' THEN 'objective' WHEN 'METHODS' THEN 'methods' WHEN 'RESULTS' THEN 'results'
        END) AS standard
    FROM source_headings GROUP BY heading
"""

IN_SUMMARY_SQL: dict[TrainingSource, str] = {
    "abstract": "in_abstract",
    "title": f"in_abstract AND regexp_matches({_SECTION_TITLE_SQL}, '^title|{_SECTION_PATTERNS['conclusion']}')",
    "files": "false",
    # A model of another corpus's labels has seen only titles and abstracts, so it is the body that is excluded.
    "transfer": "NOT in_abstract",
}
"""For each label source, the condition that a row is in the summary. Features exclude it to avoid leakage."""
