import pytest
import zstandard

from crashlog.files.stream import drain
from ingest.logstore import logs
from ingest.logstore.logs import LogWriter, by_file, read_chunks
from ingest.models import StoredLog, Upload

pytestmark = pytest.mark.usefixtures("log_store")


def written(*all_chunks):
    upload = Upload()
    with LogWriter() as writer:
        for chunks in all_chunks:
            drain(writer.passing(StoredLog(upload=upload), chunks))
        return writer.save()


def test_a_stored_log_is_an_ordinary_zstd_file(log_store):
    [log] = written([b"one\n", b"two\n"])
    with (log_store / log.path).open("rb") as file:
        assert zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True).read() == b"one\ntwo\n"


def test_small_logs_share_a_file_until_it_is_full(log_store, monkeypatch):
    monkeypatch.setattr(logs, "SHARED_BYTES", 60)
    texts = [[f"rank {rank}\n".encode(), b"no end"] for rank in range(5)]
    stored = written(*texts)
    assert [list(read_chunks(log)) for log in stored] == texts
    assert {(log.size, log.line_count) for log in stored} == {(13, 2)}
    assert sorted(map(len, by_file(stored))) == [1, 2, 2]
    assert len(list(log_store.rglob("*.zst"))) == 3
