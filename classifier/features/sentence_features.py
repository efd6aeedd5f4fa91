"""The position and the cue phrases of each sentence, and their summaries over sets of sentences."""

import numpy as np
import pyarrow.compute as pc

from .documents import Sentences
from .groups import Groups, convert_to_floats
from .sections import SECTION_KINDS

# The regular expression of each kind of cue phrase, for a lower-case sentence.
CUE_PATTERNS = {
    "finding": r"\b(we|our|here)\b.{0,40}\b(found|find|show|demonstrat|identif|report|observ|describ|discover|present|"
    r"provide|conclude|reveal)|\b(showed|revealed|demonstrated|resulted|exhibited|displayed)\b",
    "conclusion": r"\b(results|data|findings|study|observations|studies)\b.{0,30}\b(suggest|indicat|show|demonstrat|"
    r"support|reveal|provide|identif)|\bconclu|\btogether\b|\bcollectively|\bthus\b|\bin summary",
    "novelty": r"\b(novel|new|first|unexpected|surprising|interesting|notabl|important)",
    "aim": r"\b(aim|purpose|objective|sought|hypothesi|whether)|\b(investigat|examin|evaluat|assess|determin|studi)e",
    "known": r"\b(known|previous|established|widely|commonly|recent|earlier|prior)|\b(has|have) been\b|\bis an? \b|"
    r"\bare \w+ed\b|\bplays?\b|\[\d+|et al",
    "method": r"\b(was|were) (\w+ly )?(measured|used|performed|given|administered|treated|divided|induced|injected|"
    r"analy[sz]ed|genotyped|collected|included|recruited|randomi[sz]ed)|\breceived\b|\busing\b",
    "numbers": r"\bp ?[<=>]|\bsignificant|\d%|\bci\b|odds ratio",
    "change": r"\b(increased|decreased|reduced|attenuated|inhibited|enhanced|suppressed|prevented|reversed|abolished|"
    r"blocked|elevated|ameliorated|improved)\b",
    "hedge": r"\b(may|might|could|possibl|potential|likely)",
    "denial": r"\b(not|no|neither|unknown|unclear|little|however)\b",
}


def describe_sentences(sentences: Sentences) -> dict[str, np.ndarray]:
    """Return the position and the cues of each of `sentences`, by name, with NaN for a missing value."""
    documents = sentences.documents
    indices = sentences.indices
    lower_texts = pc.utf8_lower(sentences.texts)
    cues = {
        cue: convert_to_floats(pc.match_substring_regex(lower_texts, pattern)) for cue, pattern in CUE_PATTERNS.items()
    }
    last_indices = documents.compute_max(indices)[documents.indices]
    indices_after_title = np.where(indices > 0, indices, np.nan)
    # The first sentence after the title that describes the authors' own work ends the background.
    is_own_work = cues["aim"] + cues["finding"] + cues["method"] > 0
    aim_indices = documents.compute_min(np.where(is_own_work, indices_after_title, np.nan))[documents.indices]
    return cues | {
        "position": indices / np.maximum(last_indices, 1),
        "from_end": last_indices - indices,
        "number": indices_after_title,
        "past_aim": indices - aim_indices,
        "past_aim_after_title": indices_after_title - aim_indices,
        "is_title": np.where(sentences.kinds < 0, np.nan, sentences.kinds == SECTION_KINDS.index("title")),
    }


def summarize_sentences(columns: dict[str, np.ndarray], groups: Groups, sentences: np.ndarray) -> dict[str, np.ndarray]:
    """Summarize sets of sentences.

    Args:
        columns: The result of `describe_sentences`.
        groups: The set of each member.
        sentences: The sentence of each member.

    Returns:
        The range of positions of each set, and the share of its sentences with each cue.
    """
    positions = columns["position"][sentences]
    return {
        "first_position": groups.compute_min(positions),
        "last_position": groups.compute_max(positions),
        "from_end": groups.compute_min(columns["from_end"][sentences]),
        "first_number": groups.compute_min(columns["number"][sentences]),
        "first_past_aim": groups.compute_min(columns["past_aim_after_title"][sentences]),
        "last_past_aim": groups.compute_max(columns["past_aim"][sentences]),
        "mean_position": groups.compute_mean(positions),
    } | {f"{cue}_cues": groups.compute_mean(columns[cue][sentences]) for cue in CUE_PATTERNS}
