"""Tells the names that only say which thing met a trouble from those that say which trouble it was.

A name counts as a cause unless the words around it show otherwise, and those must say in full what is wrong.
"""

import re

from crashlog.matching import lexicon, phrases
from crashlog.matching.clauses import first_sentence, names_trouble
from crashlog.matching.fillings import Filling
from crashlog.matching.shapes import is_number_type
from crashlog.matching.thresholds import AMPLE, DIAGNOSIS, PART, WHOLE
from crashlog.matching.tokens import Tokens, is_missing_name, tokenize, weight_of

#: How much of a diagnosis may be names. It takes plain words to say what is wrong.
_NAMES_SHARE = 1.5

_RAISED = re.compile(r"(?:\w+\.)*\w*(?:Error|Exception): ")
_STATUS = re.compile(r"[A-Z]+(?:_[A-Z]+)+")
_CLASS_NAME = re.compile(r"[A-Z]\w*")
#: A word with its "not" built in.
_DENIAL = re.compile(r"un(?!der|it|if|pack|zip)[a-z]{3,}(?:ed|able)")


def only_say_which(yours: Filling, theirs: Filling, shared: Tokens) -> bool:
    """`shared` are the example's tokens that yours has too."""
    sides = yours, theirs
    if not (yours.tokens and theirs.tokens) or _are_other_errors(yours.message, theirs.message):
        return False
    said = tuple(token for token in shared if not token.stock)
    if _is_incidental_type(yours.tokens, theirs.tokens, said):
        return True
    if _are_kinds(yours, theirs) or any(map(_is_in_an_assertion, sides)):
        return False
    # Some names look like plain words, so one for one it is enough that the other doesn't.
    is_one_for_one = len(yours.tokens) == len(theirs.tokens) == 1
    are_names = (any if is_one_for_one else all)(side.looks_inserted for side in sides)
    labels = yours.labels & theirs.labels
    if not are_names:
        labels &= lexicon.BEFORE_BARE_NAMES if is_one_for_one else set()
    if labels & lexicon.USERS_DATA or (yours.is_described and theirs.is_described):
        return _is_a_diagnosis(said, PART)
    is_status = any(_STATUS.fullmatch(name) for side in sides for name in side.spellings)
    if is_status or {*labels, theirs.next_word} & lexicon.BESIDE_CAUSES:
        return False
    if _are_kin(yours, theirs, said):
        return True
    if yours.is_said_to_be_absent or theirs.is_said_to_be_absent:
        return False
    if labels & lexicon.USERS_CODE or all(map(_is_a_class_in_a_sentence, sides)):
        return _is_a_diagnosis(said, DIAGNOSIS)
    return _lies_outside_the_diagnosis(yours, theirs, said, are_names)


def is_any_subject(subjects: Tokens, rest: Tokens) -> bool:
    """Whether the rest says what is wrong so fully that it hardly matters which operation or library met it."""
    if any(token.shape != "name" or is_missing_name(token) for token in subjects):
        return False
    if any(not lexicon.TROUBLE.isdisjoint(token.text.split("_")) for token in subjects):
        return False  # It is a status, such as `BLAS_STATUS_INVALID_VALUE`.
    said = first_sentence(rest)
    return weight_of(said) >= DIAGNOSIS and (names_trouble(said) or any(_DENIAL.fullmatch(t.text) for t in said))


def _lies_outside_the_diagnosis(yours: Filling, theirs: Filling, said: Tokens, are_names: bool) -> bool:
    """Before all of it, or after it in brackets or another sentence."""
    first = theirs.tokens[0]
    earlier = tuple(token for token in said if token.start < first.start and token.shape != "class")
    if not earlier:
        return not theirs.is_bracketed and _is_a_diagnosis(first_sentence(said), AMPLE - 0.5)
    is_afterthought = (yours.is_bracketed and theirs.is_bracketed) or first.sentence > earlier[0].sentence
    return is_afterthought and are_names and _is_a_diagnosis(earlier, AMPLE)


def _is_a_diagnosis(tokens: Tokens, weight: float) -> bool:
    plain = weight_of(token for token in tokens if token.shape == "word")
    return weight_of(tokens) >= weight and plain >= weight - _NAMES_SHARE


def _is_incidental_type(yours: Tokens, theirs: Tokens, said: Tokens) -> bool:
    """The one number type in a message that is about something else: not a mismatch, and not a lack of support."""
    if not (len(yours) == len(theirs) == 1 and all(is_number_type(token.text) for token in yours + theirs)):
        return False
    is_about_types = any(is_number_type(token.text) or token.text in lexicon.ABOUT_A_TYPE for token in said)
    return weight_of(said) >= DIAGNOSIS and not is_about_types and theirs[0].start > said[-1].start


def _is_a_class_in_a_sentence(filling: Filling) -> bool:
    return filling.is_in_a_sentence and filling.looks_inserted and all(map(_CLASS_NAME.fullmatch, filling.spellings))


def _are_kin(yours: Filling, theirs: Filling, said: Tokens) -> bool:
    """Two classes or functions of one family, such as `load_json` and `load_yaml`, lack one argument or member."""
    if not (len(yours.tokens) == len(theirs.tokens) == 1 and phrases.STOCK.occur_in(theirs.message)):
        return False
    lacked = [token for token in said if token.shape == "name"]
    is_specific = bool(lacked) and lacked[0].start > theirs.tokens[0].start and lacked[0].weight >= WHOLE
    return is_specific and not (yours.parts - {"init"}).isdisjoint(theirs.parts)


def _are_other_errors(*messages: str) -> bool:
    """Each has an exception class of its own."""
    yours, theirs = ({t.text for t in tokenize(text) if t.shape == "class" and t.weight > 0.5} for text in messages)
    return bool(yours and theirs) and yours.isdisjoint(theirs)


def _is_in_an_assertion(filling: Filling) -> bool:
    """There the names are the broken invariant itself."""
    return phrases.ASSERTIONS.occur_in(_RAISED.sub("", filling.message, 1))


def _are_kinds(yours: Filling, theirs: Filling) -> bool:
    """A code, a signal, a character, a device or a None is one of a few, and each has its own causes."""
    tokens = yours.tokens + theirs.tokens
    if any(token.stock or is_missing_name(token) or (token.shape, token.weight) == ("name", 0.5) for token in tokens):
        return True
    return not (yours.parts ^ theirs.parts).isdisjoint(lexicon.KINDS | lexicon.TROUBLE)
