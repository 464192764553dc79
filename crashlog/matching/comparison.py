"""Decides whether a crash is the one that an example shows: by its message, by its frames, or by another line."""

from dataclasses import dataclass
from typing import Literal

from crashlog.matching import phrases, stacks
from crashlog.matching.alignment import Alignment, align
from crashlog.matching.context import TELLING_OFFSETS
from crashlog.matching.doubts import Circumstances, Doubt, doubt_about
from crashlog.matching.excuses import are_data
from crashlog.matching.gaps import Difference
from crashlog.matching.lessons import NO_LESSONS, Lessons
from crashlog.matching.other_lines import can_stand_in, names_a_cause, other_alignments
from crashlog.matching.profiles import Profile
from crashlog.matching.thresholds import PART, WHOLE
from crashlog.matching.tokens import tokenize, weight_of

Ground = Literal["message", "frames"]


@dataclass(frozen=True, slots=True)
class Comparison:
    yours: Profile
    theirs: Profile
    #: Of the two lines that decided, or else of the two that come nearest.
    alignment: Alignment
    #: The alignment's differences, but for those in parts that the issue's examples show to vary.
    differences: tuple[Difference, ...]
    place: stacks.Place
    #: One of these is set: what makes it the same crash, or what keeps it from being that.
    ground: Ground | None
    doubt: Doubt | None

    @property
    def is_lookalike(self) -> bool:
        """Mostly the same message, or the same place, whatever else sets them apart."""
        return self.place == "same" or (self.alignment.telling >= WHOLE and self.alignment.likeness >= 0.5)


def compare(yours: Profile, theirs: Profile, lessons: Lessons = NO_LESSONS, symptom: bool = False) -> Comparison:
    sites = stacks.comparable(yours.sites, theirs.sites)
    blamed = next(iter(sites[0]), None)
    known = Circumstances(
        lessons,
        symptom,
        stacks.place(yours.sites, theirs.sites, lessons.callers_vary, raised=bool(yours.message and theirs.message)),
        thrown=bool(blamed and blamed.throws),
        raised_by_helper=any(site.helper for site in (*yours.sites[:1], *theirs.sites[:1])),
        example_has_stack=bool(theirs.sites),
        in_other_runtime=bool(yours.runtime and theirs.runtime and yours.runtime != theirs.runtime),
    )

    def outcome(alignment: Alignment, doubt: Doubt | None, ground: Ground = "message") -> Comparison:
        differences = lessons.differences(alignment)
        return Comparison(yours, theirs, alignment, differences, known.place, None if doubt else ground, doubt)

    main = align(yours.message, theirs.message)
    nearest = outcome(main, doubt_about(main, known))
    if nearest.ground:
        return nearest
    python = bool(blamed and blamed.python)
    # Python's stock errors name what was wrong, so with that and its callers the innermost frame can be spared.
    is_near = known.place == "near" and python and main.telling >= 1 and main.coverage[1] == 1
    if (known.place == "same" or is_near or _is_same_code(yours, theirs)) and _is_same_sort(nearest, python):
        return outcome(main, None, "frames")
    if nearest.differences and nearest.is_lookalike:
        return nearest  # Lookalikes share their other lines too.
    for other in sorted(other_alignments(yours, theirs), key=lambda other: -other.telling):
        doubt = doubt_about(other, known) or (None if can_stand_in(other, yours, theirs, known) else "wrapper")
        if doubt is None:
            return outcome(other, None)
        if other.telling * other.likeness > 2 * nearest.alignment.shared * nearest.alignment.likeness:
            nearest = outcome(other, doubt)
    return nearest


def _is_same_code(yours: Profile, theirs: Profile) -> bool:
    """Without symbols: the same instructions of the same libraries, not all of which are the system's."""
    # The JVM names only the frame that failed, and no handler comes before it.
    is_enough = len(yours.offsets) >= TELLING_OFFSETS or len(yours.offsets) == len(yours.sites) == 1
    is_telling = is_enough and any(not site.helper for site in yours.sites)
    return is_telling and (yours.offsets, yours.sites) == (theirs.offsets, theirs.sites)


def _is_same_sort(found: Comparison, python: bool) -> bool:
    """Whether two failures in one place are one failure, when their messages say too little to tell."""
    yours, theirs, main = found.yours, found.theirs, found.alignment
    if yours.signal and theirs.signal and yours.signal != theirs.signal:
        return False
    if not (yours.message and theirs.message):
        has_callers = min(map(len, stacks.comparable(yours.sites, theirs.sites))) > 1
        return (has_callers and not python) or not names_a_cause(yours.message or theirs.message)
    are_stock = phrases.STOCK.occur_in(yours.message), phrases.STOCK.occur_in(theirs.message)
    # A stock error quotes the data that it met. Python's quote the name that was wrong, which is the bug itself.
    is_data = all(are_stock) and not python and all(are_data(d.yours + d.theirs) for d in found.differences)
    if found.differences and not is_data:
        return False
    # Newer runtimes word a stock error at more length. Any other addition is a reason that one side lacks.
    additions = zip((main.only_yours, main.only_theirs), are_stock, strict=True)
    if any(weight_of(own) >= PART and not is_stock for own, is_stock in additions):
        return False
    return _same_class(main) and not (python and phrases.WRAPPERS.occur_in(theirs.message))


def _same_class(alignment: Alignment) -> bool:
    tokens = tokenize(alignment.your_text), tokenize(alignment.their_text)
    yours, theirs = ({token.text for token in side if token.shape == "class"} for side in tokens)
    return bool(yours & theirs) if yours and theirs else bool(alignment.pairs) or not any(tokens)
