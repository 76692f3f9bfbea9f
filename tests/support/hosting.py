"""Fixtures that run services in the test's own process, where it can change their settings and parts."""

import asyncio
import dataclasses
from contextlib import asynccontextmanager

import pytest

from stepwell.runtime.host import host_services
from stepwell.runtime.settings import Settings
from stepwell_cli.wiring import service_named
from tests.support.calls import unique


@pytest.fixture
def clustered(postgres_server, kafka_server):
    """The settings of a new database and new topics."""
    return {
        "database_url": postgres_server.create_database(),
        "kafka": kafka_server.address,
        "kafka_prefix": unique("stepwell"),
        "kafka_partitions": 1,
    }


@pytest.fixture(params=["sqlite", "kafka"])
def either_form(request):
    return request.getfixturevalue("clustered") if request.param == "kafka" else {}


@pytest.fixture
def host(tmp_path):
    """Runs psychometrics-inference and the named services in this process. `fault` may change their parts."""

    @asynccontextmanager
    async def run(*others, fault=None, site=None, **settings):
        def faulty(service):
            async def build(*given):
                return fault(await service.build(*given))

            return dataclasses.replace(service, build=build) if fault else service

        services = [faulty(service_named(name)) for name in ("psychometrics-inference", *others)]
        async with host_services(
            services, Settings(**{"data": tmp_path, "port": 0, "http_port": 0} | settings), site=site
        ) as addresses:
            yield addresses

    return run


@pytest.fixture
def operator(stepwell, tmp_path, monkeypatch):
    """Runs a command on the database of the given settings, and returns its JSON."""

    async def run(settings, *arguments):
        monkeypatch.setenv("STEPWELL_DATABASE_URL", settings.get("database_url", ""))
        monkeypatch.setenv("STEPWELL_DATA", str(tmp_path))
        return (await asyncio.to_thread(stepwell, *arguments, "--json")).json

    return run
