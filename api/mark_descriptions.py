"""Describe the novelty marks of candidates in words."""

lazy import pandas as pd


def why_marked(candidates: pd.DataFrame) -> pd.Series:
    """Describe each candidate's mark.

    Args:
        candidates: Rows of `Workspace.discover`.

    Returns:
        A phrase for each row, with the index of `candidates`. It is missing for an unmarked row.
    """
    marks = candidates[["name", "mark", "relative", "relative_of", "relative_by"]].dropna(subset="mark")
    descriptions = [_describe_mark(*row) for row in marks.itertuples(index=False)]
    return marks.assign(reason=descriptions)["reason"].astype("str").reindex(candidates.index)


def _describe_mark(candidate_name: str, mark: str, relative: str, relative_of: str, relative_by: str) -> str:
    if mark == "paper":
        return "they share a paper"
    relationship = f"a {mark} of the {relative_of} by {relative_by}"
    if relative == candidate_name:
        return f"it is {relationship}"
    if relative_of == "candidate":
        return f"the start is joined to {relative}, {relationship}"
    return f"joined to {relative}, {relationship}"
