import pytest

from crashlog.matching import Rules, RuleSets

LOG = "RuntimeError: Ring  buffer 12 overran on lane B"
EXAMPLE = "ValueError: quite another wording, ring buffer 3 overran"


@pytest.mark.parametrize(
    ("rules", "confidence"),
    [
        ({"all_of": ("ring buffer", "overr")}, "known"),
        ({"all_of": ("ring buffer", "underran")}, "weak"),
        ({"regex": r"buffer \d+ overran"}, "known"),
        ({"regex": r"^RuntimeError.*B$"}, "known"),
        ({"regex": r"BUFFER"}, "weak"),
        ({"all_of": ("ring buffer",), "regex": "lane A"}, "weak"),
    ],
)
def test_all_of_and_regex_decide_whatever_the_example_says(best, rules, confidence):
    assert (best(LOG, {"examples": EXAMPLE, **rules}).confidence == "known") == (confidence == "known")


def test_the_example_itself_is_not_enough_when_a_rule_is_unmet(best):
    assert best(LOG, {"examples": LOG, "all_of": ("lane C",)}).confidence == "similar"


@pytest.mark.parametrize("rules", [{}, {"all_of": ("overran",)}])
def test_none_of_vetoes_either_kind_of_signature(ranked, rules):
    assert ranked(LOG, {"examples": LOG, "none_of": ("LANE b",), **rules}) == []


def test_all_of_is_text_and_not_a_pattern():
    assert Rules(all_of=("a.c (x",)).unmet("abc (x")
    assert not Rules(all_of=("a.c (x",)).unmet("A.C\n(x")


def test_rules_that_do_not_decide_have_no_trigger():
    assert Rules(none_of=("x",), needs=("jax",)).trigger == ""


def test_sets_find_the_few_signatures_among_thousands():
    triggers = [(n, Rules(all_of=(f"lane {n} overran",)).trigger) for n in range(1500)]
    sets = RuleSets([*triggers, (9000, r"lane \d+7 "), (9001, "^second")])
    assert sorted(sets.candidates("Lane 3 overran, and lane 1207 overran\nsecond line")) == [3, 1207, 9000, 9001]


def test_patterns_too_big_for_one_set_are_still_found():
    sets = RuleSets((n, rf"id{n}:\pL{{200}}") for n in range(3))
    assert 1 in sets.candidates("id1:" + "é" * 200)


def traceback(source, error):
    return f'Traceback (most recent call last):\n  File "/v/ring/sync.py", line 9, in meet\n    {source}\n{error}'


CHECKS_NAMES = 'assert_equal(digest, f"barrier name mismatch ({name})")'


@pytest.mark.parametrize("rules", [{"all_of": ("barrier name mismatch",)}, {"regex": "name mis"}])
def test_a_rule_does_not_match_source_that_a_traceback_only_echoes(best, rules):
    mismatch = traceback(CHECKS_NAMES, "AssertionError: barrier name mismatch (save)")
    lost_peer = traceback(CHECKS_NAMES, "ValueError: Connection reset by peer")
    for example in (mismatch, mismatch.rpartition("\n")[2]):
        assert best(mismatch, {"examples": example, **rules}).confidence == "known"
        assert best(lost_peer, {"examples": example, **rules}).confidence != "known"


def test_a_rule_matches_echoed_source_when_that_is_where_its_example_has_it(best):
    log = traceback("assert heads % shards == 0", "AssertionError")
    assert best(log, {"examples": log, "all_of": ("heads % shards", "AssertionError")}).confidence == "known"


@pytest.mark.parametrize("source", ["watch(inotify=False)", "self.inotify.start()"])
def test_echoed_source_vetoes_nothing(best, source):
    log = traceback(source, LOG)
    assert best(log, {"examples": LOG, "none_of": ("inotify",)}).confidence == "known"


def test_an_exception_right_under_its_frame_is_no_source(best):
    log = f'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\n{LOG}'
    assert best(log, {"examples": LOG, "all_of": ("overran",)}).confidence == "known"
