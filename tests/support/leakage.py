"""Questions, commands and notices for the tests of leaking scores."""

from semlbd.api import Question

LEAK_NOTICE = "Leak allowed: the scores used here may draw on papers from 2005-01-01 on."

WITHHELD_NOTICE = (
    "Importance is withheld, since the scores may draw on papers from 2005-01-01 on. --allow-leak shows it."
)

DATED_QUESTION = Question(before=2005)

IMPORTANT_QUESTION = Question(before=2005, important=True)

LEAK_ALLOWED_QUESTION = Question(before=2005, important=True, allow_leak=True)

SCORE_COMMANDS = [
    "discover A",
    "discover A --top 5",
    "discover A --engine cypher",
    "connect A C",
    "connect A C --engine cypher",
    "evidence A B",
    "evidence --in-paper 2",
    "pairs",
    "pairs --count",
    "pairs --output {name}-pairs.csv",
    "export {name}.csv",
    "export {name}.npz",
    "check",
    "replicate A C",
    "evaluate --cutoff 2005",
]
