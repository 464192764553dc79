"""When a line that isn't a crash's message may identify the crash."""

from collections.abc import Iterator
from itertools import islice, product

from crashlog.matching import phrases
from crashlog.matching.alignment import Alignment, align
from crashlog.matching.clauses import content
from crashlog.matching.doubts import Circumstances
from crashlog.matching.profiles import Profile
from crashlog.matching.thresholds import AMPLE, PART, WHOLE
from crashlog.matching.tokens import telling_weight, tokenize, weight_of


def other_alignments(yours: Profile, theirs: Profile) -> Iterator[Alignment]:
    for your_text, their_text in islice(product(yours.statements, theirs.statements), 1, None):
        their_words = {token.text for token in tokenize(their_text)}
        if weight_of(token for token in tokenize(your_text) if token.text in their_words) >= WHOLE:
            yield align(your_text, their_text)


def can_stand_in(alignment: Alignment, yours: Profile, theirs: Profile, known: Circumstances) -> bool:
    """The example's message may stand anywhere in the crash.

    Its other lines often only wrap the cause, and are the same for many, so one of them counts only as the crash's
    message, or where a message names no cause.
    """
    if _has_own_cause(yours, alignment.your_text, theirs) and _has_own_cause(theirs, alignment.their_text, yours):
        return False
    is_wrapper = phrases.WRAPPERS.occur_in(alignment.their_text)
    if alignment.their_text == theirs.message:
        return not (is_wrapper and any(map(names_a_cause, yours.statements))) or known.symptom
    only_introduces = alignment.their_text.endswith(":") and alignment.added
    if is_wrapper or only_introduces or alignment.telling < PART:
        return False
    stacks_disagree = known.place in ("apart", "beside")
    if alignment.your_text == yours.message:
        return alignment.telling >= AMPLE or (not stacks_disagree and alignment.coverage[1] >= 0.5)
    messages = yours.message, theirs.message
    # A library that catches a KeyError or a refused connection, and raises its own error, is saying what that meant.
    # And one that logs an error and returns nothing leaves its caller to fail in some stock way.
    is_raised = any(token.shape == "class" for token, _ in alignment.pairs)
    if (is_raised or alignment.their_text in theirs.said_before(theirs.message)) and alignment.telling >= AMPLE:
        return not all(map(names_a_cause, messages))
    return not stacks_disagree and any(not text or phrases.WRAPPERS.occur_in(text) for text in messages)


def _has_own_cause(crash: Profile, shared: str, other: Profile) -> bool:
    """Whether it reports an error that the other doesn't, before the line that they share."""
    their_words = {token.text for text in other.statements for token in tokenize(text)}
    earlier = (content(tokenize(text)) for text in crash.said_before(shared) if not phrases.WRAPPERS.occur_in(text))
    return any(weight_of(token for token in tokens if token.text not in their_words) >= WHOLE for tokens in earlier)


def names_a_cause(message: str) -> bool:
    return telling_weight(message) >= WHOLE and not phrases.WRAPPERS.occur_in(message)
