"""The learner's pages, under `/learn` in a visit. They share the console's rendering, macros and styles.

Start with `views/`, which has the routes. An address names an assignment and the number of an attempt, and the
classroom says which test, path or dialogue that is for this learner.
"""

from functools import partial

from fastapi import APIRouter, Depends

from stepwell_gateway.backend import Backend
from stepwell_gateway.frontend import Frontend, new_app
from stepwell_gateway.learn.error_page import error_page
from stepwell_gateway.learn.replies import sent_form
from stepwell_gateway.learn.views import assignments, attempts, home, practice, problems, tests

VIEWS = (home, assignments, attempts, tests, practice, problems)


def frontend(backend: Backend) -> Frontend:
    # The form is read before any call is made, so that the page of an outage can offer to send it again.
    router = APIRouter(dependencies=[Depends(sent_form)])
    for view in VIEWS:
        router.include_router(view.router)
    return Frontend(new_app(backend, router), partial(error_page, backend))
