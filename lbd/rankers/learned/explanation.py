"""Explain a candidate's rank among the candidates of its start.

The model's features are so collinear that their weights are large and cancel out. So its scores of one shortlist are
approximated by a surrogate model: a non-negative ridge regression on a few interpretable features.
"""

import numpy as np
lazy from scipy.optimize import nnls

from .features import to_feature_matrix
from .model import RankingModel
from .walks import Columns

_MAX_REASON_COUNT = 3
_MIN_LOG_ODDS_EFFECT = 0.05
# Without a penalty, two features that exclude each other get large effects that cancel out.
_RIDGE_PENALTY = 0.2
# The surrogate's features, each with its phrase for a value above and for a value below the shortlist's mean.
_FEATURE_PHRASES = {
    "terms": ("many linking terms", "few linking terms"),
    "specific_even": ("specific linking terms", "unspecific linking terms"),
    "strong_cosine": ("much-stated links", "seldom stated links"),
    "recent_cosine": ("recent links", "old links"),
    "important_links": ("important links", "unimportant links"),
    "hybrid_three_hop_specific": ("specific paths of three hops", "few specific paths of three hops"),
    "similar_cosine_max": ("a neighbour that resembles the start", "neighbours that resemble the start little"),
    "far_lowering": ("paths of links that treat or inhibit", "few paths of links that treat or inhibit"),
    "far_raising": ("paths of links that cause or stimulate", "few paths of links that cause or stimulate"),
    "paper_mentions": ("often named in a paper with the start", "seldom named in a paper with the start"),
    "co_stated_terms": ("shares papers with the start's neighbours", "shares few papers with the start's neighbours"),
    "relatives_terms": ("its relatives are linked to the start", "few of its relatives are linked to the start"),
    "predicate_lift": ("predicates that match the start's", "predicates that seldom match the start's"),
    "paper_recent": ("papers shared with the start", "few papers shared with the start"),
    "type_lift": ("a type that the start favours", "a type that the start avoids"),
    "size_links": ("well studied", "little studied"),
    "growth_newest": ("many new links of its own", "few new links of its own"),
}


def explain_shortlist(model: RankingModel, shortlist_features: Columns) -> list[str]:
    """Return a text for each candidate in `shortlist_features`, with the largest effects on its odds under `model`."""
    feature_matrix = to_feature_matrix(shortlist_features)
    feature_names = list(shortlist_features)
    columns = [feature_names.index(name) for name in _FEATURE_PHRASES]
    predictors = model.transform_features(feature_matrix)[:, columns]
    predictors -= predictors.mean(axis=0)
    log_odds = model.predict_log_odds(feature_matrix)
    penalty_rows = np.diag(np.sqrt(_RIDGE_PENALTY) * np.linalg.norm(predictors, axis=0))
    targets = np.append(log_odds - log_odds.mean(), np.zeros(len(columns)))
    weights, _ = nnls(np.vstack([predictors, penalty_rows]), targets, maxiter=1000)
    return [_format_effects(effects) for effects in predictors * weights]


def _format_effects(effects: np.ndarray) -> str:
    """Describe the largest `effects`, which are changes of the log-odds in the order of `_FEATURE_PHRASES`."""
    phrases = list(_FEATURE_PHRASES.values())
    reasons = []
    for index in np.argsort(-np.abs(effects), kind="stable")[:_MAX_REASON_COUNT]:
        effect = effects[index]
        if abs(effect) > _MIN_LOG_ODDS_EFFECT:
            high_phrase, low_phrase = phrases[index]
            reasons.append(f"{low_phrase if effect < 0 else high_phrase} (odds x{np.exp(effect):.2f})")
    return "; ".join(reasons) or "average on the shortlist"
