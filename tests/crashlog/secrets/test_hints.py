import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crashlog.secrets import assignments, hints, nearby, nesting, redact_chunks
from crashlog.secrets.hints import FAMILIES, compiled, hinted_lines
from crashlog.secrets.shapes import SHAPES
from tests.crashlog.secrets.test_redaction import HEX, SECRETS, TOKENS, UNCHANGED, pem
from tests.secret_forms import forms

STEPS = "step 1 loss 2.5 | 512 tokens/s\n" * 100
WITH_A_CLUE = [assignments.HINT, nearby.HINT, nesting.HINT, *(shape.pattern for shape in SHAPES if shape.clue)]


@pytest.mark.parametrize("hint", WITH_A_CLUE, ids=range(len(WITH_A_CLUE)))
@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_whatever_a_hint_matches_holds_a_clue(hint, data):
    printable = st.characters(min_codepoint=1, max_codepoint=126, exclude_characters="\n\v")
    line = data.draw(st.from_regex(hint.replace("(?m:$)", ""), fullmatch=True, alphabet=printable)).encode() + b"\n"
    shapes, names = FAMILIES
    assert (names if hint in WITH_A_CLUE[:3] else shapes).first_clue(line) or not compiled(hint).search(line)


def test_skipping_to_clues_changes_nothing(monkeypatch):
    monkeypatch.setattr(hints, "_REACH_BYTES", 1)
    texts = [*(text for _, text, _ in forms()), *(line.format(secret) for line, secret in SECRETS)]
    for text in [*texts, *TOKENS, *UNCHANGED, "\n".join(pem())]:
        chunk = f"{STEPS}{text}\n{STEPS}".encode()
        monkeypatch.setattr(hints, "_is_worth_clues", lambda _: True)
        by_clues = list(redact_chunks([chunk]))
        monkeypatch.setattr(hints, "_is_worth_clues", lambda _: False)
        assert by_clues == list(redact_chunks([chunk])), text


@pytest.mark.parametrize("before", ["", STEPS, "Token mismatch\n" * 5000, f"Token mismatch\n{STEPS * 15}" * 9], ids=len)
@pytest.mark.parametrize("after", ["", "\n", f"\n{STEPS}"], ids=len)
def test_a_hint_is_found_among_false_clues_and_at_the_very_end(before, after, monkeypatch):
    monkeypatch.setattr(hints, "_is_worth_clues", lambda _: True)
    chunk = f"{before}'{HEX}' is no valid token{after}".encode()
    assert hinted_lines(chunk) == [len(before)]
