"""Real file systems that are small or read-only, which only this process and its children see."""

import ctypes
import functools
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.servers import cannot_run

NEW_MOUNTS, NEW_USERS = 0x20000, 0x10000000


@functools.cache
def has_own_mounts():
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None).unshare(NEW_MOUNTS | (NEW_USERS if user else 0)) != 0:
        return False
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"0 {user} 1")
        Path("/proc/self/gid_map").write_text(f"0 {group} 1")
    return subprocess.run(["mount", "--make-rprivate", "/"], check=False).returncode == 0


def remount(folder, options):
    subprocess.run(["mount", "-o", f"remount,{options}", folder], check=True)


@contextmanager
def own_disk(folder, size):
    if not has_own_mounts():
        raise cannot_run("this process may not mount")
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "test", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)
