"""Reads the issues that are to be ranked closely, and those of one page of results."""

from collections.abc import Collection
from dataclasses import dataclass, field

from kb.models import Issue, Posting, Report, Resolution, Signature
from kb.models.issue import components_of
from kb.models.raw import select_among

# The ORM would take longer to write it than the database takes to answer.
_TEXTS = f"SELECT issue_id, text FROM {Posting._meta.db_table}"


@dataclass(frozen=True)
class LoadedIssue:
    issue: Issue
    components: list[str] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    resolutions: list[Resolution] = field(default_factory=list)
    #: Of its signatures.
    examples: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)


def load_issues(ids: Collection[int]) -> dict[int, LoadedIssue]:
    """Those that are still published. Not with `prefetch_related`, which would take a third of a search's time."""
    loaded = {issue.pk: LoadedIssue(issue) for issue in Issue.objects.published().filter(pk__in=ids)}
    if not loaded:
        return {}
    for report in Report.objects.filter(issue_id__in=loaded):
        loaded[report.issue_id].reports.append(report)
    for resolution in Resolution.objects.filter(issue_id__in=loaded):
        loaded[resolution.issue_id].resolutions.append(resolution)
    for number, name in components_of(loaded):
        loaded[number].components.append(name)
    signatures = Signature.objects.filter(issue_id__in=loaded).values_list("issue_id", "example", "profile")
    for number, example, profile in signatures:
        loaded[number].examples.append(example)
        loaded[number].messages.append(profile.get("message", ""))
    return loaded


def posted_texts(ids: Collection[int]) -> list[tuple[int, str]]:
    return select_among(_TEXTS, "issue_id", ids)
