"""Word the claims of `claims` as a card words its statements."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..corpus.identifiers import NEGATION_PREFIX
from ..lbd.phrases import describe_predicate, label_paper
from .evidence_claims import Claim, Mentions
from .plain_words import PlainWords


class WordedClaim(NamedTuple):
    """A triple or its negation.

    Attributes:
        triple: The subject's id, the predicate with its negation prefix if it has one, and the object's id.
        text: The triple as a clause, such as "Aspirin does not inhibit PTGS1".
        mentions: Its mentions. Each of the best has the further key `label`, such as "PMID 3283541".
    """

    triple: tuple[str, str, str]
    text: str
    mentions: Mentions


def describe_claim(claim: Claim, words: PlainWords) -> Iterator[WordedClaim]:
    """Yield the statement and then the negation of `claim`, each only if it has mentions."""
    subject, affirmative, object_ = claim.triple
    for predicate, mentions in [(affirmative, claim.stated), (NEGATION_PREFIX + affirmative, claim.negated)]:
        if mentions.count:
            is_symmetric = predicate in words.predicates and words.predicates[predicate].is_symmetric
            phrase = describe_predicate(predicate, is_subject=True, is_symmetric=is_symmetric)
            best = [mention | {"label": label_paper(mention["paper"])} for mention in mentions.best]
            text = f"{claim.names[0]} {phrase} {claim.names[1]}"
            yield WordedClaim((subject, predicate, object_), text, replace(mentions, best=best))
