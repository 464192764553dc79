"""A job's logs as the body of an upload, without their secrets. httpx would want all the files open at once."""

import io
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, BinaryIO

import zstandard

from crashlog.files import LogFile, Source, read_logs
from crashlog.files.ranges import RangeReader
from crashlog.secrets import JobRedactor, redact
from kb.diagnosis.reading import reading_limits


class Form:
    def __init__(self, sources: Iterable[Source], body: IO[bytes], redactor: JobRedactor) -> None:
        self.body = body
        self.skipped: list[str] = []
        #: The same logs, to be read again, which a pipe can't be.
        self.sources: list[Source] = []
        self._boundary = secrets.token_hex(16)
        self._compressor = zstandard.ZstdCompressor(level=1)
        for log in read_logs(sources, reading_limits(), self.skipped.append):
            self._write(LogFile(log.name, redactor.redact(log.chunks)))
        body.write(f"--{self._boundary}--\r\n".encode())
        length = str(body.tell())
        self.headers = {"Content-Type": f"multipart/form-data; boundary={self._boundary}", "Content-Length": length}
        body.seek(0)

    def _write(self, log: LogFile) -> None:
        name = redact(log.name).translate(dict.fromkeys(b'"\\\r\n', "_"))[-200:]
        # The site reads U+2215 as a slash; a real one would lose the folders.
        sent = name.replace("/", "\u2215")
        head = f'--{self._boundary}\r\nContent-Disposition: form-data; name="file"; filename="{sent}"\r\n\r\n'
        self.body.write(head.encode(errors="replace"))
        start = self.body.tell()
        with self._compressor.stream_writer(self.body, closefd=False) as packed:
            for chunk in log.chunks:
                packed.write(chunk)
        self.sources.append(Source(name, partial(self._open, start, self.body.tell() - start)))
        self.body.write(b"\r\n")

    def _open(self, start: int, size: int) -> BinaryIO:
        file = self.body.fileno()
        return io.BufferedReader(RangeReader(size, lambda offset, length: os.pread(file, length, start + offset)))


@contextmanager
def form_of(sources: Iterable[Source]) -> Iterator[Form]:
    """Raises crashlog.files.Unreadable."""
    with tempfile.TemporaryFile() as body, tempfile.TemporaryFile() as second_body:
        form = Form(sources, body, redactor := JobRedactor())
        if redactor.early_chunks:
            skipped, form = form.skipped, Form(form.sources, second_body, redactor)
            form.skipped = skipped
        yield form
