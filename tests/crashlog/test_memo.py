from crashlog import memo


def test_a_batch_is_worked_out_once_until_too_much_is_held(monkeypatch):
    monkeypatch.setattr(memo, "MOST_CHARS", 6)
    asked = []
    lengths = memo.BatchMemo(lambda texts: asked.append(texts) or {text: len(text) for text in texts})
    for texts in (["a", "bb"], ["bb", "ccc"], ["a", "dddd"], ["a"]):
        values = lengths.of(texts)
        assert [values[text] for text in texts] == list(map(len, texts))
    assert asked == [["a", "bb"], ["ccc"], ["dddd"], ["a"]]
