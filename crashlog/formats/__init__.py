"""Crash formats, a file each. The other stages ask `classify` what a line is, and `ALL` for any other wording."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import import_module
from itertools import chain
from typing import Any, Literal

from crashlog.formats import generic, paddle, python
from crashlog.formats.spec import CASELESS, Format, FrameLine, Headline
from crashlog.model import Kind
from crashlog.patterns import in_batches, pattern_set

#: Where two formats claim a line, the earlier one has it: an exception may quote a check, and a check a CUDA error.
_NAMES = (
    "runner", "jvm", "dotnet", "julia", "paddle", "python", "multiprocessing", "faulthandler", "collectives", "cuda",
    "cpp", "fortran", "rust", "go", "node", "sanitizers", "valgrind", "allocators", "glog", "tensorflow", "jax", "tpu",
    "macos", "gdb", "mpi", "pytorch", "torchrun", "trainers", "vllm", "sglang", "servers", "ray", "slurm", "sacct",
    "lsf", "pbs", "kubernetes", "docker", "gcloud", "systemd", "kernel", "shell", "arguments", "wandb", "pip",
    "pyspy", "losses", "generic",
)  # fmt: skip
FORMATS: tuple[Format, ...] = tuple(import_module(f"{__name__}.{name}").FORMAT for name in _NAMES)
HINT = generic.HINT
_GROUP_NAME = re.compile(r"\(\?P<\w+")


def _merged(term: str, values: Sequence[Any]) -> Any:
    if isinstance(values[0], tuple):
        return tuple(chain(*values))
    if isinstance(values[0], dict):
        by_key = {key: [value[key] for value in values if key in value] for key in chain(*values)}
        return {key: _merged(term, given) if given[1:] else given[0] for key, given in by_key.items()}
    pattern = "|".join(_numbered(value, n) for n, value in enumerate(values) if value)
    return f"(?i:{pattern})" if term in CASELESS else pattern


def _numbered(pattern: str, number: int) -> str:
    """Two formats may use one name for a group."""
    return _GROUP_NAME.sub(lambda name: f"{name[0]}{number}", pattern)


#: What all the formats declare, as one.
ALL = Format(*map(_merged, Format._fields, zip(*FORMATS, strict=True)))

Part = Literal["traceback", "chain", "title", "detail", "chatter", "text"]
Rule = Headline | FrameLine | Part


@dataclass(frozen=True, slots=True)
class Sign:
    """What a line is, and the groups that its pattern captured."""

    rule: Rule
    groups: Mapping[str, str] = field(default_factory=dict)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Rules are told apart by their identity, which must outlast a trip to a fork."""
        return "TEXT" if self is TEXT else (_numbered_sign, (_RULE_NUMBERS[id(self.rule)], self.groups))


TEXT = Sign("text")


def _rules() -> list[tuple[str, Rule]]:
    """In order of precedence. Frames come before headlines, for a function may be named anything."""
    rules: list[tuple[str, Rule]] = [(pattern, "title") for pattern in paddle.FORMAT.stack_titles]
    rules += [
        (python.TRACEBACK_TITLE, "traceback"),
        (python.CHAIN, "chain"),
        (python.QUOTING_A_FRAME, python.EXCEPTION),
    ]
    rules += [(frame.pattern, frame) for frame in ALL.frames if not frame.inside_only]
    rules += [(pattern, "detail") for pattern in ALL.details]
    rules += [(line.pattern, line) for form in FORMATS[:-1] for line in form.headlines]
    rules += [(pattern, "title") for pattern in ALL.stack_titles]
    rules += [(frame.pattern, frame) for frame in ALL.frames if frame.inside_only]
    rules += [(pattern, "chatter") for pattern in ALL.chatter]
    return rules + [(line.pattern, line) for line in (*generic.FORMAT.headlines, generic.HINT)]


_RULES = _rules()
_RULE_NUMBERS = {id(rule): number for number, (_, rule) in enumerate(_RULES)}
#: One automaton for all the rules would have to build several times as many states, and larger ones.
_RULES_PER_SET = 40
_FEW_LINES = 12
_RULE_SETS = [
    (first, pattern_set([f"(?m){pattern}" for pattern, _ in _RULES[first : first + _RULES_PER_SET]]))
    for first in range(0, len(_RULES), _RULES_PER_SET)
]


def _numbered_sign(number: int, groups: Mapping[str, str]) -> Sign:
    return Sign(_RULES[number][1], groups)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@lru_cache(maxsize=8192)  # several stages ask the same, and so does each process's copy of a crash
def says(wording: str, text: str) -> bool:
    return compiled(wording).search(text) is not None


def captured(wording: str, text: str) -> dict[str, str]:
    """The groups that found something. A name may stand in two branches of a pattern, with a number added."""
    found = compiled(wording).search(text)
    return {name.rstrip("0123456789"): value for name, value in found.groupdict().items() if value} if found else {}


def is_about_a_peer(message: str) -> bool:
    return says(ALL.dead_children, message) or says(ALL.lost_peers, message)


def explained_by(message: str) -> tuple[Kind, ...]:
    """The kinds of diagnostic that say what a vague error does not, best first."""
    choices = (kinds for wording, kinds in ALL.vague.items() if says(wording, message))
    return min(choices, key=lambda kinds: list(Kind).index(kinds[0]), default=())


@lru_cache(maxsize=4096)
def classify(text: str) -> Sign:
    """Of one line."""
    return _sign(text, _RULE_SETS)


def classify_all(texts: Collection[str]) -> dict[str, Sign]:
    """Most lines are plain text, which one pass over many of them shows."""
    if len(texts) < _FEW_LINES:
        return {text: classify(text) for text in texts}
    signs = dict.fromkeys(texts, TEXT)
    for batch in in_batches(texts):
        joined = "\n".join(batch).encode()
        if present := [(first, rules_in) for first, rules_in in _RULE_SETS if rules_in(joined)]:
            signs |= {text: _sign(text, present) for text in batch}
    return signs


def _sign(text: str, rule_sets: Sequence[tuple[int, Callable[[bytes], list[int] | None]]]) -> Sign:
    """RE2 finds the first rule that fits; `re` then reads its groups."""
    line = text.encode()
    for first, rules_in in rule_sets:
        if hits := rules_in(line):
            pattern, rule = _RULES[first + min(hits)]
            return Sign(rule, captured(pattern, text) if "(?P<" in pattern else {})
    return TEXT
