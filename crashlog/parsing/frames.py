"""A stack's frames, and which of them are plumbing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from crashlog.formats import ALL, compiled, says
from crashlog.model import Frame, Language
from crashlog.parsing.symbols import UNKNOWN, function_name

HANDLER_FRAMES = 16


def make_frames(stack: Sequence[tuple[Mapping[str, str], Language]]) -> tuple[Frame, ...]:
    """Whatever ran on top of the kernel's way into a signal handler only reported the crash."""
    frames = [make_frame(groups, language) for groups, language in stack]
    handler = max((at for at, frame in enumerate(frames[:HANDLER_FRAMES]) if _is_trampoline(frame)), default=0)
    reporting = {at for at in range(handler) if "stop" not in stack[at][0]}
    return tuple(replace(frame, plumbing=True) if at in reporting else frame for at, frame in enumerate(frames))


def _is_trampoline(frame: Frame) -> bool:
    return says(ALL.signal_trampolines, frame.function or "")


def make_frame(groups: Mapping[str, str], language: Language) -> Frame:
    return _frame(groups.get("function", ""), groups.get("file"), groups.get("line"), groups.get("library"), language)


@lru_cache(maxsize=4096)  # a job's processes share their frames
def _frame(symbol: str, file: str | None, line: str | None, library: str | None, language: Language) -> Frame:
    function = function_name(symbol.strip(), language)
    in_plumbing_file = says(ALL.plumbing_files, (file or "").replace("\\", "/"))
    plumbing = in_plumbing_file or bool(function and compiled(ALL.plumbing[language]).match(function))
    library = re.split(r"[/\\]", library)[-1] if library and library not in UNKNOWN else None
    return Frame(function, file, int(line[:9]) if line else None, library, language, plumbing)
