"""How Stepwell describes itself to platforms."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from stepwell.lti.advantage import Scope

TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"

_NAME = "Stepwell"
_DESCRIPTION = "Adaptive tests, practice and tutoring, with marks in the gradebook."
_PLACEMENTS = ("assignment_selection", "link_selection")


@dataclass(frozen=True)
class Tool:
    """Stepwell's addresses. `base` is where browsers and platforms reach the gateway."""

    base: str

    @property
    def login_url(self) -> str:
        return f"{self.base}/lti/login"

    @property
    def launch_url(self) -> str:
        return f"{self.base}/lti/launch"

    @property
    def keys_url(self) -> str:
        return f"{self.base}/lti/jwks"

    def registration_url(self, invitation: str) -> str:
        return f"{self.base}/lti/register/{invitation}"

    def registration_request(self, supported_scopes: Collection[str] | None) -> dict[str, Any]:
        """Return the body of a Dynamic Registration, which asks for those of its scopes that the platform has."""
        shown = {"target_link_uri": self.launch_url, "label": _NAME}
        return {
            "application_type": "web",
            "response_types": ["id_token"],
            "grant_types": ["implicit", "client_credentials"],
            "token_endpoint_auth_method": "private_key_jwt",
            "client_name": _NAME,
            "initiate_login_uri": self.login_url,
            "redirect_uris": [self.launch_url],
            "jwks_uri": self.keys_url,
            "logo_uri": f"{self.base}/static/icon.svg",
            "scope": " ".join(scope for scope in Scope if supported_scopes is None or scope in supported_scopes),
            TOOL_CONFIGURATION: {
                "domain": urlsplit(self.base).netloc,
                "target_link_uri": self.launch_url,
                "description": _DESCRIPTION,
                "claims": ["iss", "sub", "name", "given_name", "family_name"],
                "messages": [
                    {"type": "LtiDeepLinkingRequest", "placements": ["ContentArea", *_PLACEMENTS], **shown},
                    {"type": "LtiResourceLinkRequest", "placements": ["course_navigation"], **shown},
                ],
                "https://canvas.instructure.com/lti/privacy_level": "name_only",
            },
        }

    def canvas_configuration(self) -> dict[str, Any]:
        """Return the JSON from which Canvas makes a developer key."""
        picker = {"message_type": "LtiDeepLinkingRequest", "selection_width": 900, "selection_height": 700}
        placements = [
            *({"placement": placement, **picker} for placement in _PLACEMENTS),
            {"placement": "course_navigation", "message_type": "LtiResourceLinkRequest"},
        ]
        return {
            "title": _NAME,
            "description": _DESCRIPTION,
            "oidc_initiation_url": self.login_url,
            "target_link_uri": self.launch_url,
            "public_jwk_url": self.keys_url,
            "scopes": [scope.value for scope in Scope],
            "extensions": [
                {
                    "platform": "canvas.instructure.com",
                    "domain": urlsplit(self.base).netloc,
                    "privacy_level": "name_only",
                    "settings": {"text": _NAME, "placements": placements},
                }
            ],
        }
