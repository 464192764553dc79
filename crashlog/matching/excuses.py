"""Differences of wording that are no differences of cause."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from crashlog.matching import lexicon
from crashlog.matching.clauses import names_trouble
from crashlog.matching.tokens import Token, Tokens, is_missing_name, weight_of

#: Plain words of this weight are a statement of their own.
STATEMENT_WEIGHT = 3
#: What a name may have between the words that spell it out.
_FILLERS = lexicon.EMPTY | {"", "s"}


def say_the_same(yours: Tokens, theirs: Tokens, shared: Sequence[Token]) -> bool:
    tests = (_is_respelling, _is_code_for_name, _is_qualified_name, _is_translation)
    in_context = (_is_rewording, _is_renumbering, _is_spelt_out)
    return any(test(yours, theirs) for test in tests) or any(test(yours, theirs, shared) for test in in_context)


def _is_respelling(yours: Tokens, theirs: Tokens) -> bool:
    """A typo, another inflection, or a word that a paste cut short or broke in two."""
    a, b = sorted(("".join(token.text.replace("_", "") for token in side) for side in (yours, theirs)), key=len)
    if not a or a[0] != b[0]:
        return False
    single_words = [token.shape for token in yours + theirs] == ["word", "word"]
    return a == b or (single_words and len(a) > 3 and (b.startswith(a) or fuzz.ratio(a, b) >= 85))


def _is_code_for_name(yours: Tokens, theirs: Tokens) -> bool:
    """One gives an error's number, and the other its name."""
    return len(yours) == len(theirs) == 1 and yours[0].text.isdigit() != theirs[0].text.isdigit()


def _is_renumbering(yours: Tokens, theirs: Tokens, shared: Sequence[Token]) -> bool:
    """Systems and releases number one error differently. The words after the number say which it is."""
    if not (yours and theirs and all(token.text.isdigit() for token in yours + theirs)):
        return False
    after = [token for token in shared if token.start > theirs[-1].start][:4]
    return names_trouble(after) or any(token.text == "memory" for token in after)


def _is_spelt_out(yours: Tokens, theirs: Tokens, shared: Sequence[Token]) -> bool:
    """One release prints `FrameTooShort`, and another "frame too short"."""
    name, spelt = sorted((yours, theirs), key=lambda side: [token.shape for token in side] != ["name"])
    if len(name) != 1 or not spelt or any(token.shape != "word" for token in spelt):
        return False
    rest = name[0].text
    openings = [token.text for token in shared if rest.startswith(token.text)]
    for token in spelt:
        skipped, found, rest = rest.partition(token.text)
        after_opening = (skipped.removeprefix(opening) for opening in openings)
        if not found or _FILLERS.isdisjoint((skipped, *after_opening)):
            return False
    return rest in ("", "s")


def _is_qualified_name(yours: Tokens, theirs: Tokens) -> bool:
    """Newer Pythons say `Client.__init__` where older ones say `__init__`. But `a.b` is another module than `b`."""
    if len(yours) != 1 or len(theirs) != 1 or any(map(is_missing_name, yours + theirs)):
        return False
    return yours[0].text.endswith(f".{theirs[0].text}") or theirs[0].text.endswith(f".{yours[0].text}")


def _is_translation(yours: Tokens, theirs: Tokens) -> bool:
    """Windows words its part of a message in the user's language and script."""
    foreign = [bool(side) and not any(token.text.isascii() for token in side) for side in (yours, theirs)]
    return foreign[0] != foreign[1] and all(token.shape == "word" for token in yours + theirs)


def _is_rewording(yours: Tokens, theirs: Tokens, shared: Sequence[Token]) -> bool:
    """A few plain words for a few others, in a clause that goes on as before. One for one is a slot."""
    tokens = yours + theirs
    if not (yours and theirs) or len(tokens) == 2 or names_trouble(tokens):
        return False
    around = [token for token in shared if token.clause == theirs[-1].clause]
    is_inside = bool(around) and around[0].start < theirs[0].start < around[-1].start
    is_slight = 3 * max(weight_of(yours), weight_of(theirs)) <= weight_of(shared)
    return is_inside and is_slight and all(token.shape == "word" for token in tokens)


def are_data(tokens: Tokens) -> bool:
    """Names and a word or two: which tensor, which layer. No code, and no other trouble."""
    plain = weight_of(token for token in tokens if token.shape == "word")
    return plain < STATEMENT_WEIGHT and not (names_trouble(tokens) or any(token.text.isdigit() for token in tokens))
