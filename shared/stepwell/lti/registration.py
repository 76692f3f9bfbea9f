"""A platform's registration, and how Dynamic Registration learns it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from stepwell.errors import InputError
from stepwell.limits import check_id
from stepwell.lti.addresses import is_local, origin_of
from stepwell.lti.documents import OBJECT, Document, Id, Label, read_document
from stepwell.lti.tool import TOOL_CONFIGURATION

_SITES = 50
_DEPLOYMENTS = 5_000


@dataclass(frozen=True)
class Registration:
    """What Stepwell trusts of a platform. `sites` are its origins beyond those of its issuer and endpoints."""

    issuer: str
    client_id: str
    authorization_url: str
    token_url: str
    keys_url: str
    deployments: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    audience: str = ""

    def check(self) -> None:
        """Raise InputError unless every part can be used."""
        check_id("issuer", self.issuer)
        check_id("client id", self.client_id)
        if len(self.sites) > _SITES or len(self.deployments) > _DEPLOYMENTS:
            raise InputError(f"A platform may have {_SITES} other addresses and {_DEPLOYMENTS:,} deployments.")
        for deployment in self.deployments:
            check_id("deployment id", deployment)
        if not self.issuer.startswith(("https://", "http://")):
            raise InputError(
                f"The issuer must be a web address, such as https://lms.example.edu. It is {self.issuer!r}."
            )
        self.origins()

    def origins(self) -> list[str]:
        """Return the origins that Stepwell may call, and whose pages may frame its own."""
        named = [
            (self.authorization_url, "authorization URL"),
            (self.token_url, "token URL"),
            (self.keys_url, "key set URL"),
            *((site, "platform's other address") for site in self.sites),
        ]
        found = [origin_of(address, what) for address, what in named]
        # The issuer is first of all a name, which need not be an address that may be called.
        with suppress(InputError):
            found.insert(0, origin_of(self.issuer))
        return list(dict.fromkeys(found))

    def tidied(self) -> "Registration":
        """Return this registration with each deployment once, and as sites only the origins that add something."""
        own = replace(self, sites=()).origins()
        sites = tuple(origin for origin in self.origins() if origin not in own)
        return replace(self, deployments=tuple(dict.fromkeys(self.deployments)), sites=sites)

    def including(self, earlier: "Registration") -> "Registration":
        """Return this registration with the deployments and sites of an earlier one too."""
        return replace(self, deployments=earlier.deployments + self.deployments, sites=earlier.sites + self.sites)

    def require_own(self, address: str) -> None:
        """Raise InputError unless the address is at one of the platform's origins."""
        if (origin := origin_of(address, "address that the platform named")) not in self.origins():
            raise InputError(f"The platform named {origin}, which is not among its registered addresses.")


class _Product(Document):
    product_family_code: Label = ""
    account: Label = Field(default="", validation_alias="https://canvas.instructure.com/lti/account_name")


class PlatformConfiguration(Document):
    """A platform's OpenID configuration."""

    issuer: Id
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: Label = ""
    scopes_supported: list[str] | None = None
    product: Annotated[_Product, OBJECT] = Field(
        _Product(), validation_alias="https://purl.imsglobal.org/spec/lti-platform-configuration"
    )

    @property
    def name(self) -> str:
        """A name to show, such as "Moodle at lms.example.edu"."""
        place = self.product.account or urlsplit(self.issuer).netloc
        return f"{self.product.product_family_code.capitalize() or 'Platform'} at {place}"[:200]

    def registration(self, client_id: str, deployments: tuple[str, ...], sites: tuple[str, ...]) -> Registration:
        endpoints = self.authorization_endpoint, self.token_endpoint, self.jwks_uri
        return Registration(self.issuer, client_id, *endpoints, deployments, sites, self.authorization_server)


def read_configuration(address: str, text: bytes, sites: tuple[str, ...] = ()) -> PlatformConfiguration:
    """Parse the configuration that was fetched from `address`. Raise InputError unless it is its issuer's own."""
    found = read_document(PlatformConfiguration, text, "The platform's configuration")
    if origin_of(address) != origin_of(found.issuer, "issuer"):
        raise InputError(f"The configuration at {origin_of(address)} is for another platform: {found.issuer}.")
    planned = found.registration("not yet given", (), sites)
    planned.check()
    if any(map(is_local, planned.origins())) and not is_local(origin_of(address)):
        raise InputError("A platform that is not on this machine cannot have an address on it.")
    planned.require_own(found.registration_endpoint)
    return found


class _Deployed(Document):
    deployment_id: Id | None = None


class _Accepted(_Deployed):
    client_id: Id
    tool: Annotated[_Deployed, OBJECT] = Field(_Deployed(), validation_alias=TOOL_CONFIGURATION)


def read_registration(configuration: PlatformConfiguration, text: bytes, sites: tuple[str, ...]) -> Registration:
    """Return the registration that a platform's reply completes. It has a deployment only if the reply names one."""
    accepted = read_document(_Accepted, text, "The platform's reply to the registration")
    deployment = accepted.tool.deployment_id or accepted.deployment_id
    return configuration.registration(accepted.client_id, (deployment,) if deployment else (), sites)
