"""TensorFlow, which wraps an operation's error in where that operation was defined and what it is called."""

import re

from crashlog.formats.spec import Format, diagnosis
from crashlog.model import Severity

#: The frames that defined the operation follow this. What went wrong comes only after them.
DEFINED_AT = "defined at (most recent call last):"
#: The error is on the next line.
NODE = r"^Node: '.*'$"
BEFORE_THE_ERROR = re.compile(rf"{NODE}|Detected at node")
AFTER_THE_ERROR = re.compile(r"\[\[\{\{node |\[Op:\w+\]")
_FUNCTION = re.compile(r"\{\{function_node [^{}]*\}\} ?")

FORMAT = Format(headlines=(diagnosis("error", NODE, Severity.LOGGED),))


def without_nodes(message: str) -> str:
    """Which operation met an error differs from model to model."""
    return _FUNCTION.sub("", AFTER_THE_ERROR.split(message)[0]).rstrip() or message
