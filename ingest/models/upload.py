"""One job's files, and the state of their analysis."""

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from kb.models import Issue


class Upload(models.Model):
    """The row is the job: queued -> running -> done or failed. A lost worker, a retry or a new file queues it again."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Verdict(models.TextChoices):
        KNOWN = "known"
        SIMILAR = "similar"
        NEW = "new"
        NO_CRASH = "no_crash", "No crash"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    name = models.CharField(max_length=300)
    size = models.BigIntegerField(default=0, help_text="Bytes, as sent.")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="uploads")
    #: Marks the uploads of one browser that is not signed in.
    visitor = models.CharField(max_length=64, blank=True, editable=False, db_index=True)
    #: It came through the API with no token, so its link is all that its sender has. Not so when its owner is deleted.
    ownerless = models.BooleanField(default=False, editable=False)
    #: Shared by the uploads that one request sent as a job each. Whoever has it can open them all.
    batch = models.UUIDField(null=True, editable=False, db_index=True)
    job = models.CharField(max_length=200, blank=True)
    cluster = models.CharField(max_length=200, blank=True, db_index=True)
    series = models.CharField(max_length=200, blank=True, help_text="The job that recurs, of which this is a run.")
    user = models.CharField(max_length=200, blank=True, help_text="Who ran the job. A label, and no account.")
    #: The same for every upload of one job.
    job_key = models.CharField(max_length=64, blank=True, editable=False)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    error = models.TextField(blank=True)
    #: It takes a while, and so may use only some of a worker's processes.
    big = models.BooleanField(default=False, editable=False)
    #: Counted before the work starts, so that a log which kills its worker is given up on.
    attempts = models.PositiveIntegerField(default=0)
    #: Set by the worker that is running it. Every write of that worker is conditional on it.
    claim = models.UUIDField(null=True, editable=False)
    #: When it was last sent to the queue, or its worker last showed life.
    touched = models.DateTimeField(default=timezone.now)
    progress = models.PositiveSmallIntegerField(default=0, help_text="Per cent.")
    finished = models.DateTimeField(null=True, blank=True)
    #: What unpacking skipped or cut. Apart from `analysis`, since the spool is read only once.
    skipped = models.JSONField(default=list, editable=False)
    #: Of the secrets that its logs named, which a file that is added later may repeat.
    secret_digests = models.JSONField(default=list, editable=False)

    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    first_verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    #: From arriving to the first verdict.
    wait = models.DurationField(null=True, editable=False)
    #: The verdict, its issue and the root's line. When they last changed, and the verdict until then.
    answer = models.TextField(blank=True, editable=False)
    revised = models.DateTimeField(null=True, editable=False)
    earlier_verdict = models.CharField(max_length=10, choices=Verdict, blank=True, editable=False)
    #: The root crash's issue, when the verdict is `known`. No constraint: an analysis may race with its deletion.
    issue = models.ForeignKey(
        Issue, models.SET_NULL, db_constraint=False, null=True, blank=True, related_name="uploads"
    )
    root = models.ForeignKey("Fingerprint", models.SET_NULL, null=True, editable=False, related_name="uploads")
    #: The fields of crashlog's Analysis, less its crashes, which are the findings.
    analysis = models.JSONField(default=dict, editable=False)
    #: Whether the names in `analysis` are those of its whole logs.
    has_all_names = models.BooleanField(default=False, editable=False)
    #: Its distinct warnings. Null unless it is a run of a series, and they could all be read.
    logged_warnings = models.JSONField(null=True, editable=False)

    class Meta:
        ordering = ["-created"]
        indexes = [
            models.Index(fields=["job", "cluster"], name="uploads_by_job"),
            models.Index(fields=["series", "created"], name="uploads_by_series"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.id])

    @property
    def series_url(self) -> str:
        return reverse("series", query={"name": self.series})

    @property
    def outcome(self) -> str:
        """How the job ended, in a word; or why that is not known yet."""
        if self.status != self.Status.DONE:
            return self.status if self.pending else "unreadable"
        return "unfinished" if self.analysis["ending"] == "unknown" else str(self.analysis["ending"])

    @property
    def pending(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)

    @property
    def folder(self) -> str:
        """In the log store."""
        return f"{self.id.hex[:2]}/{self.id.hex}"


class Addition(models.Model):
    """The files that one request added to an upload. They can be removed again."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="additions")
    created = models.DateTimeField(default=timezone.now)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=300)
    size = models.BigIntegerField(help_text="Bytes, as sent.")
    #: Its part of the upload's `skipped`.
    skipped = models.JSONField(default=list)
    #: What it changed in the result, in words that quote no log. Blank until it has been analysed.
    effect = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Spool(models.Model):
    """The bytes of one request, as sent, secrets and all. Deleted once they have been stored as logs."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="spools")
    addition = models.ForeignKey(Addition, models.CASCADE, null=True, related_name="spools")
    path = models.CharField(max_length=200)
    #: [name, size] of each file. They lie end to end, so that a thousand files are one object in the store.
    parts = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path


class StoredLog(models.Model):
    """One unpacked, decoded and redacted file, as a run of zstd frames."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="logs")
    #: Null for the files that the upload began with.
    addition = models.ForeignKey(Addition, models.CASCADE, null=True, related_name="logs")
    #: From 1, within the upload.
    number = models.PositiveIntegerField()
    name = models.TextField()
    #: Logs that came in one request may share it.
    path = models.CharField(max_length=200)
    size = models.BigIntegerField(help_text="Bytes, unpacked.")
    line_count = models.BigIntegerField()
    #: [newlines before it, offset, length] of each frame, so that any slice opens without reading the rest.
    frames = models.JSONField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["upload", "number"], name="one_log_per_number")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("log", args=[self.upload_id, self.number])

    def line_url(self, line: int, **query: int) -> str:
        return reverse("log", args=[self.upload_id, self.number], query={"line": line, **query}, fragment=f"L{line}")
