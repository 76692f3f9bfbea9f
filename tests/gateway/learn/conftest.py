import pytest

from tests.support.gateway import http_to
from tests.support.hosting import host  # noqa: F401
from tests.support.learner_pages import Class, Visitor


@pytest.fixture
def school(http):
    return Class(http)


@pytest.fixture
def ann(running, school):
    with http_to(running) as http:
        yield Visitor(http, school.link())
