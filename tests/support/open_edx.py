"""Open edX's platform side of LTI 1.3, from lti-consumer-xblock, as a server of its own on loopback.

Its own views, models, templates and tokens serve the launch, deep linking, the class list and the gradebook. This file
adds what it would take from the rest of Open edX: one course with one block, its people, and a page with the frame.

Run with a folder for its database, and Stepwell's address. It prints its registration as a line of JSON.
"""

import json
import sys
from socketserver import ThreadingMixIn
from types import SimpleNamespace
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

import django
from django.conf import settings

BLOCK = "block-v1:Test+Maths+2030+type@lti_consumer+block@quiz"
PEOPLE = {"Tess Teacher": "instructor", "Ada Able": "student", "Ben Brave": "student", "Cy Absent": "student"}
PUBLISHED = {}
"""The course's gradebook: each learner's share of the marks."""

urlpatterns = []


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


def configure(folder, address):
    settings.configure(
        SECRET_KEY="for tests",
        ALLOWED_HOSTS=["localhost"],
        ROOT_URLCONF=__name__,
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "config_models", "lti_consumer"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/edx.db"}},
        # Making the tables directly is much quicker than their history.
        MIGRATION_MODULES=dict.fromkeys(["auth", "contenttypes", "lti_consumer"]),
        MIDDLEWARE=["edx_django_utils.cache.middleware.RequestCacheMiddleware", f"{__name__}.anonymous"],
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
        LOGGING={"version": 1, "handlers": {"err": {"class": "logging.StreamHandler"}}, "root": {"handlers": ["err"]}},
        USAGE_ID_PATTERN=r"(?P<usage_id>[^/]+)",
        LMS_ROOT_URL=address,
        OPENEDX_TELEMETRY=[],
        PLATFORM_NAME="Open edX",
    )
    django.setup()


def anonymous(respond):
    def middleware(request):
        request.user = SimpleNamespace(id=None)
        return respond(request)

    return middleware


def stand_in_for_the_lms(users):
    """Fill in `compat`, which is how lti-consumer-xblock reaches the rest of Open edX."""
    from lti_consumer.plugin import compat

    block = SimpleNamespace(
        lti_1p3_passport_id="",
        display_name="Quiz",
        context_id="",
        scope_ids=SimpleNamespace(usage_id=BLOCK),
        weight=100,
        has_score=True,
        is_past_due=lambda: False,
        max_score=lambda: 100,
        set_user_module_score=lambda name, share, *_: PUBLISHED.update({name: share}),
    )
    members = {user.id: {"id": user.id, "name": name, "roles": [PEOPLE[name]]} for name, user in users.items()}
    compat.load_enough_xblock = compat.load_block_as_user = lambda _: block
    compat.user_has_studio_write_access = lambda *_: True
    compat.get_course_members = lambda _: members
    compat.merge_course_forum_roles = lambda *_: None
    compat.batch_get_or_create_externalids = lambda found: {
        user.id: SimpleNamespace(external_user_id=f"user-{user.id}") for user in found
    }
    compat.get_user_from_external_user_id = lambda given: members[int(given.removeprefix("user-"))]["name"]


def add_course(tool):
    """Return the course's users by name, and the block's configuration."""
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from lti_consumer.models import CourseAllowPIISharingInLTIFlag, LtiConfiguration
    from opaque_keys.edx.keys import UsageKey

    call_command("migrate", run_syncdb=True, verbosity=0)
    User.profile = User.groups
    users = {name: User.objects.create(username=name) for name in PEOPLE}
    stand_in_for_the_lms(users)
    config = LtiConfiguration.objects.create(
        version=LtiConfiguration.LTI_1P3,
        config_store=LtiConfiguration.CONFIG_ON_DB,
        location=UsageKey.from_string(BLOCK),
        lti_1p3_oidc_url=f"{tool}/lti/login",
        lti_1p3_launch_url=f"{tool}/lti/launch",
        lti_advantage_deep_linking_enabled=True,
        lti_advantage_deep_linking_launch_url=f"{tool}/lti/launch",
        lti_advantage_enable_nrps=True,
    )
    config.lti_1p3_passport.lti_1p3_tool_keyset_url = f"{tool}/lti/jwks"
    config.lti_1p3_passport.save()
    CourseAllowPIISharingInLTIFlag.objects.create(course_id=config.location.course_key, enabled=True)
    return users, config


def add_pages(users, config):
    """Add the pages of the course, and return the values of the registration."""
    from django.http import HttpResponse, JsonResponse
    from django.urls import include, path
    from django.utils.html import format_html
    from lti_consumer import api
    from lti_consumer.data import Lti1p3LaunchData

    def launch_data(name):
        return Lti1p3LaunchData(
            user_id=users[name].id,
            external_user_id=f"user-{users[name].id}",
            user_role=PEOPLE[name],
            name=name,
            config_id=config.config_id,
            resource_link_id=BLOCK,
            context_id=str(config.location.course_key),
            context_title="Maths 2030",
        )

    def unit(request, name):
        data = launch_data(name)
        is_choosing = "choose" in request.GET
        start = api.get_lti_1p3_launch_start_url(data, True) if is_choosing else api.get_lti_1p3_content_url(data)
        page = '<link rel="icon" href="data:,"><iframe title="Quiz" src="{}" width="1200" height="760"></iframe>'
        return HttpResponse(format_html(page, start))

    urlpatterns.append(path("unit/<name>", unit))
    urlpatterns.append(path("gradebook", lambda _: JsonResponse(PUBLISHED)))
    urlpatterns.append(path("api/", include("lti_consumer.plugin.urls")))
    shown = api.get_lti_1p3_launch_info(launch_data("Tess Teacher"))
    return {
        "issuer": settings.LMS_ROOT_URL,
        "client_id": shown["client_id"],
        "deployments": shown["deployment_id"],
        "authorization_url": shown["oidc_callback"],
        "token_url": shown["token_url"],
        "keys_url": shown["keyset_url"],
    }


def main(folder, tool):
    from django.core.handlers.wsgi import WSGIHandler

    server = Server(("127.0.0.1", 0), Quiet)
    # To a browser, this is another site than Stepwell's 127.0.0.1.
    configure(folder, f"http://localhost:{server.server_port}")
    registration = add_pages(*add_course(tool))
    server.set_app(WSGIHandler())
    print(json.dumps(registration), flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
