"""Says in sentences why a signature fits a crash, and why it doesn't."""

import re

from crashlog.matching import stacks
from crashlog.matching.comparison import Comparison
from crashlog.matching.context import TELLING_OFFSETS
from crashlog.matching.gaps import Difference
from crashlog.matching.marking import shared_stretches
from crashlog.matching.ranking import Match
from crashlog.matching.sites import same_site
from crashlog.matching.tokens import Tokens

_LONGEST_QUOTE = 120
_MOST_NAMED = 3
_RUNTIMES = {"python": "Python", "jvm": "the JVM", "go": "Go", "rust": "Rust", "js": "JavaScript"}
_FOLDERS = re.compile(r"/(?:[\w.+@-]+/){3,}")


def agreements(match: Match) -> list[str]:
    rules, comparison = match.candidate.rules, match.comparison
    said = []
    if rules.decisive and not match.unmet:
        asked = filter(None, (*rules.all_of, match.matched))
        said += [f"Your crash has the text {_quoted(part)}, as the signature's rules ask." for part in asked]
    said += _shared_message(comparison) + _shared_frames(comparison)
    if comparison.yours.signal and comparison.yours.signal == comparison.theirs.signal:
        said.append(f"Both end with {comparison.yours.signal}.")
    offsets = comparison.yours.offsets, comparison.theirs.offsets
    if comparison.place == "unknown" and sum(a == b for a, b in zip(*offsets, strict=False)) >= TELLING_OFFSETS:
        said.append("The frames' addresses end in the same digits, as they do in one build of a program.")
    excused = [found for found in comparison.alignment.differences if found not in comparison.differences]
    said += [f"{_contrast(comparison, found)}, but this issue's examples vary there too." for found in excused]
    if comparison.ground == "message":
        particulars = comparison.alignment.particulars[:_MOST_NAMED]
        said += [f"{_contrast(comparison, found)}, which is a detail and not the cause." for found in particulars]
    if comparison.ground == "frames":
        said += [f"{_contrast(comparison, found)}, which is only the data." for found in comparison.differences]
    if comparison.ground and comparison.place == "apart" and match.lessons.place_varies:
        said.append("The stacks differ, as those of this issue's examples do.")
    return said


def differences(match: Match) -> list[str]:
    said = [f"Your crash has the text {_quoted(part)}, which the signature rules out." for part in match.vetoes]
    said += [f"Your crash lacks {part}, which the signature's rules ask for." for part in match.unmet]
    if not match.candidate.rules.decisive:
        said += _doubts(match.comparison)
    elif match.unmet and match.confidence == "similar":
        said += _contrasts(match.comparison)
    if match.contested:
        said.append("Other issues fit as well, so this can't say which one it is.")
    return said


def _shared_message(comparison: Comparison) -> list[str]:
    alignment = comparison.alignment
    stretches = [alignment.your_text[start:end] for start, end in shared_stretches(alignment)[0]]
    if not stretches:
        return []
    longest = sorted(stretches, key=len)[-_MOST_NAMED:]
    return [f"Both say {_quoted(' … '.join(text for text in stretches if text in longest))}."]


def _shared_frames(comparison: Comparison) -> list[str]:
    yours, theirs = stacks.comparable(comparison.yours.sites, comparison.theirs.sites)
    shared = [site.name for site in yours[:8] if any(same_site(site, other) for other in theirs[:8])]
    names = list(dict.fromkeys(shared))[:_MOST_NAMED]
    if comparison.place == "same":
        return [f"Both fail in {', under '.join(names)}."]
    return [f"Both stacks pass through {', '.join(names)}."] if names else []


def _doubts(comparison: Comparison) -> list[str]:
    alignment, doubt = comparison.alignment, comparison.doubt
    if doubt is None:
        return []
    said = _contrasts(comparison)
    if doubt == "incomplete" and not alignment.lacking:
        said.append("Most of the two messages is not the same.")
    elif doubt == "incomplete":
        said.append(f"The example also says {_excerpt(alignment.their_text, alignment.lacking)}; yours doesn't.")
    elif doubt in ("further", "commonplace") and alignment.added:
        said.append(f"Yours also says {_excerpt(alignment.your_text, alignment.added)}; the example doesn't.")
    elif doubt == "commonplace":
        said.append("Many unrelated crashes end this way, and no frames show that it is the same one.")
    elif doubt == "runtime":
        names = (_RUNTIMES[side.runtime] for side in (comparison.yours, comparison.theirs))
        said.append("Yours comes from {}, and the example from {}.".format(*names))
    elif doubt == "wrapper":
        said.append("The line that they share is not the one that names the cause.")
    signals = comparison.yours.signal, comparison.theirs.signal
    if all(signals) and signals[0] != signals[1]:
        said.append("Yours ends with {}, and the example with {}.".format(*signals))
    return said + _other_place(comparison)


def _other_place(comparison: Comparison) -> list[str]:
    if comparison.place not in ("near", "beside", "apart"):
        return []
    yours, theirs = stacks.comparable(comparison.yours.sites, comparison.theirs.sites)
    if same_site(yours[0], theirs[0]) and len(yours) > 1 and len(theirs) > 1:
        return [f"Yours got there from {yours[1]}, and the example from {theirs[1]}."]
    return [f"Yours fails in {yours[0]}, and the example in {theirs[0]}."]


def _contrasts(comparison: Comparison) -> list[str]:
    return [f"{_contrast(comparison, found)}." for found in comparison.differences[:_MOST_NAMED]]


def _contrast(comparison: Comparison, difference: Difference) -> str:
    yours = _excerpt(comparison.alignment.your_text, difference.yours)
    theirs = _excerpt(comparison.alignment.their_text, difference.theirs)
    if yours and theirs:
        return f"Yours says {yours} where the example says {theirs}"
    return f"Only yours says {yours}" if yours else f"Only the example says {theirs}"


def _excerpt(text: str, tokens: Tokens) -> str:
    return _quoted(text[tokens[0].start : tokens[-1].end]) if tokens else ""


def _quoted(text: str) -> str:
    text = _FOLDERS.sub("…/", " ".join(text.split()))
    return f"“{text}”" if len(text) <= _LONGEST_QUOTE else f"“{text[:_LONGEST_QUOTE]}…”"
