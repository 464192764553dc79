"""Aligns two messages token by token: what they share, what contradicts, and what only one of them says."""

import re
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import Indel

from crashlog.matching.clauses import content, core, without_advice
from crashlog.matching.gaps import Anchor, Difference, Gaps
from crashlog.matching.tokens import Token, Tokens, tokenize, weight_of

_ANOTHER_CLAUSE = re.compile(r"[,.:;] \w")


@dataclass(frozen=True, slots=True)
class Alignment:
    your_text: str
    their_text: str
    pairs: tuple[tuple[Token, Token], ...]
    differences: tuple[Difference, ...]
    #: What the core of one message says and the other doesn't, from the clause where they start to agree.
    only_yours: Tokens
    only_theirs: Tokens
    #: What only the example says in clauses before or among the shared ones, as a layer does that passes an error on.
    skipped: Tokens = ()
    #: What only one of them says, in further clauses, after the last token that they share.
    your_tail: Tokens = ()
    their_tail: Tokens = ()
    #: Names that differ, but only say which thing it happened to.
    particulars: tuple[Difference, ...] = ()

    @property
    def lacking(self) -> Tokens:
        return self.only_theirs or self.their_tail or self.skipped

    @property
    def added(self) -> Tokens:
        return self.only_yours or self.your_tail

    @property
    def yours_goes_on(self) -> bool:
        """After the last shared token, if only with advice. So it was not cut there."""
        return bool(self.pairs and _ANOTHER_CLAUSE.search(self.your_text, self.pairs[-1][0].end))

    @property
    def theirs_goes_on(self) -> bool:
        return bool(self.pairs and _ANOTHER_CLAUSE.search(self.their_text, self.pairs[-1][1].end))

    @property
    def shared(self) -> float:
        return sum(min(a.weight, b.weight) for a, b in self.pairs)

    @property
    def telling(self) -> float:
        """The shared weight that no stock phrase accounts for."""
        return sum(min(a.weight, b.weight) for a, b in self.pairs if not (a.stock or b.stock))

    @property
    def coverage(self) -> tuple[float, float]:
        """The shared part of the shorter message, and of the longer. Excused names are left out."""
        yours = _weight(self.your_text) - sum(weight_of(gap.yours) for gap in self.particulars)
        theirs = _weight(self.their_text) - sum(weight_of(gap.theirs) for gap in self.particulars)
        totals = sorted((yours, theirs))
        return (min(1, self.shared / totals[0]), min(1, self.shared / totals[1])) if totals[0] > 0 else (0, 0)

    @property
    def likeness(self) -> float:
        shorter, longer = self.coverage
        return 0.7 * shorter + 0.3 * longer


def align(your_text: str, their_text: str) -> Alignment:
    yours, theirs = tokenize(your_text), without_advice(tokenize(their_text))
    if theirs and theirs[-1].sentence:
        yours = without_advice(yours)  # An example of one sentence may be the very advice that yours gives.
    yours, theirs = _uncut(yours, your_text, theirs), _uncut(theirs, their_text, yours)
    matched = _longest_common(yours, theirs)
    pairs = tuple((yours[i], theirs[j]) for i, j in matched)
    # A class says how an error was raised, and not what about.
    if anchors := [(i, j) for i, j in matched if yours[i].shape != "class"]:
        gaps = Gaps(yours, theirs, anchors, (your_text, their_text))
        unshared = *gaps.leftovers, gaps.skipped, *gaps.tails()
        return Alignment(your_text, their_text, pairs, gaps.differences(), *unshared, tuple(gaps.particulars))
    said = content(core(yours)), content(core(theirs))
    return Alignment(your_text, their_text, pairs, (Difference(*said),) if all(said) else (), *said)


def _weight(text: str) -> float:
    return weight_of(without_advice(tokenize(text)))


def _uncut(tokens: Tokens, text: str, others: Tokens) -> Tokens:
    """A paste may stop inside a word. That stands for the word which the other message has there."""
    if len(tokens) < 2 or tokens[-1].end != len(text) or tokens[-1].shape != "word":
        return tokens
    before, stump = tokens[-2:]
    wholes = (b.text for a, b in pairwise(others) if a.text == before.text and b.text.startswith(stump.text))
    return (*tokens[:-1], stump._replace(text=next(wholes, stump.text)))


def _longest_common(yours: Tokens, theirs: Tokens) -> list[Anchor]:
    blocks = Indel.opcodes([t.text for t in yours], [t.text for t in theirs]).as_matching_blocks()
    matched = [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]
    # Of a word that stands twice, the subsequence may take the twin that breaks a run. Move it to the run.
    for at in range(len(matched) - 2, -1, -1):
        (i, j), (next_i, next_j) = matched[at], matched[at + 1]
        if (i - 1, j - 1) not in matched[at - 1 : at] and yours[next_i - 1].text == theirs[next_j - 1].text:
            matched[at] = next_i - 1, next_j - 1
    for at in range(1, len(matched)):
        (i, j), (last_i, last_j) = matched[at], matched[at - 1]
        if (i + 1, j + 1) not in matched[at + 1 : at + 2] and yours[last_i + 1].text == theirs[last_j + 1].text:
            matched[at] = last_i + 1, last_j + 1
    return matched
