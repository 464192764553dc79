"""Learns who and where from the places in which a log names users, hosts, buckets and projects."""

from functools import cache
from pathlib import Path
from typing import Any

import re2

from crashlog.patterns import lazy_regex, line_test, options, pattern_set

#: A log may name a thousand hosts, and they are all numbered alike.
MOST_IN_A_PLACE = 24
MOST_NAMES = 500
#: One pass tells which places a block holds, and each of those then costs a pass of its own.
_BLOCK_BYTES = 48 * 1024

_NAME = r"[A-Za-z0-9][\w.-]*"
_START = r"(?:^|[^\w.-])"
_PATH_START = r"(?:^|[^\w./-])"
_HOST = r"[A-Za-z][\w.-]*"
_LOGIN = r"[a-z_][\w.-]*"
_LABELS = r"(?:[A-Za-z0-9][\w-]*\.)+"
_END = r"(?:$|[^\w.(-]|\.(?:$|\W))"
_URL = r"://(?:[^\s/]*@)?"
_DISKS = (
    r"(?:data|mnt|lustre|gpfs|nfs|nas|work|raid|storage|ceph|cephfs|beegfs|weka|fs|fsx|net|vol|cluster|shared?"
    r"|projects?|checkpoints?|ssd|nvme|disk|export|local|workspace|media|public|group|private|global)[\d_-]*"
)
#: Where each kind of name stands, in RE2. The one group is the name. A name has the first kind that finds it.
PLACES = (
    ("bucket", r"\b(?:gs|gcs|s3[an]?|oss|r2|az|abfss?|wasbs?)://([\w.@-]+)"),
    ("bucket", rf"(?:storage\.googleapis\.com/(?:(?:\w+/)?storage/v1/b/)?|/buckets/|{_START}/gcs/)([\w.-]+)"),
    ("bucket", r"//([a-z0-9.-]+?)\.(?:s3[\w.-]*\.amazonaws\.com|(?:blob|dfs)\.core\.windows\.net)"),
    ("project", rf"(?:{_PATH_START}projects/|/v\d\w*/projects/|--project[= ]|gcr\.io/|pkg\.dev/)({_NAME})"),
    ("account", r"\barn:aws:[\w-]+:[\w-]*:(\d{12})"),
    ("account", r"\b(\d{12})\.dkr\."),
    ("user", rf"wandb\.ai/({_NAME})/{_NAME}/runs"),
    ("user", r"""(?i)\b[A-Z]:[\\/]+Users[\\/]+([^\\/\n"':]+)[\\/]"""),
    ("user", r"[/\\](?:homes?\d*|[Uu]sers\d*|global/u\d)[/\\](?:home/|users/|(?:\w+/)?\w/)?(\w[\w.@-]*)"),
    ("user", rf"{_PATH_START}/(?:user|u)/({_NAME})"),
    ("user", rf"(?:\b(?:USER|LOGNAME|USERNAME|\w+_USER|UserId)=|[Ll]ogged in as:? |/pytest-of-)({_NAME})"),
    ("user", rf"(?:/torchinductor_|\buid=\d+\(|\b[d-][rwx-]{{9}}\S? +\d+ )({_NAME})"),
    ("user", rf"""(?i)\b(?:user(?:_?name)?|owner)(?:["']?[:=] ?| )\\?["']({_NAME})\\?["']"""),
    ("user", rf"(?:\b(?:[Uu]ser(?:name)?=|Username: )|--user(?:name)?[= ])({_LOGIN})(?:$|[\s,;&])"),
    ("user", rf"""\brole "({_NAME})" (?:does not exist|is not permitted)"""),
    ("user", rf"://({_LOGIN})(?::[^\s/]*)?@"),
    # A shell's prompt, ssh's target, or a mail address.
    ("user", rf"{_START}({_LOGIN})@(?:{_HOST}(?::[~/ ]| [~\w/.-]+\][$#])|\d+\.\d+\.\d+\.\d|{_LABELS}[a-z]{{2}})"),
    ("host", rf"{_START}{_LOGIN}@({_HOST})(?::[~/ ]| [~\w/.-]+\][$#])"),
    # The prefixes of NCCL and Open MPI.
    ("host", rf"{_START}({_NAME}):\d+:\d+ \[\d+\] "),
    ("host", rf"\[({_HOST}):\d{{4,}}\] (?:\*\*\*|Signal|Fail|\[ ?\d)"),
    # torchrun's summary, Slurm's messages, and settings.
    ("host", rf"(?: host  +: |\*\*\* (?:JOB|STEP) [\d.]+ ON )({_HOST})"),
    ("host", rf"srun: error: ({_NAME}): task"),
    ("host", rf"""(?i)(?:host_?name|master_addr|node_?name)["']?(?:=|: ) ?["']?({_HOST})(?:$|[\s"',;])"""),
    ("host", r"""(?i)\b(?:host|node|server)(?: name)?["']?(?:[=:] ?| |\s+at )["']?([a-z]{2}[a-z-]*\d[\w.-]*)"""),
    ("host", r"(?i)node_?list[=:] ?([a-z][\w-]*\[?\d+)"),
    # The names that TPU VMs and EC2 instances are given.
    ("host", rf"{_START}(t1v-n-[0-9a-f]+-w-\d+|ip(?:-\d{{1,3}}){{4}})\b"),
    # Domain names. Modules' names are dotted too, so an ending such as `io` needs a digit or a hyphen before it.
    ("host", rf"{_URL}({_HOST}):\d"),
    ("host", rf"(?:^|[^\w./@-])({_LABELS}(?:com|org|edu|gov|mil|(?:ac|co|edu|gov|org|com)\.[a-z]{{2}})){_END}"),
    ("host", rf"{_START}([A-Za-z][\w-]*\.{_LABELS}(?:internal|local|localdomain|lan|corp|intranet|svc)){_END}"),
    (
        "host",
        rf"{_START}([a-z]+[\d-][a-z\d-]*\.(?:(?:internal|local|localdomain|lan|corp|cluster)"
        rf"|(?:[a-z][\w-]*\.)+(?:net|io|ai|dev|cloud|cluster|eu|de|fr|ch|uk|nl|se|fi|no|dk|it|es|at|ca|cn|jp|kr|au|us))){_END}",
    ),
    ("site", rf"(?:{_URL}|host=')([A-Za-z][\w-]*\.{_NAME})"),
    # On a cluster's disks, the first folder that is no common word is most often a person's.
    ("user", rf"/scratch\w*/(?:\d+/|{_DISKS}/)*([a-z][\w.-]*)(?:/|$|[\s\"'])"),
    ("folder", rf"{_PATH_START}/(?:{_DISKS}/)+([a-z][a-z.]*[_-]?[a-z]*\d*)/"),
)
#: Names that say nothing about anyone.
_GENERIC = lazy_regex(
    r"(?i)root|user|ubuntu|admin|runner|jovyan|conda|ray|ec2-user|localhost|shared|public|git|_|lib|local|python|torch"
    r"|jax|src|data|tmp|bin|none|null|postgres|default|oauth2|x-access-token|aarch64|x86_64|(?:cuda|numa)\d*"
    r"|(?:self|args|os|cfg|config|java|jdk|kotlinx?|scala|com|org|io|torch|google)\..*"  # modules and attributes
    r"|(?:user|host|bucket|project)\d+|0{8}\d+"  # stand-ins
)
#: Services that everybody uses. Which of them failed is part of the crash.
_is_public = line_test(
    r"(?i)^(?:(?:[\w.-]+\.)?(?:"
    r"(?:github|githubusercontent|gitlab|google|googleapis|nvidia|amd|intel|microsoft|apple|openai|anthropic|docker"
    r"|anaconda|ubuntu|oracle|stackoverflow|kaggle|npmjs|redhat|databricks|cloudflare|djangoproject)\.com"
    r"|(?:pytorch|python|pypi|pythonhosted|tensorflow|numpy|scipy|pydata|apache|gnu|llvm|kernel|debian|anaconda|nodejs"
    r"|golang|rust-lang|open-mpi|arxiv|npmjs|mozilla|w3|conda-forge|scikit-learn|openxla|sourceware|maven|postgresql)\.org"
    r"|(?:readthedocs|github|docker|ghcr|gcr|nvcr|quay|k8s|kubernetes|ray|pypa|crates|grpc|conda|keras)\.io"
    r"|(?:wandb|vllm|lightning|deepspeed|sglang|mistral|onnxruntime)\.ai|(?:jax|go|pkg|pydantic|protobuf)\.dev"
    r"|huggingface\.co|hf\.co|google\.internal|modelscope\.cn|core\.windows\.net|aka\.ms|docs\.rs|sqlalche\.me"
    r"|hydra\.cc|wandb\.me|pytest\.org|crbug\.com|fburl\.com"
    r"|(?:s3|sts|ec2)[\w.-]*\.amazonaws\.com)|example\.com)$"
)
_LONGEST = 100

