from concurrent.futures import ThreadPoolExecutor

import pytest

from crashlog.multipattern import MultiPattern

WANTED = ["Killed", r"Xid \d+:", "ERROR"]
PATTERNS = MultiPattern(WANTED)
TEXT = b"ERROR one\nERROR two\nXid 79: gone\nKilled\n"


def test_a_pattern_reports_once_unless_every_match_is_wanted():
    assert (PATTERNS.first_end(TEXT), PATTERNS.first_end(b"calm")) == (len(b"ERROR"), 0)
    assert PATTERNS.ends(TEXT, most=9) == [5, 27, 39]
    assert MultiPattern(WANTED, every_match=True).ends(TEXT, most=3) == [5, 15, 27]


def test_threads_search_at_once():
    text = b"step 1 loss 0.5\n" * 100_000 + TEXT
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(PATTERNS.all_in, [text] * 40)) == [{0, 1, 2}] * 40


@pytest.fixture
def cached(tmp_path, monkeypatch):
    monkeypatch.setattr(MultiPattern, "cache_folder", tmp_path / "cache")
    MultiPattern(WANTED).all_in(TEXT)
    [file] = MultiPattern.cache_folder.iterdir()
    return file


def test_what_was_compiled_is_used_again_but_only_for_the_same_patterns(cached, monkeypatch):
    assert MultiPattern(WANTED[::-1]).all_in(b"Killed") == {2}
    monkeypatch.delattr(MultiPattern, "_compile")
    assert MultiPattern(WANTED).all_in(b"Killed") == {0}


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + data[:98:-1]])
def test_a_damaged_file_is_made_anew(cached, damage):
    cached.write_bytes(damaged := damage(cached.read_bytes()))
    assert MultiPattern(WANTED).all_in(TEXT) == {0, 1, 2}
    assert cached.read_bytes() != damaged


def test_a_folder_that_cannot_be_made_is_done_without(cached, monkeypatch):
    monkeypatch.setattr(MultiPattern, "cache_folder", cached / "below")
    assert MultiPattern(WANTED).all_in(TEXT) == {0, 1, 2}
