"""A forward-only byte stream with look-ahead. Nothing here seeks, so a pipe is read like a file."""

from collections.abc import Iterable, Iterator

#: Large enough to hide Python's cost per block, small enough to stay in the processor's cache.
BLOCK_BYTES = 2**20


class Stream:
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = iter(blocks)
        self._buffer = b""
        self._offset = 0
        self._dropped = 0

    @property
    def position(self) -> int:
        return self._dropped + self._offset

    def peek(self, size: int) -> bytes:
        """The next `size` bytes, fewer only at the end."""
        if len(self._buffer) - self._offset < size:
            self._fill(size)
        return self._buffer[self._offset : self._offset + size]

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        self._offset += len(data)
        return data

    def skip(self, size: int) -> None:
        """Passes over bytes that were just peeked at."""
        self._offset += size

    def unread(self, data: bytes) -> None:
        """Gives back the bytes that were read last."""
        self._offset -= len(data)
        if self._offset < 0:
            self._buffer = data[: -self._offset] + self._buffer
            self._dropped, self._offset = self.position, 0

    def skip_padding(self, most: int) -> int:
        """Passes over up to about `most` NULs and counts them. It goes by fours, to keep UTF-16 and UTF-32 aligned."""
        skipped, size = 0, 4
        while size >= 4 and skipped < most:
            if self.peek(size) == bytes(size):
                self.skip(size)
                skipped += size
                size = min(size * 2, BLOCK_BYTES)
            else:
                size //= 2
        return skipped

    def __iter__(self) -> Iterator[bytes]:
        while block := self.read(BLOCK_BYTES):
            yield block

    def _fill(self, size: int) -> None:
        rest = self._buffer[self._offset :]
        parts, length = [rest] if rest else [], len(rest)
        for block in self._blocks:
            parts.append(block)
            length += len(block)
            if length >= size:
                break
        self._buffer, self._dropped, self._offset = b"".join(parts), self.position, 0


def take(stream: Stream, size: int) -> Iterator[bytes]:
    """The next `size` bytes, in blocks. Raises EOFError after the last block if there are fewer."""
    while size > 0:
        block = stream.read(min(size, BLOCK_BYTES))
        if not block:
            raise EOFError
        size -= len(block)
        yield block


def drain(items: Iterable[object]) -> None:
    for _ in items:
        pass
