"""Saves a running site, as it was at one moment."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from crashkb.operations.archive import FILES, FORMAT, MANIFEST, BackupError, encode_row, saved_models, table_name
from ingest.models import Spool, StoredLog

#: A worker may finish with a spool, and delete it, just after the moment that we save. Then we start again.
ATTEMPTS = 10


class _SpoolGone(Exception):
    pass


def back_up(path: Path, *, skip_missing: bool) -> dict[str, int]:
    """Returns the rows of each table. The file appears only when it is whole, and only its owner can read it."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".crashkb-") as folder:
        draft = Path(folder, "backup.zip")
        draft.touch(0o600)
        for _ in range(ATTEMPTS):
            with suppress(_SpoolGone):
                rows = _write(draft, skip_missing)
                draft.replace(path)
                return rows
    raise _missing("a waiting upload's files")


def _missing(what: str) -> BackupError:
    return BackupError(f"Nothing was saved: the log store lacks {what}. Check CRASHKB_LOG_STORE, or --skip-missing.")


def _write(path: Path, skip_missing: bool) -> dict[str, int]:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        with _snapshot():
            # Oldest first, which is the order that the workers take them in.
            for spool in Spool.objects.values_list("path", flat=True):
                if not (_copy_file(archive, spool) or skip_missing):
                    raise _SpoolGone
            rows = _copy_tables(archive)
            logs = dict.fromkeys(StoredLog.objects.values_list("path", flat=True))
        for log in logs:
            # One whose row has gone too has only just expired, or been deleted.
            if not (_copy_file(archive, log) or skip_missing) and StoredLog.objects.filter(path=log).exists():
                raise _missing(log)
        manifest = {
            "format": FORMAT,
            "crashkb": version("crashkb"),
            "created": timezone.now().isoformat(timespec="seconds"),
            "migrations": MigrationLoader(None).graph.leaf_nodes(),
            "rows": rows,
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return rows


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not atomic(), which on SQLite would hold the write lock, and stop the site, for as long as this takes."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy_tables(archive: ZipFile) -> dict[str, int]:
    """The first line of each names its columns."""
    counts = {}
    for model in saved_models(apps):
        columns = [field.attname for field in model._meta.concrete_fields]
        count = 0
        with archive.open(table_name(model._meta.label_lower), "w", force_zip64=True) as table:
            table.write(encode_row(columns))
            for row in model._base_manager.order_by("pk").values_list(*columns).iterator(chunk_size=500):
                table.write(encode_row(row))
                count += 1
        counts[model._meta.label_lower] = count
    return counts


def _copy_file(archive: ZipFile, path: str) -> bool:
    """Not compressed again."""
    try:
        with default_storage.open(path) as file, archive.open(ZipInfo(FILES + path), "w", force_zip64=True) as member:
            shutil.copyfileobj(file, member)
    except FileNotFoundError:
        return False
    return True
