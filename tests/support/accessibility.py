"""Checks a page with axe-core."""

from axe_playwright_python.sync_playwright import Axe

# axe-core would fetch the stylesheets again to look for a lock on the screen's orientation.
_OPTIONS = {"resultTypes": ["violations"], "preload": False, "rules": {"target-size": {"enabled": True}}}


def findings(page):
    """What axe-core finds, of any impact."""
    found = Axe().run(page, options=_OPTIONS).response["violations"]
    return [(one["impact"], one["id"], [node["html"][:200] for node in one["nodes"][:3]]) for one in found]
