"""Windows' way to end a worker, and the programs that it runs, together with its parent."""

import _winapi
import ctypes
import sys
from collections.abc import Callable
from ctypes.wintypes import HANDLE

assert sys.platform == "win32"  # This tells mypy to skip the file on other systems.

_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000
_MAY_SET_QUOTA_AND_TERMINATE = 0x0101


def confine(pid: int) -> Callable[[], None]:
    """Put a process in a job object of its own. Returns the function that closes the job object.

    Windows then kills the process and all that it started. It also closes the job object when this process dies.
    """
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    job = kernel.CreateJobObjectW(None, None)
    process = _winapi.OpenProcess(_MAY_SET_QUOTA_AND_TERMINATE, False, pid)
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION has 144 bytes on 64-bit Windows, and its flags begin at byte 16.
    limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, _KILL_ON_CLOSE)
    confined = kernel.SetInformationJobObject(
        HANDLE(job), _EXTENDED_LIMITS, limits, ctypes.sizeof(limits)
    ) and kernel.AssignProcessToJobObject(HANDLE(job), HANDLE(process))
    _winapi.CloseHandle(process)
    if not confined:
        raise ctypes.WinError(ctypes.get_last_error())
    return lambda: _winapi.CloseHandle(job)
