"""Says who the processes of a stalled job were waiting for."""

from crashlog.rootcause.hangs.dumps import Dumps, DumpWatcher
from crashlog.rootcause.hangs.evidence import Hangs

__all__ = ["DumpWatcher", "Dumps", "Hangs"]
