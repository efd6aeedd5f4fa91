"""Aliases for the field annotations of result classes.

`dataclass` evaluates annotations, even those in strings, and so would resolve a lazy import while the class is defined.
It does not evaluate the value of a `type` statement.
"""

lazy import pandas as pd

type DataFrame = pd.DataFrame
