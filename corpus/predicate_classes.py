"""Predicate classes: which predicates of other sources mean TREATS, INHIBITS and so on, and the sign of each class."""

import fnmatch
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from .errors import QuestionError
from .identifiers import NEGATION_PREFIX, normalize_predicate
from .io.toml_file import read_toml

USER_FILE_NAME = "predicate_classes.toml"
"""The file in a workspace's directory that extends the built-in classes."""

_BUILT_IN_PATH = Path(__file__).parent / "data" / USER_FILE_NAME
_CLASS_KEYS = ("members", "sign")
_SIGNS = (-1, 0, 1)
_RESERVED_NAMES = ("all", "causal")


@dataclass(frozen=True)
class PredicateClass:
    """Predicates with one meaning.

    Attributes:
        sign: 1 if the subject raises or causes the object, -1 if it lowers or counters it, and 0 if neither is stated.
        members: Predicates or names of other classes, with shell-style wildcards.
    """

    sign: int = 0
    members: tuple[str, ...] = ()

    def select_members(self, predicates: Iterable[str]) -> list[str]:
        """Return those of `predicates` that match a member, in any letter case."""
        if not self.members:
            return []
        pattern = re.compile("|".join(map(fnmatch.translate, self.members)), re.IGNORECASE)
        return list(filter(pattern.match, predicates))


@dataclass(frozen=True)
class PredicateClasses:
    """The predicate classes of a workspace.

    Attributes:
        class_by_name: Each class by its name, which is also a predicate of that class.
    """

    class_by_name: Mapping[str, PredicateClass]

    def expand_names(self, names: Iterable[str], predicates: Collection[str]) -> tuple[str, ...]:
        """Return `names`, followed by the members of the classes among them, without duplicates.

        >>> read_predicate_classes().expand_names(["TREATS", "cause"], ["therapeutic", "treat", "marker/mechanism"])
        ('TREATS', 'cause', 'therapeutic', 'treat')

        Args:
            names: Predicates and names of classes.
            predicates: The predicates from which members are selected.
        """
        expanded_names = list(dict.fromkeys(names))
        candidates = sorted({*self.class_by_name, *predicates}.difference(expanded_names))
        # The list grows during the loop, so that a class within a class is expanded too.
        for name in expanded_names:
            if predicate_class := self.class_by_name.get(name):
                members = predicate_class.select_members(candidates)
                expanded_names.extend(members)
                candidates = sorted(set(candidates).difference(members))
        return tuple(expanded_names)

    def get_sign(self, predicate: str) -> int:
        """Return the sign of the classes of `predicate`, or 0 if it has no signed class or classes of both signs.

        >>> [read_predicate_classes().get_sign(name) for name in ("decreases^activity", "CAUSES", "Bind", "NEG_treat")]
        [-1, 1, 0, 0]
        """
        return self.compute_signs([predicate]).get(predicate, 0)

    def compute_signs(self, predicates: Iterable[str]) -> dict[str, int]:
        """Return the sign of each of `predicates` whose `get_sign` is not 0, in alphabetical order."""
        affirmative_predicates = sorted({name for name in predicates if not name.startswith(NEGATION_PREFIX)})

        def find_members(sign: int) -> set[str]:
            names = [name for name, predicate_class in self.class_by_name.items() if predicate_class.sign == sign]
            return set(self.expand_names(names, affirmative_predicates))

        positive_members = find_members(1)
        signed_members = positive_members ^ find_members(-1)
        return {
            name: 1 if name in positive_members else -1 for name in affirmative_predicates if name in signed_members
        }

    def merge_file(self, path: Path) -> Self:
        """Return these classes with the members, signs and new classes in the TOML file at `path`.

        Raises:
            QuestionError: The file is not valid.
        """
        class_by_name = dict(self.class_by_name)
        for key, values in read_toml(path, "predicate classes").items():
            name = normalize_predicate(key)
            if problem := _find_problem(name, values):
                raise QuestionError("{path}, class '{name}': {problem}.", path=path, name=key, problem=problem)
            current_class = class_by_name.get(name, PredicateClass())
            members = (*current_class.members, *map(normalize_predicate, values.get("members", ())))
            class_by_name[name] = PredicateClass(values.get("sign", current_class.sign), members)
        return type(self)(class_by_name)


def read_predicate_classes(workspace_path: Path | None = None) -> PredicateClasses:
    """Return the built-in classes, extended by the file USER_FILE_NAME in `workspace_path` if there is one.

    Raises:
        QuestionError: That file is not valid.
    """
    if workspace_path and (workspace_path / USER_FILE_NAME).is_file():
        return _read_built_in_classes().merge_file(workspace_path / USER_FILE_NAME)
    return _read_built_in_classes()


@cache
def _read_built_in_classes() -> PredicateClasses:
    return PredicateClasses({}).merge_file(_BUILT_IN_PATH)


def _find_problem(name: str, values: object) -> str | None:
    """Return why the TOML value `values` does not define a class called `name`, or None if it does."""
    if not isinstance(values, dict):
        return 'it must be a table, such as a line [TREATS] followed by a line members = ["cures"]'
    if name in _RESERVED_NAMES or name.startswith(NEGATION_PREFIX):
        return f"a class cannot be called {' or '.join(_RESERVED_NAMES)}, or start with {NEGATION_PREFIX}"
    if unknown_keys := sorted(values.keys() - _CLASS_KEYS):
        return f"a class has no key '{unknown_keys[0]}'. Its keys are {' and '.join(_CLASS_KEYS)}"
    members = values.get("members", [])
    if not (isinstance(members, list) and all(isinstance(member, str) and member for member in members)):
        return 'members must be a list of predicates in quotes, such as ["cures", "relieves*"]'
    sign = values.get("sign", 0)
    if type(sign) is not int or sign not in _SIGNS:
        return "sign must be 1, -1 or 0, without quotes"
    return None
