"""Real processes that a test can start, stop and kill."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

PATIENCE_SECONDS = 90


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, what="a condition", seconds=PATIENCE_SECONDS):
    """Call `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(0.05)
    return found


class Process:
    """A command and its children, in a process group of their own. It can be started again."""

    def __init__(self, command, log_path, is_ready=lambda process: True, **popen_options):
        self.command, self.log_path = [str(word) for word in command], log_path
        self._is_ready, self._options = is_ready, popen_options
        self._popen = None
        self._log_start = 0

    @property
    def pid(self):
        return self._popen.pid

    @property
    def is_running(self):
        return self._popen is not None and self._popen.poll() is None

    @property
    def log(self):
        """What it has printed since it was last started."""
        return self.log_path.read_bytes()[self._log_start :].decode(errors="replace")

    def start(self):
        """Return at once, so that several can start together. Then call `wait_until_ready`."""
        with self.log_path.open("ab") as log:
            self._log_start = log.tell()
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self._popen = subprocess.Popen(
                self.command, start_new_session=True, **streams, **self._options
            )
        return self

    def wait_until_ready(self):
        wait_for(lambda: not self.is_running or self._is_ready(self), self.log_path.stem)
        assert self.is_running, f"{self.log_path.stem} stopped as it started:\n{self.log}"
        return self

    def stop(self, with_signal=signal.SIGTERM):
        """Signal the first process alone, as a supervisor would, and return its exit status."""
        self._popen.send_signal(with_signal)
        return self.wait()

    def press_ctrl_c(self):
        """A terminal signals the whole group."""
        os.killpg(self.pid, signal.SIGINT)

    def wait(self):
        return self._popen.wait(PATIENCE_SECONDS)

    def kill(self):
        """End it and its children with no chance to tidy up."""
        if self._popen:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()
            self._popen = None
