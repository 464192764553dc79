"""What an issue's examples teach together: which parts of a message vary, and whether the stack does."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from crashlog.matching import phrases, stacks
from crashlog.matching.alignment import Alignment, align
from crashlog.matching.clauses import names_trouble
from crashlog.matching.gaps import Difference
from crashlog.matching.profiles import Profile
from crashlog.matching.tokens import Token, Tokens, is_missing_name, weight_of

#: Two examples are one message with a slot only if the rest says enough alone.
_FIXED_WEIGHT = 3
_LONGEST_SLOT = 3
#: Two examples share a setting or a name by chance too often.
_WITNESSES = 2

_Item = TypeVar("_Item")


@dataclass(frozen=True, slots=True)
class Lessons:
    #: The tokens of one example's message that the others fill in differently.
    slots: frozenset[Token] = frozenset()
    #: Its settings that all the others have too, and that so belong to the cause: each value, with its key.
    constants: frozenset[tuple[Token, Token]] = frozenset()
    #: The tokens that all the others have too.
    common: frozenset[Token] = frozenset()
    #: There are enough others that a name among those tokens is no mere particular.
    has_witnesses: bool = False
    place_varies: bool = False
    place_is_fixed: bool = False
    #: Another example fails in the same function, for another caller.
    callers_vary: bool = False

    def varies(self, token: Token) -> bool:
        return token in self.slots

    def differences(self, alignment: Alignment) -> tuple[Difference, ...]:
        kept = [d for d in alignment.differences if not (_fills_a_slot(d.yours) and self._all_vary(d.theirs))]
        if alignment.differences and not kept and (ending := self._other_ending(alignment)):
            kept.append(ending)
        shared = {theirs for _, theirs in alignment.pairs}
        lost = [(key, value) for key, value in self.constants if key in shared and value not in shared]
        if self.has_witnesses:
            kept += [found for found in alignment.particulars if self.common.issuperset(found.theirs)]
        return (*kept, *(Difference((), setting) for setting in sorted(lost)))

    def _other_ending(self, alignment: Alignment) -> Difference | None:
        """A slot is known to vary in this message only. One that goes on in its own way is another message."""
        filled = {token for found in alignment.differences for token in found.yours}
        yours = tuple(token for token in alignment.your_tail if token not in filled)
        theirs = tuple(token for token in alignment.their_tail if token in self.common)
        is_other = weight_of(theirs if alignment.their_tail else yours) >= 1
        return Difference(yours, theirs) if is_other and alignment.yours_goes_on and alignment.theirs_goes_on else None

    def _all_vary(self, tokens: Tokens) -> bool:
        return bool(tokens) and self.slots.issuperset(tokens)


NO_LESSONS = Lessons()


def learn(example: Profile, others: Sequence[Profile]) -> Lessons:
    """From the issue's other examples. Those with another message teach nothing about this one's."""
    alike = [(other, found) for other in others if _is_one_message(found := align(other.message, example.message))]
    places = {stacks.place(other.sites, example.sites, raised=True) for other, _ in alike}
    witnesses = [found for _, found in alike] if len(alike) >= _WITNESSES else []
    return Lessons(
        slots=frozenset(token for _, found in alike for token in _slot_tokens(found)),
        constants=_in_all([_settings(found) for found in witnesses]),
        common=_in_all([{theirs for _, theirs in found.pairs} for _, found in alike]),
        has_witnesses=bool(witnesses),
        place_varies=bool(places & {"apart", "beside"}),
        place_is_fixed=places == {"same"},
        callers_vary=any(_has_another_caller(other, example) for other in others),
    )


def _in_all(sets: list[set[_Item]]) -> frozenset[_Item]:
    return frozenset(set.intersection(*sets) if sets else ())


def _has_another_caller(other: Profile, example: Profile) -> bool:
    places = [stacks.place(other.sites, example.sites, callers_vary) for callers_vary in (True, False)]
    return places == ["same", "beside"]


def _settings(alignment: Alignment) -> set[tuple[Token, Token]]:
    text, shared = alignment.their_text, (theirs for _, theirs in alignment.pairs)
    return {(key, value) for key, value in pairwise(shared) if text[key.end : value.start].strip("'\"") == "="}


def _is_one_message(alignment: Alignment) -> bool:
    if phrases.MISSING.occur_in(alignment.their_text) and alignment.differences:
        return False  # What is missing is the cause itself: two missing modules don't stand for every module.
    slots_only = all(_fills_a_slot(d.yours) and _fills_a_slot(d.theirs) for d in alignment.differences)
    return slots_only and alignment.telling >= _FIXED_WEIGHT and alignment.likeness >= 0.5


def _slot_tokens(alignment: Alignment) -> Tokens:
    gaps = *alignment.differences, *alignment.particulars
    return (*alignment.only_theirs, *(token for gap in gaps for token in gap.theirs))


def _fills_a_slot(tokens: Tokens) -> bool:
    """A name or a few words, and not another cause."""
    return 0 < len(tokens) <= _LONGEST_SLOT and not names_trouble(tokens) and not any(map(is_missing_name, tokens))
