"""Reads what the tokens leave out around a difference: quotes, brackets and the words that introduce it."""

import re
from dataclasses import dataclass
from functools import cached_property

from crashlog.matching import phrases
from crashlog.matching.shapes import HUMP
from crashlog.matching.tokens import Token, Tokens

_LOOK_BACK = 200
_CLOSERS = dict(zip("([{<'\"`", ")]}>'\"`", strict=True))
_MARK = re.compile(r"""[()\[\]{}]|<(?=\w)|(?<=\S)>|(?<!\w)['"`]|['"`](?!\w)""")
_SENTENCE_END = re.compile(r"[.!?]\s")
#: The last word before a name, or before the start of a dotted name or a path: `column`, `instance of`, `keys:`.
_LABEL = re.compile(
    r"(?i)((?:environment |env )?[a-z]+)(?:\(s\))?(?: (?:\d+ )?(?:of|named|for))?(?:[: ]+(?:[\w./$-]*[./$-])?)?$"
)
_PLURAL = re.compile(r"(?<=ss)es$|(?<![sui])s$")
_DESCRIPTION = re.compile(r"""(?:\[\d+\]|['"`\]])* (?:has|of|with) (?:d?type|shape)\b""")
_NEXT_WORD = re.compile(r"""['"`]? ([a-z]+)""")
_ANNOUNCED = (": ", " named ", " path ", "$")


@dataclass(frozen=True)
class Filling:
    """What one message has where the other has something else."""

    message: str
    tokens: Tokens

    @cached_property
    def labels(self) -> set[str]:
        """The words that say what it is: the one before it, and those before the quotes and lists that hold it."""
        ends = (self.tokens[0].start, *self._openings(self.tokens[0]))
        found = (_LABEL.search(self.message, max(0, end - 80), end) for end in ends)
        return {_PLURAL.sub("", label[1].lower().split()[0].replace("ies", "y")) for label in found if label}

    @cached_property
    def looks_inserted(self) -> bool:
        """As against the plain words of the sentence itself."""
        return all(map(self._looks_inserted, self.tokens))

    @property
    def next_word(self) -> str:
        found = _NEXT_WORD.match(self.message, self.tokens[-1].end)
        return found[1] if found else ""

    @property
    def is_described(self) -> bool:
        """As an array is, by its type or its shape."""
        return len(self.tokens) == 1 and bool(_DESCRIPTION.match(self.message, self.tokens[0].end))

    @property
    def is_in_a_sentence(self) -> bool:
        """It follows a word, rather than a colon or a bracket."""
        return self.message[: self.tokens[0].start].rstrip(" '\"`")[-1:].islower()

    @property
    def is_bracketed(self) -> bool:
        return any(self.message[at] in "([" for at in self._openings(self.tokens[0]))

    @property
    def spellings(self) -> list[str]:
        return [self.message[token.start : token.end] for token in self.tokens]

    @property
    def parts(self) -> set[str]:
        return {part.lower() for spelling in self.spellings for part in (spelling, *HUMP.findall(spelling))}

    @cached_property
    def is_said_to_be_absent(self) -> bool:
        before = _SENTENCE_END.split(self.message[: self.tokens[0].start])[-1]
        after = _SENTENCE_END.split(self.message[self.tokens[-1].end :])[0]
        return " requires " in before or phrases.ABSENCES.occur_in(f"{before}x{after}")

    def _looks_inserted(self, token: Token) -> bool:
        before = self.message[: token.start]
        is_proper = self.message[token.start].isupper() and before.rstrip()[-1:].islower()
        # Brackets may hold prose as well as lists.
        is_set_off = any(self.message[at] != "(" or not before.rstrip()[-1].isalpha() for at in self._openings(token))
        is_in_a_path = "/" in (before[-1:], self.message[token.end : token.end + 1])
        return token.shape == "name" or is_proper or is_set_off or is_in_a_path or before.endswith(_ANNOUNCED)

    def _openings(self, token: Token) -> list[int]:
        """Where the quotes and brackets start that are open at a token."""
        opened: list[int] = []
        for mark in _MARK.finditer(self.message, max(0, token.start - _LOOK_BACK)):
            if mark.start() >= token.start:
                break
            if opened and mark[0] == _CLOSERS[self.message[opened[-1]]]:
                opened.pop()
            elif mark[0] in _CLOSERS:
                opened.append(mark.start())
        return opened
