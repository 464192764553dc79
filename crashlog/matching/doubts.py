"""The tests that two aligned messages must pass to be one crash."""

import re
from dataclasses import dataclass
from typing import Literal

from crashlog.matching import lexicon, phrases
from crashlog.matching.alignment import Alignment
from crashlog.matching.lessons import Lessons
from crashlog.matching.omissions import goes_separate_ways, lacks_the_operation, lacks_too_much, says_more
from crashlog.matching.stacks import Place
from crashlog.matching.thresholds import AMPLE, PART, WHOLE
from crashlog.matching.tokens import weight_of

#: They contradict each other; yours lacks part of the example; yours gives a reason that the example doesn't;
#: what they share is too little or too common; the stacks disagree, or are in two languages;
#: the shared line only wraps the cause.
Doubt = Literal["wording", "incomplete", "further", "commonplace", "place", "runtime", "wrapper"]

#: A sentence this long is somebody's own, even if each of its words is common.
_SENTENCE_WORDS = 7
_PLAIN_WORD = re.compile(r"(?<![^\s('\"`])[A-Za-z']+(?![^\s,.:;!?)'\"`]|\.\w)")
#: Releases put these in and take them out.
_ADVERB = re.compile(r"[a-z]+(?:ous|al|ent|ive|ful|ct|te)ly")


@dataclass(frozen=True, slots=True)
class Circumstances:
    """All that bears on a pair of messages, besides their words."""

    lessons: Lessons
    symptom: bool
    place: Place
    #: The stacks are an exception's.
    thrown: bool
    #: A general-purpose library raised one of them, so the wording is that library's and not some program's own.
    raised_by_helper: bool
    example_has_stack: bool
    #: As Python and Node are. Every runtime passes on the system's errors in the same words.
    in_other_runtime: bool


def doubt_about(alignment: Alignment, known: Circumstances) -> Doubt | None:
    if known.lessons.differences(alignment):
        return "wording"
    lacking = (token for token in alignment.only_theirs if not known.lessons.varies(token))
    missing = weight_of(token for token in lacking if not _ADVERB.fullmatch(token.text))
    if lacks_too_much(alignment, missing) or (lacks_the_operation(alignment) and not known.symptom):
        return "incomplete"
    # A symptom is filed for its sort of error, so its stock words count as common ones.
    telling = alignment.telling + (0.5 * sum(theirs.stock for _, theirs in alignment.pairs) if known.symptom else 0)
    is_whole = not (missing or alignment.only_yours or alignment.skipped or goes_separate_ways(alignment))
    if telling < (WHOLE if is_whole else PART) and not (is_whole and _is_a_sentence(alignment)):
        return "commonplace"
    # What is missing and where it was sought may be named in either order.
    if alignment.coverage[0] < 0.5 and not (is_whole and phrases.MISSING.occur_in(alignment.their_text)):
        return "incomplete"
    if alignment.your_text.endswith(":") and alignment.their_text.endswith(":") and telling < AMPLE:
        return "commonplace"  # Both only announce a cause.
    if known.in_other_runtime and telling < AMPLE and not _holds_in_any_runtime(alignment, known):
        return "runtime"
    if says_more(alignment, known.example_has_stack):
        return "further"
    if known.place in ("apart", "beside") and not _outweighs_the_stack(alignment, telling, known):
        return "place"
    return None


def _holds_in_any_runtime(alignment: Alignment, known: Circumstances) -> bool:
    return known.symptom or phrases.MISSING.occur_in(alignment.their_text)


def _is_a_sentence(alignment: Alignment) -> bool:
    if not alignment.pairs or phrases.STOCK.occur_in(alignment.their_text):
        return False
    return len(_PLAIN_WORD.findall(alignment.their_text.partition(". ")[0])) >= _SENTENCE_WORDS


def _outweighs_the_stack(alignment: Alignment, telling: float, known: Circumstances) -> bool:
    # The source file that reports a stock error makes it that library's own.
    is_placed = any(token.text.endswith(".cc") for token, _ in alignment.pairs)
    said = (part for token, _ in alignment.pairs if is_placed or not token.stock for part in token.text.split("_"))
    strikes_anywhere = not lexicon.SURROUNDINGS.isdisjoint(said)
    if strikes_anywhere or known.lessons.place_varies or phrases.MISSING.occur_in(alignment.their_text):
        return True
    if "unexpected keyword argument" in alignment.their_text and any(t.weight >= WHOLE for t, _ in alignment.pairs):
        return True  # The function was never entered, so the stack shows only who called it.
    if known.lessons.place_is_fixed and known.place == "apart":
        return False
    if not known.thrown and phrases.ASSERTIONS.occur_in(alignment.their_text):
        # A check of a call's status breaks no invariant: it says what the system answered.
        return known.place == "beside" and any(token.text.isdigit() for token, _ in alignment.pairs)
    if known.place == "beside" or (known.symptom and known.thrown):
        return True
    if known.thrown and known.raised_by_helper and not phrases.STOCK.occur_in(alignment.their_text):
        return True
    # An exception's frames are mostly callers. A native stack shows the failing code itself.
    return telling >= (PART if known.thrown else AMPLE)
