"""Gated services, forked from a process that has loaded the libraries. Loading them is most of a service's start."""

import multiprocessing
import os
import subprocess
import threading
import time

from deploy.local.processes import Process
from tests.cluster import gated

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.cluster.preloaded"])
# An exit status can be read only once, and starting one child polls the others.
_POLLING = threading.Lock()


def _serve(arguments, log, env):
    os.setsid()
    with log.open("ab") as out:
        os.dup2(out.fileno(), 1)
        os.dup2(out.fileno(), 2)
    os.environ.clear()
    os.environ.update(env)
    gated.serve(arguments, env["GATES"])


class _Child:
    """What `Process` uses of a Popen."""

    def __init__(self, *arguments):
        self._process, self.returncode = _FORKS.Process(target=_serve, args=arguments), None
        with _POLLING:
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        with _POLLING:
            self.returncode = self._process.exitcode
        return self.returncode

    def wait(self, seconds=float("inf")):
        deadline = time.monotonic() + seconds
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("stepwell", seconds)
            time.sleep(0.02)

    def send_signal(self, how):
        if self.poll() is None:
            os.kill(self.pid, how)


class Forked(Process):
    def _spawn(self, command, env):
        return _Child(command[1:], self._log, env)
