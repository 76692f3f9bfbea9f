"""A `stepwell serve` process for each replica of each service, and of the gateway."""

import json
import os
import secrets
import signal
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from deploy.local.processes import THIS_MACHINE, Host, Process, free_port, wait_until_ready
from stepwell.client.addresses import SERVICES

GATEWAY = "gateway"
SERVED = (*SERVICES, GATEWAY)
"""All that `stepwell serve` can run."""
STEPWELL = (str(Path(sys.executable).with_name("stepwell")),)
NO_REFITS = {"STEPWELL_REFIT_GROWTH": "0"}
"""Turns automatic refits off, so that a result cannot depend on when one starts."""


class Replica:
    """One process of one service. It keeps its ports when it is started again, and reads `env` anew."""

    def __init__(
        self, service: str, number: int, command: Sequence[str], kind: type[Process], host: Host = THIS_MACHINE
    ) -> None:
        self.service, self.host = service, host
        self.name = f"{service}-{number}"
        self.env: dict[str, str] = {}
        self.log = Path(os.devnull)
        port, http_port = free_port(), free_port()
        self.server, self.http = f"{host.address}:{port}", f"http://{host.address}:{http_port}"
        where = ["--host", host.address, "--port", str(port), "--http-port", str(http_port)]
        self._command = [*host.enter, *command, "serve", service, *where, "--json"]
        self._kind = kind
        self._process: Process | None = None

    @property
    def process(self) -> Process:
        assert self._process, f"{self.name} has not been started."
        return self._process

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.alive()

    def launch(self) -> None:
        """Start the process unless it is running, without waiting for it."""
        if not self.running:
            self._process = self._kind(self._command, self.log, env=self.env)

    def start(self) -> None:
        """Start the process unless it is running, and wait until it serves."""
        self.launch()
        wait_until_ready(self.name, self.process, self._is_ready)

    def stop(self) -> int:
        """Send SIGTERM, and return the exit status."""
        return self.process.end(signal.SIGTERM)

    def kill(self) -> None:
        self.process.end(signal.SIGKILL)

    def _is_ready(self) -> bool:
        for line in self.process.output().splitlines():
            try:
                if json.loads(line).keys() == {"service", "server", "http"}:
                    return True
            except (ValueError, AttributeError):
                continue
        return False


class Cluster:
    """Runs the services while it is entered. `cluster["tutor"][0]` is a replica.

    `replicas` says how many of which services to run: by default, one of each. `env` adds to their settings, which
    are otherwise not inherited. `folder` keeps their logs. `command` stands in for `stepwell`, and `kind` runs it.
    `host` is asked where to run each replica.
    """

    def __init__(
        self,
        database_url: str,
        kafka_address: str,
        replicas: Mapping[str, int] | None = None,
        env: Mapping[str, str] | None = None,
        *,
        folder: Path | None = None,
        command: Sequence[str] = STEPWELL,
        kind: type[Process] = Process,
        host: Callable[[], Host] = Host,
    ) -> None:
        counts = dict.fromkeys(SERVED, 1) if replicas is None else replicas
        if unknown := set(counts) - set(SERVED):
            raise ValueError(f"There is no service named {min(unknown)}. Choose from {', '.join(SERVED)}.")
        self.replicas = [
            Replica(name, n + 1, command, kind, host()) for name, count in counts.items() for n in range(count)
        ]
        self.server = server_address(self.replicas)
        self.database_url, self.kafka_address = database_url, kafka_address
        self.settings = {
            "STEPWELL_DATABASE_URL": database_url,
            "STEPWELL_KAFKA": kafka_address,
            "STEPWELL_KAFKA_PREFIX": f"stepwell-{uuid.uuid4().hex[:8]}",
            "STEPWELL_SERVER": self.server,
            "STEPWELL_GATEWAY_SECRET": secrets.token_urlsafe(32),
            **(env or {}),
        }
        self.prefix = self.settings["STEPWELL_KAFKA_PREFIX"]
        self._folder = folder
        self._stack = ExitStack()
        for replica in self.replicas:
            replica.env = env_without_settings() | self.settings
        for replica in self[GATEWAY]:
            del replica.env["STEPWELL_DATABASE_URL"], replica.env["STEPWELL_KAFKA"]

    @property
    def http(self) -> str:
        """The URL of the first gateway."""
        return self[GATEWAY][0].http

    def __getitem__(self, service: str) -> list[Replica]:
        return [replica for replica in self.replicas if replica.service == service]

    def start(self) -> None:
        """Start every replica that is not running, all at once."""
        for replica in self.replicas:
            replica.launch()
        for replica in self.replicas:
            replica.start()

    def stop(self) -> None:
        processes = [replica.process for replica in self.replicas if replica.running]
        for process in processes:
            process.send(signal.SIGTERM)
        for process in processes:
            process.wait()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            folder = self._folder or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stepwell-")))
            folder.mkdir(parents=True, exist_ok=True)
            for replica in self.replicas:
                replica.log = folder / f"{replica.name}.log"
                # The default data folder may hold a keys file from `stepwell up`.
                replica.env.setdefault("STEPWELL_DATA", str(folder))
            stack.callback(self.stop)
            self.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()


def server_address(replicas: Iterable[Replica]) -> str:
    """Return the address by which a client reaches these replicas."""
    return ",".join(f"{replica.service}={replica.server}" for replica in replicas if replica.service != GATEWAY)


def env_without_settings() -> dict[str, str]:
    """Return this process's environment without the STEPWELL_ variables."""
    return {name: value for name, value in os.environ.items() if not name.startswith("STEPWELL_")}
