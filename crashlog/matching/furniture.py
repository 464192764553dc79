"""The lines of a crash that say nothing of their own: frames, titles, and what every crash handler prints."""

from crashlog.formats import Rule, classify
from crashlog.formats.spec import FrameLine, Headline, Stage
from crashlog.matching import phrases


def rule_of(line: str) -> Rule:
    return classify(line.encode(errors="replace").decode()).rule


def reports_the_end(line: str) -> bool:
    """A signal, or the shell's or the launcher's word that the process is gone."""
    rule = rule_of(line)
    return isinstance(rule, Headline) and rule.stage >= Stage.SIGNAL


def is_furniture(line: str) -> bool:
    rule = rule_of(line)
    return (
        isinstance(rule, FrameLine) or rule in ("title", "chatter", "chain") or phrases.BOILERPLATE.occur_in(line[:120])
    )
