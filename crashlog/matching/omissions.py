"""Whether it matters that one of two aligned messages leaves out what the other says."""

from crashlog.matching import phrases
from crashlog.matching.alignment import Alignment
from crashlog.matching.clauses import names_trouble
from crashlog.matching.thresholds import AMPLE, DIAGNOSIS, PART
from crashlog.matching.tokens import Tokens, weight_of


def lacks_too_much(alignment: Alignment, missing: float) -> bool:
    """`missing` is the weight of what only the example says, less the parts that are known to vary."""
    if phrases.MISSING.occur_in(alignment.their_text) and _has_a_name(alignment.only_theirs):
        return True
    if _ends_at_a_code(alignment) or _stands_by_itself(alignment):
        return False
    return (3 * missing > alignment.shared and not _is_cut_short(alignment)) or _misses_the_point(alignment)


def says_more(alignment: Alignment, example_has_stack: bool) -> bool:
    """A bare line was cut on purpose, so yours may go on. A whole log that gives no reason had none to give."""
    if phrases.MISSING.occur_in(alignment.your_text):
        return _has_a_name(alignment.only_yours)
    return _is_scattered(alignment) or (example_has_stack and _is_a_reason(alignment.your_tail, alignment))


def goes_separate_ways(alignment: Alignment) -> bool:
    """The example has a further sentence. Yours wasn't just cut before it, for it goes on too."""
    return weight_of(alignment.their_tail) >= PART and alignment.yours_goes_on


def lacks_the_operation(alignment: Alignment) -> bool:
    """They share only a system error, and the example says what met it. A full disk is not full shared memory."""
    if weight_of(alignment.skipped) < 1:
        return False
    error = phrases.SYSTEM_ERRORS.offsets(alignment.their_text)
    return bool(error) and weight_of(theirs for _, theirs in alignment.pairs if theirs.start not in error) < 1


def _is_scattered(alignment: Alignment) -> bool:
    """A short example's words turn up here and there in a sentence that says something else."""
    if not alignment.pairs or alignment.telling >= DIAGNOSIS:
        return False
    first, last = alignment.pairs[0][0], alignment.pairs[-1][0]
    among = [token for token in alignment.only_yours if first.start < token.start < last.start]
    return 2 * weight_of(among) >= alignment.telling


def _has_a_name(tokens: Tokens) -> bool:
    return any(token.shape == "name" for token in tokens)


def _stands_by_itself(alignment: Alignment) -> bool:
    """All of yours is in the example, and says enough of what is wrong to do without the rest."""
    if alignment.only_yours or alignment.telling < DIAGNOSIS or alignment.coverage[0] < 0.9:
        return False
    has_the_trouble = names_trouble(yours for yours, _ in alignment.pairs) or not names_trouble(alignment.only_theirs)
    return has_the_trouble and not _is_a_reason(alignment.their_tail, alignment)


def _ends_at_a_code(alignment: Alignment) -> bool:
    """Yours gives the error's number, and only the example goes on to spell it out."""
    if alignment.telling < AMPLE or alignment.added:
        return False
    last = alignment.pairs[-1][1]
    return last.text.isdigit() and all(token.start > last.start for token in alignment.only_theirs)


def _is_cut_short(alignment: Alignment) -> bool:
    """A paste that stops in mid-clause, or at a comma, after enough has been said."""
    if alignment.only_yours or alignment.telling < min(AMPLE, PART + weight_of(alignment.only_theirs)):
        return False
    last = alignment.pairs[-1][1]
    if any(token.start < last.start for token in alignment.only_theirs):
        return False
    if alignment.your_text.endswith(","):
        return not names_trouble(alignment.only_theirs)
    return all(token.clause == last.clause for token in alignment.only_theirs)


def _misses_the_point(alignment: Alignment) -> bool:
    """Whether the example's reason comes after what they share, or most of its message before."""
    if alignment.pairs and _is_a_reason(alignment.their_tail, alignment):
        return True
    if not alignment.skipped:
        return False
    first = next(theirs for _, theirs in alignment.pairs if theirs.start > alignment.skipped[-1].start)
    skips_a_sentence = weight_of(token for token in alignment.skipped if token.sentence < first.sentence) >= PART
    return alignment.telling < AMPLE and (skips_a_sentence or weight_of(alignment.skipped) > 1.25 * alignment.telling)


def _is_a_reason(tail: Tokens, alignment: Alignment) -> bool:
    """Whether what they share ends by saying that something failed, and the tail says why."""
    first, last = alignment.pairs[0][1], alignment.pairs[-1][1]
    earlier = (theirs.end for _, theirs in alignment.pairs if theirs.sentence < last.sentence)
    start = max(earlier, default=max(0, alignment.their_text.rfind(": ", 0, first.start)))
    shared = alignment.their_text[start : last.end + 12]
    # A bound that was broken is a reason already.
    if not phrases.ATTEMPTS.occur_in(shared) or any(bound in shared for bound in (" <= ", " >= ", " < ", " > ")):
        return False
    return weight_of(tail) >= (PART if names_trouble(tail) else AMPLE)
