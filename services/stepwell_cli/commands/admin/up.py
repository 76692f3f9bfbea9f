"""`stepwell up` and `stepwell serve`: every service in one process, or one alone."""

from typing import TYPE_CHECKING, Annotated

import typer

from stepwell.errors import InputError
from stepwell_cli.options.shared import DataFolder, Json
from stepwell_cli.output import print_json, print_text

if TYPE_CHECKING:
    from stepwell.runtime.host import ServerAddresses

Host = Annotated[
    str | None,
    typer.Option("--host", help="Where to listen. Any address but loopback needs API keys. [default: 127.0.0.1]"),
]
Port = Annotated[
    int | None, typer.Option("--port", min=0, max=65535, help="The gRPC port; 0 takes a free one. [default: 50051]")
]
HttpPort = Annotated[
    int | None,
    typer.Option("--http-port", min=0, max=65535, help="The port of the gateway, probes and metrics. [default: 8080]"),
]


def up(
    data: DataFolder = None, host: Host = None, port: Port = None, http_port: HttpPort = None, json: Json = False
) -> None:
    """Run all the services, the gateway and the web console on this machine, until Ctrl-C.

    Example: stepwell up --data ./stepwell-data
    """
    from stepwell.runtime.host import host_services
    from stepwell.runtime.settings import load_settings
    from stepwell_cli.commands.admin.serving import serve_until_stopped
    from stepwell_cli.wiring import all_services, gateway_site

    settings = load_settings(data=data, host=host, port=port, http_port=http_port)

    def announce(addresses: "ServerAddresses") -> None:
        if json:
            return print_json({"server": addresses.grpc, "http": addresses.http, "data": str(settings.data)})
        where = "PostgreSQL and Kafka" if settings.kafka else settings.data
        print_text(f"Stepwell is up, with its data in {where}. Ctrl-C stops it.", style="bold")
        print_text(f"Console  {addresses.http}")
        print_text(f"HTTP     {addresses.http}/v1")
        print_text(f"gRPC     {addresses.grpc}")
        print_text(f"Metrics  {addresses.http}/metrics")

    serve_until_stopped("stepwell", host_services(all_services(), settings, site=gateway_site()), settings, announce)


def serve(
    service: Annotated[
        str,
        typer.Argument(
            metavar="SERVICE",
            help="psychometrics-inference, cat-selector, path-recommender, tutor, learner-simulator, evaluator, "
            "classroom or gateway.",
        ),
    ],
    host: Host = None,
    port: Port = None,
    http_port: HttpPort = None,
    json: Json = False,
) -> None:
    """Run one service of a cluster, until SIGTERM.

    STEPWELL_DATABASE_URL names PostgreSQL, STEPWELL_KAFKA names Kafka, and STEPWELL_SERVER the other services, as in
    {service}:50051. The gateway needs only STEPWELL_SERVER.

    Example: stepwell serve cat-selector --host 0.0.0.0
    """
    from stepwell.runtime.host import host_gateway, host_services
    from stepwell.runtime.settings import load_settings
    from stepwell_cli.commands.admin.serving import logger, serve_until_stopped
    from stepwell_cli.wiring import gateway_site, service_named

    settings = load_settings(host=host, port=port, http_port=http_port)
    is_gateway = service == "gateway"
    hosted = (
        host_gateway(gateway_site(), settings)
        if is_gateway
        else host_services([service_named(service)], settings, alone=True)
    )
    if (settings.kafka or is_gateway) and not settings.server and service != "psychometrics-inference":
        raise InputError(f"{service} must reach the other services. Set STEPWELL_SERVER, such as {{service}}:50051.")

    def announce(addresses: "ServerAddresses") -> None:
        logger.info("Serving %s", f"gRPC on {addresses.grpc}, and " * bool(addresses.grpc) + addresses.http)
        if json:
            print_json({"service": service, "server": addresses.grpc, "http": addresses.http})

    serve_until_stopped(service, hosted, settings, announce)
