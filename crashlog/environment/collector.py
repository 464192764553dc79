"""Gathers what a job's lines say of its environment, in bounded memory."""

from contextlib import suppress

from packaging.version import InvalidVersion, Version

from crashlog.environment import mentions, platforms, versions
from crashlog.environment.packages import package_name
from crashlog.patterns import lazy_regex, line_test

#: RE2. The lines worth showing to an EnvironmentReader; rare among a healthy job's step lines.
MARKER = "|".join(f"(?:{module.MARKER})" for module in (versions, mentions, platforms))

MOST_NAMES = 5000
#: Room for pip's line of all that it installed.
LINE_CHARACTERS = 8000

_COLOUR = lazy_regex(r"\x1b\[[\d;]*+[A-Za-z]")
#: A collector's JSON holds a line in a string, which ends in an escaped line end.
_BREAK = lazy_regex(r"""[\r\n]|\\[rn](?=")|"(?:log|message|textPayload)": ?\"""")
_PYTHON_PATH = lazy_regex(r"/python(3\.\d{1,2})/")
_PIP_SHOW = lazy_regex(r"(?:^|[\]:] )(Name|Version): ([\w.+-]{1,64})\s*$")
#: Spares most lines the slower patterns.
gives_a_version = line_test(versions.MARKER)


class EnvironmentReader:
    def __init__(self) -> None:
        self._versions: dict[str, dict[str, Version]] = {}
        self._mentions: set[str] = set()
        self._platform = platforms.Platform()
        self._shown_package: str | None = None

    def see(self, line: str) -> None:
        """Takes any line as it stands in the log, prefixes and all."""
        for part in _BREAK.split(_COLOUR.sub("", line[:LINE_CHARACTERS])):
            if len(self._mentions) < MOST_NAMES:
                self._mentions.update(mentions.mentions_in(part))
            self._platform.see(part)
            if python := _PYTHON_PATH.search(part):
                self._add("python", python[1])
            if gives_a_version(part):
                self._see_pip_show(part)
                self._see_versions(part)

    def environment(self) -> dict[str, str]:
        """Each package for which the log gives one version, then `accelerator` and `launcher`."""
        found = {name: _one_version(seen) for name, seen in sorted(self._versions.items())}
        found |= {"accelerator": self._platform.accelerator(), "launcher": self._platform.launcher()}
        return {name: value for name, value in found.items() if value}

    def mentions(self) -> frozenset[str]:
        return frozenset(self._mentions.union(self._versions))

    def _see_pip_show(self, line: str) -> None:
        if field := _PIP_SHOW.search(line):
            if field[1] == "Version" and self._shown_package:
                self._add(self._shown_package, field[2])
            self._shown_package = package_name(field[2]) if field[1] == "Name" else None

    def _see_versions(self, line: str) -> None:
        for name, version in versions.removed_versions(line):
            self._versions.get(name, {}).pop(version, None)
        for name, version in versions.installed_versions(line):
            self._add(name, version)

    def _add(self, name: str, version: str) -> None:
        if name not in self._versions and len(self._versions) >= MOST_NAMES:
            return
        seen = self._versions.setdefault(name, {})
        # A few are enough to know that the log gives more than one.
        if version not in seen and len(seen) < 8:
            with suppress(InvalidVersion):
                seen[version] = Version(version)


def _one_version(seen: dict[str, Version]) -> str | None:
    """`2.3`, `2.3.1` and `2.3.1+cu121` are one version, told more or less exactly."""
    if not seen:
        return None
    text = max(seen, key=lambda text: (len(seen[text].release), len(text)))
    return text if all(_abbreviates(other, seen[text]) for other in seen.values()) else None


def _abbreviates(short: Version, full: Version) -> bool:
    if short.public == full.public:
        return True
    is_series = short.public == short.base_version and len(short.release) < len(full.release)
    return is_series and full.release[: len(short.release)] == short.release
