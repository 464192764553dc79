"""Gives each candidate issue its confidence, in the light of its rivals, and puts them in order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from crashlog.matching.comparison import Comparison, compare
from crashlog.matching.lessons import Lessons, learn
from crashlog.matching.profiles import Profile
from crashlog.matching.rules import NO_RULES, Rules
from crashlog.matching.scoring import Rarity, likeness

Confidence = Literal["known", "similar", "weak"]
CONFIDENCES: tuple[Confidence, ...] = ("known", "similar", "weak")

#: Scores above this are `known`, and no others are.
KNOWN_SCORE = 0.6
#: Up to this score, a `known` match is a symptom that yields to a more specific issue.
_YIELDING_SCORE = 0.62
_SIMILAR_LIKENESS = 0.35
#: What fits this many issues equally well identifies none of them. Two may just be duplicates.
_CROWD = 3
_TIE = 0.1
_MOST_TEACHERS = 5


@dataclass(frozen=True, slots=True)
class Candidate:
    issue_id: int
    signature_id: int
    profile: Profile
    rules: Rules = NO_RULES
    symptom: bool = False


@dataclass(frozen=True, slots=True)
class Match:
    candidate: Candidate
    comparison: Comparison
    lessons: Lessons
    likeness: float
    #: What the rules ask for and the crash lacks, and what they forbid and it has.
    unmet: tuple[str, ...]
    vetoes: tuple[str, ...]
    #: The crash's text that the regex matches.
    matched: str
    #: It fits, but other issues fit as well.
    contested: bool = False
    yields: bool = False
    #: The `needs` of each of the issue's other signatures that are `known` too.
    other_needs: tuple[tuple[str, ...], ...] = ()

    @property
    def confidence(self) -> Confidence:
        if self.vetoes:
            return "weak"
        fits = not self.unmet if self.candidate.rules.decisive else self.comparison.ground is not None
        if fits and not self.contested:
            return "known"
        is_near = self.comparison.is_lookalike or self.likeness >= _SIMILAR_LIKENESS
        return "similar" if fits or is_near else "weak"

    @property
    def score(self) -> float:
        if self.confidence != "known":
            floor = _SIMILAR_LIKENESS if self.confidence == "similar" else 0
            return KNOWN_SCORE * (floor + (0.99 - _SIMILAR_LIKENESS) * self.likeness)
        # Of two issues that fit, the one that asks for more is the more specific.
        rules = self.candidate.rules
        merit = 0.6 * self.likeness + 0.3 * (1 if rules.decisive else self.likeness) + 0.1 * bool(rules.needs)
        low, high = (KNOWN_SCORE, _YIELDING_SCORE) if self.yields else (_YIELDING_SCORE, 1)
        return low + (high - low) * merit


def rank(yours: Profile, text: str, candidates: Iterable[Candidate], rarity: Rarity) -> list[Match]:
    """The best match of each issue, best first. `text` is the crash's lines, for the rules."""
    by_issue: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_issue[candidate.issue_id].append(candidate)
    best = [match for siblings in by_issue.values() if (match := _best_of(yours, text, siblings, rarity))]
    best = [replace(match, contested=True) if _is_contested(match, best) else match for match in best]
    if any(match.confidence == "known" and not match.candidate.symptom for match in best):
        best = [replace(match, yields=True) if match.candidate.symptom else match for match in best]
    return sorted(best, key=_order)


def judge(yours: Profile, text: str, candidate: Candidate, siblings: Sequence[Candidate], rarity: Rarity) -> Match:
    """One signature by itself. `siblings` are signatures of its issue."""
    rules, theirs = candidate.rules, candidate.profile
    lessons = learn(theirs, [other.profile for other in siblings if other.profile != theirs][:_MOST_TEACHERS])
    comparison = compare(yours, theirs, lessons, candidate.symptom)
    unmet, vetoes = tuple(rules.unmet(text)), tuple(rules.vetoes(text))
    return Match(candidate, comparison, lessons, likeness(comparison, rarity), unmet, vetoes, rules.matched(text))


def _best_of(yours: Profile, text: str, siblings: Sequence[Candidate], rarity: Rarity) -> Match | None:
    judged = (judge(yours, text, candidate, siblings, rarity) for candidate in siblings)
    allowed = sorted((match for match in judged if not match.vetoes), key=_order)
    needs = tuple(match.candidate.rules.needs for match in allowed[1:] if match.confidence == "known")
    return replace(allowed[0], other_needs=needs) if allowed else None


def _order(match: Match) -> tuple[float, int]:
    return -match.score, match.candidate.issue_id


def _is_contested(match: Match, everyone: list[Match]) -> bool:
    if not _rests_on_its_example(match):
        return False
    if match.comparison.alignment.particulars and any(_tells_names_apart(match, other) for other in everyone):
        return True
    if match.comparison.ground == "frames":
        alike = (other for other in everyone if other.confidence != "known" and not other.comparison.differences)
        if any(other.likeness > match.likeness for other in alike):
            return True
    rivals = sorted((other.likeness for other in everyone if _rests_on_its_example(other)), reverse=True)
    return len(rivals) >= _CROWD and rivals[0] - rivals[_CROWD - 1] < _TIE


def _tells_names_apart(match: Match, other: Match) -> bool:
    """Another issue has this message with another name in it, so in this base the name says which cause it is."""
    own, rival = match.comparison.alignment, other.comparison.alignment
    return _rests_on_its_example(other) and rival.particulars != own.particulars and rival.shared >= own.shared


def _rests_on_its_example(match: Match) -> bool:
    """Rules, needs and symptoms are their authors' word on what sets an issue apart, so nothing contests them."""
    return match.confidence == "known" and match.candidate.rules == NO_RULES and not match.candidate.symptom
