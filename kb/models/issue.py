"""A known problem, the upstream threads about it, and what resolves it."""

from collections.abc import Collection
from typing import Any, Self

from django.db import models
from django.urls import reverse

from kb.models.raw import select_among
from kb.text import content_id
from kb.validators import validate_fixed_in, validate_link, validate_slug

LOCAL_PACK = "local"


class Component(models.Model):
    name = models.CharField(max_length=100, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class IssueQuerySet(models.QuerySet["Issue"]):
    def published(self) -> Self:
        return self.filter(status=Issue.Status.PUBLISHED)

    def called(self, slug: str) -> Self:
        """By its slug, or by an earlier one."""
        # Not a join, for which both databases would read every issue.
        renamed = models.Subquery(Alias.objects.filter(slug=slug).order_by().values("issue"))
        return self.filter(models.Q(slug=slug) | models.Q(pk=renamed))

    def of_component(self, name: str) -> Self:
        return self.filter(components__name=name) if name else self

    def whole(self) -> Self:
        """With everything that a pack document holds."""
        parts = ("components", "aliases", "reports", "signatures", "resolutions")
        return self.select_related("merged_into").prefetch_related(*parts)


class Issue(models.Model):
    class Status(models.TextChoices):
        PUBLISHED = "published"
        DRAFT = "draft"
        REJECTED = "rejected"
        MERGED = "merged"

    class Action(models.TextChoices):
        RETRY = "retry", "Retry the job"
        REPLACE_HOST = "replace_host", "Replace the host"
        FIX_JOB = "fix_job", "Fix the job"
        INVESTIGATE = "investigate", "Investigate"

    slug = models.CharField(max_length=100, unique=True, validators=[validate_slug])
    title = models.CharField(max_length=300)
    summary = models.TextField(blank=True, help_text="The cause, in Markdown.")
    components = models.ManyToManyField(Component, related_name="issues", blank=True)
    action = models.CharField(max_length=20, choices=Action, default=Action.INVESTIGATE)
    symptom = models.BooleanField(
        default=False, help_text="Many causes look like this. Say in the summary how to tell them apart."
    )
    pack = models.CharField(max_length=100, default=LOCAL_PACK)
    # No index: nearly all are published, and SQLite would prefer it to the primary key.
    status = models.CharField(max_length=20, choices=Status, default=Status.PUBLISHED)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="merged")
    updated = models.DateTimeField(auto_now=True)

    objects = IssueQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("issue", args=[self.slug])

    def component_names(self) -> list[str]:
        return [name for _, name in components_of([self.pk])]


def components_of(issue_ids: Collection[int]) -> list[tuple[int, str]]:
    """Each name with its issue's id. The ORM would take longer to write this than the database takes to answer."""
    links = Issue.components.through._meta.db_table
    joined = f"{links} JOIN {Component._meta.db_table} AS component ON component.id = component_id"
    return sorted(select_among(f"SELECT issue_id, name FROM {joined}", "issue_id", issue_ids))


class Alias(models.Model):
    """An earlier slug, which redirects."""

    slug = models.CharField(max_length=100, unique=True, validators=[validate_slug])
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="aliases")

    def __str__(self) -> str:
        return self.slug


class Report(models.Model):
    """An upstream thread."""

    issue = models.ForeignKey(Issue, models.CASCADE, related_name="reports")
    position = models.PositiveIntegerField(default=0)
    # 600 characters of any script fit in a PostgreSQL index entry.
    url = models.CharField("URL", max_length=600, validators=[validate_link], db_index=True)
    title = models.CharField(max_length=300, blank=True)
    state = models.CharField(max_length=40, blank=True)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["issue", "url"], name="one_report_per_url")]

    def __str__(self) -> str:
        return self.title or self.url


class Resolution(models.Model):
    class Kind(models.TextChoices):
        FIX = "fix"
        WORKAROUND = "workaround"
        DIAGNOSIS = "diagnosis"

    class Trust(models.TextChoices):
        CONFIRMED = "confirmed"
        REPORTED = "reported"
        DISPUTED = "disputed"
        SUGGESTED = "suggested"

    issue = models.ForeignKey(Issue, models.CASCADE, related_name="resolutions")
    #: The `id` of packs and results.
    key = models.CharField(max_length=100, editable=False)
    position = models.PositiveIntegerField("order", default=0, help_text="The lowest is shown first.")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.FIX)
    text = models.TextField(blank=True, help_text="What to do, in Markdown.")
    url = models.CharField("URL", max_length=600, blank=True, validators=[validate_link])
    fixed_in = models.CharField(
        max_length=300,
        blank=True,
        validators=[validate_fixed_in],
        help_text="Such as torch-xla>=2.4.0. Join backports with ||.",
    )
    trust = models.CharField(max_length=20, choices=Trust, default=Trust.SUGGESTED)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["issue", "key"], name="one_resolution_per_key")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}, {self.trust}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self.key:
            self.key = unused_key(content_id(self.kind, self.text, self.url), self.issue.resolutions)
        super().save(*args, **kwargs)


def unused_key(key: str, siblings: models.Manager[Any]) -> str:
    """Keys outlive edits, so the key that some content gives may be taken by what once had that content."""
    while siblings.filter(key=key).exists():
        key = content_id(key)
    return key
