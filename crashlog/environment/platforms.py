"""The accelerator that a job ran on, and what launched it."""

import re
from collections import Counter, defaultdict

from crashlog.patterns import pattern_set

_TPU = r"v(?:[2-4]|5e|5p|5litepod|5 lite|6e|6 lite|7x)"
_NVIDIA = r"[AH]100|[AH]800|[HB]200|G[HB]200|G?B300|H20|[VP]100|A10G?|A[34]0|L40S?|L4|T4|K80"
#: How an accelerator is shown, and its RE2 pattern, whose one group is the model.
ACCELERATORS = (
    ("TPU {}", rf"(?i:\bTPU)(?: VM| Pod)?[ _-]?({_TPU}(?:-\d{{1,4}})?)\b"),
    ("TPU {}", r"(?:[ =\"'`(])(v(?:[2-4]|5e|5p|5litepod|6e)-(?:4|8|16|32|64|128|256|512|1024|2048))\b"),
    ("TPU {}", r"\b(v5e|v5p|v6e) (?i:tpu)"),
    ("NVIDIA {}", rf"(?:NVIDIA|Nvidia|Tesla)[ _-]({_NVIDIA})\b"),
    ("NVIDIA {}", r"\b([AH]100|[AH]800|[HB]200|V100)(?:[ -](?:SXM|PCI|NVL|[48]0GB|GPU))"),
    ("NVIDIA {}", r"\b([RG]TX (?:PRO )?A?\d{3,4}(?: Ti| Ada)?)\b"),
    ("AMD {}", r"\b(MI(?:100|210|250|300|325|350|355)[AX]?)\b"),
    ("Intel {}", r"\b(Gaudi ?[23])\b"),
    ("AWS {}", r"\b(trn[12]n?|inf2)\.\d+xlarge"),
)
#: Where no model is named.
ACCELERATOR_FAMILIES = (
    ("TPU", r"PJRT_DEVICE=TPU|\bTpuDevice\(|TPU available: True"),
    ("NVIDIA GPU", r"\bCudaDevice\(|CUDA out of memory|CUDA error: |cudaDriverVersion"),
    ("AMD GPU", r"HIP out of memory|HIP error: "),
)
#: Outermost first: a scheduler starts a launcher, which starts the processes.
LAUNCHERS = (
    ("slurm", r"\b(?:slurmstepd|srun|sbatch): |SLURM_JOB_?ID|Submitted batch job|/slurm_script"),
    ("pbs", r"PBS_JOBID|PBS: job killed"),
    ("lsf", r"LSB_JOBID|Sender: LSF System"),
    ("kubernetes", r"\bkubectl |KUBERNETES_SERVICE_HOST|OOMKilled|CrashLoopBackOff"),
    ("sagemaker", r"SM_TRAINING_ENV|Invoking script with the following command"),
    ("gcloud", r"gcloud (?:alpha )?compute tpus |SSH: Attempting to connect to worker"),
    ("xla_dist", r"torch_xla[./]distributed[./]xla_dist"),
    ("ray", r"Started a local Ray instance|Connected to Ray cluster|ray\.exceptions\.|\bray job submit|\(raylet\)"),
    ("mpi", r"\b(?:mpirun|mpiexec|orterun|prterun|horovodrun)\b|MPI_ABORT was invoked|BAD TERMINATION OF ONE OF"),
    ("accelerate", r"\baccelerate launch|accelerate[/\\]commands[/\\]launch"),
    ("deepspeed", r"deepspeed[./]launcher|\[(?:launch|runner)\.py:\d+:(?:main|sigkill_handler)\]"),
    ("torchrun", r"\btorchrun\b|torch[./\\]distributed[./\\](?:run|launch|elastic[./\\](?:agent|multiprocessing))\b"),
)
#: These stand before every line of a job, so they are read where seen but never scanned for.
LAUNCHER_PREFIXES = {"ray": r"\(\S+ pid=\d+(?:, ip=[\d.]+)?\)", "mpi": r"\[\d+,\d+\]<std(?:out|err)>"}

MARKER = "|".join(pattern for _, pattern in (*ACCELERATORS, *ACCELERATOR_FAMILIES, *LAUNCHERS))

_RULES = (
    *(("accelerator", *rule) for rule in ACCELERATORS),
    *(("family", *rule) for rule in ACCELERATOR_FAMILIES),
    *(("launcher", *rule) for rule in (*LAUNCHERS, *LAUNCHER_PREFIXES.items())),
)
_rules_in = pattern_set(pattern for _, _, pattern in _RULES)
_MODEL_SPELLINGS = {"v5litepod": "v5e", "v5 lite": "v5e", "v6 lite": "v6e"}
_MOST_MODELS = 100


class Platform:
    def __init__(self) -> None:
        self._seen: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def see(self, line: str) -> None:
        for rule in sorted(_rules_in(line.encode(errors="replace")) or ()):
            kind, label, pattern = _RULES[rule]
            if kind != "accelerator":
                self._seen[kind][label] += 1
            elif len(self._seen[kind]) < _MOST_MODELS:
                self._seen[kind].update(label.format(_usual_spelling(model)) for model in re.findall(pattern, line))

    def accelerator(self) -> str | None:
        """The commonest, with the size of its slice if that is given too: `TPU v4-32` for `TPU v4`."""
        names = [name for name, _ in (self._seen["accelerator"] or self._seen["family"]).most_common()]
        return next(iter([name for name in names if name.startswith(f"{names[0]}-")] or names), None)

    def launcher(self) -> str | None:
        return ", ".join(name for name, _ in LAUNCHERS if name in self._seen["launcher"]) or None


def _usual_spelling(model: str) -> str:
    name, dash, size = model.partition("-")
    return _MODEL_SPELLINGS.get(name, name) + dash + size
