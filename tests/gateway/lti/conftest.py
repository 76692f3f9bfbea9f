import pytest

from tests.support.platform import Platform, TiedCourse


@pytest.fixture
def stranger(running, http):
    """A platform that is not registered. If a test registers it, it is removed again."""
    with Platform(running.http) as platform:
        yield platform
        for one in http.get("/v1/platforms").json()["platforms"]:
            if one["issuer"] == platform.issuer:
                http.delete(f"/v1/platforms/{one['id']}")


@pytest.fixture
def platform(stranger, http):
    return stranger.register(http)


@pytest.fixture
def course(platform, http):
    return TiedCourse(http, platform)
