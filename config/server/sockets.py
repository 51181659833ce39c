"""Settings of the operating system that Granian has no option for."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path


def hang_up_on_those_who_stop_reading(port: int, seconds: int) -> None:
    """Call it once this process listens. Connections inherit the option from their listener.

    Granian drops an abandoned answer only when the client next reads, so the kernel has to.
    """
    if sys.platform != "linux":
        return
    for entry in Path("/proc/self/fd").iterdir():
        with suppress(OSError):  # closed since it was listed
            if entry.is_socket():
                with socket.socket(fileno=os.dup(int(entry.name))) as own:
                    if own.family != socket.AF_UNIX and own.getsockname()[1] == port:
                        own.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, seconds * 1000)


def allow_open_files(count: int) -> None:
    """Each client takes one or two, and the usual allowance is 1,024."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(count, most)), most))
