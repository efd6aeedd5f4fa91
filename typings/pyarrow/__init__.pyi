# pyarrow is compiled, and makes its compute functions on import, so a type checker cannot see into it.
from typing import Any

def __getattr__(name: str) -> Any: ...
