from concurrent.futures import ThreadPoolExecutor

from crashlog.ahead import CHUNKS_AHEAD, LEAST_BYTES, worked_ahead


def test_short_and_long_chunks_come_back_in_order():
    chunks = [bytes([n]) * size for n, size in enumerate([1, LEAST_BYTES, 2, *[LEAST_BYTES] * 9, 3])]
    with ThreadPoolExecutor(2) as threads:
        assert list(worked_ahead(len, chunks, threads)) == [(chunk, len(chunk)) for chunk in chunks]


def test_only_a_few_chunks_are_taken_ahead():
    chunks = iter([bytes(LEAST_BYTES)] * 20)
    with ThreadPoolExecutor(2) as threads:
        next(worked_ahead(len, chunks, threads))
    assert len(list(chunks)) == 19 - CHUNKS_AHEAD
