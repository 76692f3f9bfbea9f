"""`stepwell platforms`: register the learning platforms that may launch Stepwell, list them, and remove one."""

from typing import Annotated, Any

import typer

from stepwell.errors import InputError
from stepwell_cli.options.shared import LOCAL_SERVER, Confirmed, Json, Server, utf8_text
from stepwell_cli.output import print_json, print_result, print_text

platforms = typer.Typer(
    help="Register Moodle, Canvas or another platform, by LTI 1.3.\n\nExample: stepwell platforms url",
    no_args_is_help=True,
)

PlatformId = Annotated[
    str, typer.Argument(metavar="ID", help="From `stepwell platforms list`.", callback=utf8_text, show_default=False)
]
Deployments = Annotated[list[str] | None, typer.Option("--deployment", help="A deployment's id. May be repeated.")]
Sites = Annotated[
    list[str] | None,
    typer.Option("--site", help="Another address of the platform's, such as a school's in Canvas. May be repeated."),
]


def _required(meaning: str) -> Any:
    return typer.Option(help=meaning, callback=utf8_text, show_default=False)


@platforms.command()
def url(
    public_url: Annotated[
        str,
        typer.Option(
            envvar="STEPWELL_PUBLIC_URL", help="Where browsers and the platform reach Stepwell.", callback=utf8_text
        ),
    ] = "http://localhost:8080",
    server: Server = LOCAL_SERVER,
    json: Json = False,
) -> None:
    """Make a URL to paste into a platform. It registers one platform, within a day.

    Example: stepwell platforms url --public-url https://stepwell.example.edu
    """
    from stepwell.client.convert.json_values import message_to_dict
    from stepwell.v1.platforms_pb2 import CreateRegistrationUrlRequest
    from stepwell_cli.server_calls import with_client

    request = CreateRegistrationUrlRequest(public_url=public_url)
    made = with_client(server, lambda client: client.create_registration_url(request))
    print_result(json, message_to_dict(made), made.url)


@platforms.command()
def add(
    issuer: Annotated[str, _required("Moodle calls it the platform ID.")],
    client_id: Annotated[str, _required("The id that the platform gave Stepwell.")],
    authorization_url: Annotated[str, _required("Also called the authentication request URL.")],
    token_url: Annotated[str, _required("Where the platform gives out access tokens.")],
    keys_url: Annotated[str, _required("Where the platform publishes its public keys.")],
    deployments: Deployments = None,
    sites: Sites = None,
    name: Annotated[str, typer.Option(help="To show. By default, the issuer.", callback=utf8_text)] = "",
    server: Server = LOCAL_SERVER,
    json: Json = False,
) -> None:
    """Register a platform by hand, with the values that it shows for Stepwell.

    Example: stepwell platforms add --issuer https://m.example.edu --client-id 7Xk2 --deployment 1 --authorization-url
    https://m.example.edu/mod/lti/auth.php --token-url https://m.example.edu/mod/lti/token.php --keys-url
    https://m.example.edu/mod/lti/certs.php
    """
    from stepwell.client.convert.json_values import message_to_dict
    from stepwell.v1.platforms_pb2 import CreatePlatformRequest, Platform
    from stepwell_cli.server_calls import with_client

    platform = Platform(
        name=name,
        issuer=issuer,
        client_id=client_id,
        authorization_url=authorization_url,
        token_url=token_url,
        keys_url=keys_url,
        deployments=map(utf8_text, deployments or ()),
        sites=map(utf8_text, sites or ()),
    )
    made = with_client(server, lambda client: client.create_platform(CreatePlatformRequest(platform=platform)))
    print_result(json, message_to_dict(made), f"Registered {made.platform.name} as {made.platform.id}.")


@platforms.command("list")
def list_(server: Server = LOCAL_SERVER, json: Json = False) -> None:
    """List the platforms, and what they have had launches refused for.

    Example: stepwell platforms list
    """
    from stepwell.client.convert.json_values import message_to_dict
    from stepwell.v1.platforms_pb2 import ListPlatformsRequest
    from stepwell_cli.server_calls import with_client

    found = with_client(server, lambda client: client.list_platforms(ListPlatformsRequest()))
    if json:
        return print_json(message_to_dict(found))
    if not found.platforms:
        print_text("No platform is registered. Start with: stepwell platforms url")
    for one in found.platforms:
        print_text(f"{one.id}  {one.name}", style="bold")
        print_text(f"  Issuer {one.issuer}, client id {one.client_id}")
        for label, values in (
            ("Deployments", one.deployments),
            ("Other addresses", one.sites),
            ("Refused deployments", one.refused_deployments),
            ("Refused addresses", one.refused_sites),
        ):
            if values:
                print_text(f"  {label}: {', '.join(values)}")


@platforms.command()
def allow(
    platform_id: PlatformId,
    deployments: Deployments = None,
    sites: Sites = None,
    server: Server = LOCAL_SERVER,
    json: Json = False,
) -> None:
    """Add deployments or addresses to a platform.

    Example: stepwell platforms allow platform-5f1c09ab3e77 --deployment 2
    """
    from stepwell.client.convert.json_values import message_to_dict
    from stepwell.v1.platforms_pb2 import ListPlatformsRequest, UpdatePlatformRequest
    from stepwell_cli.server_calls import with_client

    if not (deployments or sites):
        raise InputError("Name what to allow, with --deployment or --site.")
    found = with_client(server, lambda client: client.list_platforms(ListPlatformsRequest())).platforms
    if (one := next((one for one in found if one.id == platform_id), None)) is None:
        raise InputError(f"No platform {platform_id!r} is registered. See: stepwell platforms list")
    one.deployments.extend(map(utf8_text, deployments or ()))
    one.sites.extend(map(utf8_text, sites or ()))
    request = UpdatePlatformRequest(platform_id=platform_id, platform=one)
    changed = with_client(server, lambda client: client.update_platform(request))
    print_result(json, message_to_dict(changed), f"Changed {one.name}.")


@platforms.command()
def remove(platform_id: PlatformId, yes: Confirmed = False, server: Server = LOCAL_SERVER, json: Json = False) -> None:
    """Remove a platform, and untie its courses. Their classes and marks stay.

    Example: stepwell platforms remove platform-5f1c09ab3e77 --yes
    """
    from stepwell.v1.platforms_pb2 import DeletePlatformRequest
    from stepwell_cli.server_calls import with_client

    if not yes:
        raise InputError("Its launches will be refused, and scores that still wait will not be sent. Add --yes.")
    with_client(server, lambda client: client.delete_platform(DeletePlatformRequest(platform_id=platform_id)))
    print_result(json, {"removed": platform_id}, f"Removed {platform_id}.")


@platforms.command("rotate-key")
def rotate_key(server: Server = LOCAL_SERVER, json: Json = False) -> None:
    """Replace the key with which Stepwell signs for platforms.

    Example: stepwell platforms rotate-key
    """
    from stepwell.client.convert.json_values import message_to_dict
    from stepwell.v1.platforms_pb2 import RotateToolKeyRequest
    from stepwell_cli.server_calls import with_client

    made = with_client(server, lambda client: client.rotate_tool_key(RotateToolKeyRequest()))
    said = "Replaced the key. A platform that was given the key itself, in place of the key set's URL, needs this one:"
    print_result(json, message_to_dict(made), f"{said}\n{made.public_key.strip()}")
