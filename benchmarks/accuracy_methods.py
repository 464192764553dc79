"""The engine, and the two baselines that its accuracy is set beside."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from rapidfuzz import fuzz, process

from crashlog import analyse_text, example_crash
from crashlog.matching import KNOWN_SCORE, Candidate, Rarity, profile, rank, words
from crashlog.model import Crash

SHORTLIST = 12


class Method(ABC):
    name: str
    #: The sureness from which it says `known`, if it has one.
    threshold: float | None = None

    @abstractmethod
    def __init__(self, examples: Sequence[str], issues: Sequence[int]) -> None:
        """`issues` has a number for each example. Those of one issue share it."""

    @abstractmethod
    def best(self, log: str) -> tuple[int | None, float]:
        """The position of the best example, and how sure that is."""


class Postings:
    """Weighted terms, in memory."""

    def __init__(self, documents: Sequence[Mapping[str, float]]) -> None:
        self.size = len(documents)
        self.holders: dict[str, list[int]] = defaultdict(list)
        for at, terms in enumerate(documents):
            for term in terms:
                self.holders[term].append(at)

    def idf(self, term: str) -> float:
        return math.log(1 + self.size / max(1, len(self.holders[term])))


class Engine(Method):
    name = "crashkb"
    threshold = KNOWN_SCORE

    def __init__(self, examples: Sequence[str], issues: Sequence[int]) -> None:
        self.issues = issues
        self.profiles = [profile(crash) for example in examples if (crash := _example(example))]
        self.index = Postings([found.terms() for found in self.profiles])

    def best(self, log: str) -> tuple[int | None, float]:
        if not (crash := _root(log)):
            return None, 0
        yours, index = profile(crash), self.index
        terms = yours.terms()
        scores: dict[int, float] = defaultdict(float)
        for term, weight in terms.items():
            for at in index.holders[term]:
                scores[at] += weight * index.idf(term)
        shortlist = sorted(scores, key=lambda at: -scores[at])[:SHORTLIST]
        rarity = Rarity({term: len(index.holders[term]) for term in terms}, index.size)
        candidates = [Candidate(self.issues[at], at, self.profiles[at]) for at in shortlist]
        matches = rank(yours, crash.text, candidates, rarity)
        return (matches[0].candidate.signature_id, matches[0].score) if matches else (None, 0)


class Rapidfuzz(Method):
    name = "rapidfuzz `token_set_ratio`"

    def __init__(self, examples: Sequence[str], issues: Sequence[int]) -> None:
        self.examples = [_distinct_words(example) for example in examples]

    def best(self, log: str) -> tuple[int | None, float]:
        found = process.extractOne(_distinct_words(log), self.examples, scorer=fuzz.token_set_ratio)
        return (found[2], found[1]) if found else (None, 0)


class TfIdf(Method):
    name = "TF-IDF cosine"

    def __init__(self, examples: Sequence[str], issues: Sequence[int]) -> None:
        counts = [Counter(words(example)) for example in examples]
        self.index = Postings(counts)
        self.vectors = [self._vector(count) for count in counts]

    def best(self, log: str) -> tuple[int | None, float]:
        scores: dict[int, float] = defaultdict(float)
        for term, weight in self._vector(Counter(words(log))).items():
            for at in self.index.holders[term]:
                scores[at] += weight * self.vectors[at][term]
        return max(scores.items(), key=lambda item: item[1]) if scores else (None, 0)

    def _vector(self, counts: Mapping[str, int]) -> dict[str, float]:
        weights = {term: (1 + math.log(count)) * self.index.idf(term) for term, count in counts.items()}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}


_example = cache(example_crash)


@cache
def _root(log: str) -> Crash | None:
    return analyse_text(log).root


def _distinct_words(text: str) -> str:
    return " ".join(dict.fromkeys(words(text)))


METHODS: tuple[type[Method], ...] = (Engine, Rapidfuzz, TfIdf)
