"""Hold a process together with its descendants, so that all can be ended at once.

POSIX has process groups for that. Windows has job objects, and ends a job's processes when its last
handle closes, so also when this process is killed.
"""

import subprocess
import sys
from collections.abc import Callable

if sys.platform != "win32":
    from .sweeper import kill_group

    CHILD_FLAGS = DETACHED_FLAGS = 0

    def kill_switch(process: subprocess.Popen[bytes]) -> Callable[[], None]:
        return lambda: kill_group(process.pid)

else:
    import ctypes
    import weakref
    from contextlib import suppress
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID, UINT

    _CREATE_SUSPENDED = 0x4  # so that a process cannot start another before it is in its job
    _EXTENDED_LIMITS = 9  # JobObjectExtendedLimitInformation
    _KILL_ON_JOB_CLOSE = 0x2000

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.argtypes, _kernel.CreateJobObjectW.restype = (LPVOID, LPCWSTR), HANDLE
    _kernel.SetInformationJobObject.argtypes = HANDLE, ctypes.c_int, LPVOID, DWORD
    _kernel.AssignProcessToJobObject.argtypes = HANDLE, HANDLE
    _kernel.TerminateJobObject.argtypes = HANDLE, UINT
    _kernel.CloseHandle.argtypes = (HANDLE,)
    _resume = ctypes.WinDLL("ntdll").NtResumeProcess  # Popen keeps no handle for ResumeThread
    _resume.argtypes = (HANDLE,)

    #: A hidden console of its own, which Ctrl-C does not reach.
    DETACHED_FLAGS = subprocess.CREATE_NO_WINDOW
    #: A child shares our console, so that Ctrl-C ends a wait for it. If we have none, it must not
    #: open a window.
    CHILD_FLAGS = _CREATE_SUSPENDED | (0 if _kernel.GetConsoleCP() else DETACHED_FLAGS)

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    def kill_switch(process: subprocess.Popen[bytes]) -> Callable[[], None]:
        """Put a process that was started with `CHILD_FLAGS` in a job of its own, and let it run."""
        job, limits = _kernel.CreateJobObjectW(None, None), _Limits(flags=_KILL_ON_JOB_CLOSE)
        handle = int(vars(process)["_handle"])
        _kernel.SetInformationJobObject(
            job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        _kernel.AssignProcessToJobObject(job, handle)
        _resume(handle)
        weakref.finalize(process, _kernel.CloseHandle, job)

        def kill() -> None:
            _kernel.TerminateJobObject(job, 1)
            with suppress(OSError):
                process.kill()  # a host's own job may have kept it out of ours

        return kill
