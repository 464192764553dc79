"""From a file's excerpts to its lines, each with its prefixes off and its writer named."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from crashlog.files.chunking import FILLER
from crashlog.formats import ALL, classify_all, compiled, says
from crashlog.lines.excerpts import Excerpt
from crashlog.lines.json_records import unwrap_record
from crashlog.lines.learned_prefixes import LearnedPrefix, learn_prefixes, peel_learned
from crashlog.lines.line import Line
from crashlog.lines.ordering import oldest_first
from crashlog.lines.prefixes import NOBODY, Origin, peel
from crashlog.lines.routine import Routine
from crashlog.lines.source_listings import with_short_entries, without_numbered_source
from crashlog.lines.terminal import clipped, plain, unboxed, unglued, untidy
from crashlog.memo import BatchMemo, Memo

#: An unknown prefix may hide another.
LEARNING_ROUNDS = 2
REJOINED_CHARS = 20_000

#: A text's first line and its others, or None for one that is a tidy line already.
_Tidied = tuple[str, Sequence[str]] | None


def read_lines(excerpts: Sequence[Excerpt]) -> list[Line]:
    """Of a file that stands alone."""
    return LineReader(Routine()).read(excerpts)


class LineReader:
    """Of one job's files. Its processes print the same lines, so each is read once."""

    def __init__(self, routine: Routine) -> None:
        self._routine = routine
        self._rows = BatchMemo(lambda rows: {row: _read_row(row) for row in rows})
        self._tidied, self._signs = BatchMemo(_tidied), BatchMemo(classify_all)

    def read(self, excerpts: Sequence[Excerpt], is_routine: bool = False) -> list[Line]:
        """The lines that are not blank. Too little is left of a routine file to learn its prefixes from."""
        lines = oldest_first(list(self._split(excerpts)))
        if is_routine:
            for prefixes in self._routine.prefixes:
                _peel_lines(lines, prefixes)
        else:
            self._routine.prefixes = list(_learn_and_peel(lines)) or self._routine.prefixes
        lines = with_short_entries(_rejoined(lines))
        kept = _without_blanks(_separated(lines, self._tidied.of({line.text: None for line in lines})))
        signs = self._signs.of({line.text: None for line in kept})
        for index, line in enumerate(kept):
            line.index, line.sign = index, signs[line.text]
        return kept

    def _split(self, excerpts: Sequence[Excerpt]) -> Iterator[Line]:
        all_rows = [excerpt.data.decode(errors="replace").removesuffix("\n").split("\n") for excerpt in excerpts]
        read_rows, reached = self._rows.of(dict.fromkeys(chain.from_iterable(all_rows))), 1
        for excerpt, rows in zip(excerpts, all_rows, strict=True):
            skipped = excerpt.line - reached
            reached = excerpt.line + excerpt.data.count(b"\n")
            for number, row in enumerate(rows, excerpt.line):
                for prefix, text, origin in read_rows[row]:
                    yield Line(number, prefix, text, origin, skipped)
                    skipped = 0


def _read_row(row: str) -> list[tuple[str, str, Origin]]:
    """The prefix, the text and the writer of each line in it."""
    if row.startswith("{") and (record := unwrap_record(row)):
        return list(map(_read_line, record))
    if "\r" not in row and FILLER not in row:
        return [_read_line(row)]
    return [] if row == FILLER else list(map(_read_line, row.removesuffix(FILLER).strip("\r").split("\r")))


def _read_line(raw: str) -> tuple[str, str, Origin]:
    origin, text = peel(raw := plain(raw))
    return raw[: len(raw) - len(text)], text, origin


def _learn_and_peel(lines: list[Line]) -> Iterator[list[LearnedPrefix]]:
    for _ in range(LEARNING_ROUNDS):
        # A launcher labels a row once, however often a progress bar redraws in it.
        prefixes = learn_prefixes(without_numbered_source([line.text for line in lines if "%|" not in line.text]))
        if not prefixes:
            return
        _peel_lines(lines, prefixes)
        yield prefixes


def _peel_lines(lines: list[Line], prefixes: list[LearnedPrefix]) -> None:
    peeled_once: Memo[tuple[str, Origin], tuple[Origin, str] | None] = Memo(lambda key: peel_learned(prefixes, *key))
    for line in lines:
        if peeled := peeled_once[line.text, line.origin]:
            line.move_to_prefix(*peeled)


def _rejoined(lines: list[Line]) -> list[Line]:
    """With each line that was cut in two made whole."""
    is_cut = compiled(ALL.cut_lines).match
    if not any(map(is_cut, {line.text for line in lines})):
        return lines
    kept: list[Line] = []
    unfinished: dict[tuple[str, ...], tuple[Line, str]] = {}
    for line in lines:
        whole = line
        if unfinished and (start := unfinished.pop(line.origin.stream, None)) and not line.skipped:
            whole, joint = start
            whole.text += joint + line.text
        else:
            kept.append(line)
        if (cut := is_cut(whole.text)) and len(whole.text) < REJOINED_CHARS:
            unfinished[whole.origin.stream] = whole, "" if cut.lastgroup else " "
    return kept


def _separated(lines: list[Line], tidied: Mapping[str, _Tidied]) -> Iterator[Line]:
    """A launcher labels only the start of a row, and the lines that share the row share its label."""
    row = Line(0, "", "", NOBODY)
    for line in lines:
        if line.number != row.number:
            row = line
        elif row.origin.stream and not line.prefix:
            line.origin, line.prefix = row.origin._replace(level=None), row.prefix
        line.text, others = tidied[line.text] or (line.text, ())
        yield line
        for other in others:
            prefix, origin = ("", NOBODY) if says(ALL.unlabelled, other) else (line.prefix, line.origin)
            part = Line(line.number, prefix, other, origin)
            part.move_to_prefix(*peel(other, part.origin))
            part.text = unboxed(clipped(part.text))
            yield part


def _tidied(texts: Collection[str]) -> dict[str, _Tidied]:
    return dict.fromkeys(texts) | {text: _first_and_others(text) for text in untidy(texts)}


def _first_and_others(text: str) -> tuple[str, Sequence[str]]:
    first, *others = unglued(text)
    return unboxed(clipped(first)), others


def _without_blanks(lines: Iterable[Line]) -> list[Line]:
    blanks: dict[tuple[str, ...], int] = {}
    kept, gaps, skipped = [], [], 0
    for line in lines:
        skipped += line.skipped
        if line.text:
            line.skipped, skipped = skipped, 0
            kept.append(line)
            gaps.append(blanks.pop(line.origin.stream, 0))
        else:
            blanks[line.origin.stream] = blanks.get(line.origin.stream, 0) + 1
    spacing = sorted(gaps[1:])[len(gaps) // 8] if len(gaps) > 1 else 0
    for line, gap in zip(kept, gaps, strict=True):
        line.after_blank = gap > spacing
    return kept
