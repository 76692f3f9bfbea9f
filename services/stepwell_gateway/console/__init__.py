"""The web console: pages rendered on the server, which work with no script and load nothing from another site.

Start with `views/`, which has the routes. `rendering/` turns `templates/` into pages.
"""

from functools import partial

from stepwell_gateway.backend import Backend
from stepwell_gateway.console.bank_cache import BankCache
from stepwell_gateway.console.rendering import assets
from stepwell_gateway.console.rendering.error_page import error_page
from stepwell_gateway.console.views import (
    assignment_editing,
    assignments,
    cohorts,
    concepts,
    corrections,
    courses,
    deliveries,
    dialogues,
    enrolment,
    extra_time,
    gradebook,
    grid,
    images,
    imports,
    items,
    learners,
    linking,
    members,
    paths,
    platforms,
    sign_in,
    terms,
    tests,
    ties,
    upload,
    webhooks,
)
from stepwell_gateway.frontend import Frontend, new_app

VIEWS = (
    *(terms, members, enrolment, gradebook, grid),
    *(platforms, ties, linking),
    *(assignment_editing, assignments),
    *(webhooks, deliveries),
    *(assets, sign_in, courses, upload, imports, items, images, concepts, learners),
    corrections,
    *(tests, extra_time, paths, dialogues, cohorts),
)


def frontend(backend: Backend) -> Frontend:
    app = new_app(backend, *(view.router for view in VIEWS))
    app.state.banks = BankCache()
    return Frontend(app, partial(error_page, backend))
