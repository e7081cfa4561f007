"""Process identity and liveness. Signal 0 is not used, because it succeeds on zombies and on reused ids."""

import os
from contextlib import suppress
from pathlib import Path

import psutil


def boot_id() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
    except OSError:
        return ""  # Systems without a boot id give absolute start times, which differ between boots.


def start_time(pid: int) -> str | None:
    """None if no process has the id."""
    with suppress(OSError, psutil.Error):
        if psutil.LINUX:  # Ticks since boot, which do not change when the clock is set.
            return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()
        return str(psutil.Process(pid).create_time())
    return None


def is_group_alive(group: int) -> bool:
    """Whether the process group has a member that is not a zombie."""
    for pid in psutil.pids():
        with suppress(OSError, psutil.NoSuchProcess):
            if pid and os.getpgid(pid) == group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return True
    return False
