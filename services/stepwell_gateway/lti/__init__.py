"""LTI 1.3: what a platform and its users' browsers meet before a visit begins. The classroom makes every decision.

Start with `launches.py`. The pages inside a visit are the console's, in `console/views/linking.py`.
"""

from stepwell_gateway.backend import Backend
from stepwell_gateway.frontend import Frontend, new_app
from stepwell_gateway.lti import launches, registration, tying
from stepwell_gateway.lti.pages import error_page


def frontend(backend: Backend) -> Frontend:
    return Frontend(new_app(backend, launches.router, registration.router, tying.router), error_page, cross_site=True)
