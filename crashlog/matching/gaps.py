"""Reads the stretches that two aligned messages don't share, and finds the contradictions among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from crashlog.matching import excuses
from crashlog.matching.clauses import clause_start, content, core, first_sentence, names_trouble
from crashlog.matching.fillings import Filling
from crashlog.matching.particulars import is_any_subject, only_say_which
from crashlog.matching.thresholds import AMPLE
from crashlog.matching.tokens import Token, Tokens, weight_of

#: The indexes of a token of yours and of the same token of theirs.
Anchor = tuple[int, int]

#: Clauses of this weight name a cause by themselves, whatever introduces them.
_SELF_SUFFICIENT = 4


@dataclass(frozen=True, slots=True)
class Difference:
    """What each side says in the same place. One side may be empty, as when only the other has a "not"."""

    yours: Tokens
    theirs: Tokens


class Gaps:
    def __init__(self, yours: Tokens, theirs: Tokens, anchors: Sequence[Anchor], texts: tuple[str, str]) -> None:
        self._yours, self._theirs = yours, theirs
        self._your_words, self._their_words = {t.text for t in yours}, {t.text for t in theirs}
        self._anchors = anchors[self._start_of_cause(anchors) :]
        i, j = self._anchors[0]
        is_relayed = self._anchors[0] != anchors[0]
        self._your_core = core(yours, i if is_relayed else clause_start(yours, i))
        self._their_core = core(theirs, j if is_relayed else clause_start(theirs, j))
        self._shared = tuple(theirs[at] for _, at in self._anchors)
        self._texts = texts
        #: The gaps that only say which thing it happened to.
        self.particulars: list[Difference] = []
        self._gaps = self._unexcused()

    @cached_property
    def leftovers(self) -> tuple[Tokens, Tokens]:
        """What the core of each message says and the other doesn't."""
        yours, theirs = self._own(self._your_core, self._their_core)
        return yours, tuple(token for token in theirs if token not in self.skipped)

    @cached_property
    def skipped(self) -> Tokens:
        """What only the example says in clauses of its own, before the last one that is shared."""
        shared = {token.clause for token in self._shared}
        before = (t for t in self._theirs if t.clause < max(shared) and t.clause not in shared)
        asides = tuple(t for t in self._own((), before)[1] if t in self._their_core)
        introduction = self._own((), (t for t in self._theirs if t.start < self._their_core[0].start))[1]
        return introduction + (() if names_trouble(asides) else asides)

    def tails(self) -> tuple[Tokens, Tokens]:
        """What only one of them says, in further clauses, after the last token that they share."""
        i, j = self._anchors[-1]
        yours = [token for token in self._yours if token.clause > self._yours[i].clause]
        return self._own(yours, [token for token in self._theirs if token.clause > self._theirs[j].clause])

    def differences(self) -> tuple[Difference, ...]:
        """Substitutions; or else what each side adds, if both add something."""
        if self._gaps:
            return tuple(self._gaps)
        is_other_trouble = all(self.leftovers) and any(map(names_trouble, self.leftovers))
        if is_other_trouble or all(weight_of(side) >= 1 for side in self.leftovers):
            return (Difference(*self.leftovers),)
        i, j = self._anchors[0]
        rest = self._own(self._yours[i:], self._theirs[j:])
        is_own_story = min(map(weight_of, rest)) >= excuses.STATEMENT_WEIGHT and any(map(names_trouble, rest))
        return (Difference(*rest),) if is_own_story else ()

    def _unexcused(self) -> list[Difference]:
        ends = [*self._anchors, (len(self._yours), len(self._theirs))]
        kept, opening = [], self._opening()
        for gap in filter(None, [opening, *(self._between(*pair) for pair in pairwise(ends))]):
            if excuses.say_the_same(gap.yours, gap.theirs, self._shared):
                self._excuse(gap)
            elif self._is_particular(gap, gap is opening):
                self._excuse(gap)
                self.particulars.append(gap)
            else:
                kept.append(gap)
        return kept

    def _excuse(self, gap: Difference) -> None:
        self._your_words.update(token.text for token in gap.theirs)
        self._their_words.update(token.text for token in gap.yours)

    def _is_particular(self, gap: Difference, opens: bool) -> bool:
        yours, theirs = map(Filling, self._texts, (gap.yours, gap.theirs))
        return self._is_any_subject(gap, opens) or only_say_which(yours, theirs, self._shared)

    def _is_any_subject(self, gap: Difference, opens: bool) -> bool:
        """A subject starts its clause, or ends the one that introduces the diagnosis."""
        if not (gap.yours and gap.theirs):
            return False
        first = gap.theirs[0]
        opens = opens or not any(token.clause == first.clause and token.start < first.start for token in self._shared)
        rest = tuple(token for token in self._shared if token.start > first.start)
        introduces = bool(rest) and rest[0].clause > first.clause and weight_of(rest) >= AMPLE
        return (opens or introduces) and is_any_subject(gap.yours + gap.theirs, rest)

    def _own(self, yours: Iterable[Token], theirs: Iterable[Token]) -> tuple[Tokens, Tokens]:
        """Without the words that the other message has merely put elsewhere."""
        return (
            tuple(token for token in content(yours) if token.text not in self._their_words),
            tuple(token for token in content(theirs) if token.text not in self._your_words),
        )

    def _start_of_cause(self, anchors: Sequence[Anchor]) -> int:
        """Two layers may pass on one error, each with its own words first, of which a few agree by chance.

        One introduction with another name in it is not that: it is a lookalike.
        """
        for at, (i, j) in enumerate(anchors):
            opens = clause_start(self._yours, i) == i or clause_start(self._theirs, j) == j
            if at and opens and not (self._yours[i].sentence and self._theirs[j].sentence):
                own = self._own(self._yours[:i], self._theirs[:j])
                said = [self._yours[k] for k, _ in anchors[at:] if self._yours[k].sentence == self._yours[i].sentence]
                if weight_of(said) >= _SELF_SUFFICIENT and max(map(len, own)) >= max(2, at):
                    return at
        return 0

    def _opening(self) -> Difference | None:
        """Whatever passes a message on puts its own words first. Only the subject, just before, belongs to it."""
        i, j = self._anchors[0]
        yours, theirs = self._own(self._yours[max(0, i - 1) : i], self._theirs[max(0, j - 1) : j])
        if not (yours and theirs):
            return None
        same_clause = yours[0].clause == self._yours[i].clause and theirs[0].clause == self._theirs[j].clause
        needs_subject = weight_of(self._shared) < _SELF_SUFFICIENT
        both_names = yours[0].shape == theirs[0].shape == "name"
        return Difference(yours, theirs) if same_clause or (both_names and needs_subject) else None

    def _between(self, before: Anchor, after: Anchor) -> Difference | None:
        (i, j), (next_i, next_j) = before, after
        if next_i - i == 1 and next_j - j == 1:
            return None
        yours, theirs = self._exchanged(self._yours[i + 1 : next_i], self._theirs[j + 1 : next_j])
        in_core = self._yours[i] in self._your_core or self._theirs[j] in self._their_core
        if not (yours and theirs):
            negated = [token.text for token in yours + theirs][:1] == ["not"] and next_i < len(self._yours)
            return Difference(yours, theirs) if negated and in_core else None
        goes_on = yours[0].sentence == self._yours[i].sentence and theirs[0].sentence == self._theirs[j].sentence
        both_core = yours[0] in self._your_core and theirs[0] in self._their_core
        if (in_core and goes_on) or both_core or self._later_sentences_disagree(yours, theirs):
            return Difference(yours, theirs)
        return None

    def _exchanged(self, yours: Tokens, theirs: Tokens) -> tuple[Tokens, Tokens]:
        """One word for one is a slot, even if one of the two stands elsewhere in the other message."""
        own = self._own(first_sentence(yours), first_sentence(theirs))
        is_slot = len(yours) == len(theirs) == 1 and any(own) and "not" not in (yours[0].text, theirs[0].text)
        return (content(yours), content(theirs)) if is_slot else own

    def _later_sentences_disagree(self, yours: Tokens, theirs: Tokens) -> bool:
        """They get reworded from release to release. But not into unrelated sentences, nor in one slot only."""
        if names_trouble(yours) and names_trouble(theirs):
            return True
        sentences = [
            content(token for token in side if token.sentence == gap[0].sentence)
            for side, gap in ((self._yours, yours), (self._theirs, theirs))
        ]
        shares = [len(own) / len(whole) for own, whole in zip(self._own(*sentences), sentences, strict=True)]
        one_slot = len(yours) == len(theirs) == 1 and max(shares) <= 0.34
        unrelated = min(shares) >= 0.67 or min(weight_of(yours), weight_of(theirs)) >= excuses.STATEMENT_WEIGHT
        return one_slot or unrelated or yours[0].shape == theirs[0].shape == "name"