_places_in = pattern_set([f"(?m){pattern}" for _, pattern in PLACES])


class NameReader:
    def __init__(self) -> None:
        #: The names of one job, each with its kind.
        self.found: dict[str, str] = {}

    def see(self, chunk: bytes) -> None:
        start = 0
        while start < len(chunk) and len(self.found) < MOST_NAMES:
            end = chunk.find(b"\n", start + _BLOCK_BYTES) + 1 or len(chunk)
            self._read_block(chunk[start:end])
            start = end

    def _read_block(self, block: bytes) -> None:
        for place in sorted(_places_in(block) or ()):
            rest = block
            for _ in range(MOST_IN_A_PLACE):
                if len(self.found) >= MOST_NAMES or not (match := _compiled(place).search(rest)):
                    break
                if name := _private(match.group(1)):
                    self.found.setdefault(name, PLACES[place][0])
                # Its repeats, of which there may be thousands, are taken out in one pass.
                in_place = rest[max(0, match.start(1) - 1) : match.end(1) + 1]
                rest = rest[match.end(1) :].replace(in_place, b"\n")


def names_in(text: str) -> dict[str, str]:
    """All of them, each with its kind."""
    data = text.encode(errors="replace")
    found: dict[str, str] = {}
    for place in sorted(_places_in(data) or ()):
        position = 0
        while match := _compiled(place).search(data, position):
            if name := _private(match.group(1)):
                found.setdefault(name, PLACES[place][0])
            position = match.end(1)
    return found


def is_private(name: str) -> bool:
    return 0 < len(name) <= _LONGEST and not _GENERIC.fullmatch(name) and not _is_public(name)


@cache
def common_names() -> frozenset[str]:
    lines = Path(__file__).with_name("common_names.txt").read_text().splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def _private(found: bytes) -> str | None:
    # Slurm's gpu[01-04] is learned as its first host.
    name = found.decode(errors="replace").rstrip(".-").replace("[", "")
    return name if is_private(name) else None


@cache
def _compiled(place: int) -> Any:
    capturing = options()
    capturing.never_capture = False
    return re2.compile(f"(?m){PLACES[place][1]}".encode(), capturing)
