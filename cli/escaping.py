"""Make text from users' files safe to print."""

import re

_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def escape_control_characters(text: str) -> str:
    """Return `text` with each control character but the newline escaped, so that a terminal does not interpret it."""
    return _CONTROL_CHARACTER_PATTERN.sub(lambda match: repr(match[0])[1:-1], text)
