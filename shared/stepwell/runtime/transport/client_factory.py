"""A client for the Stepwell that the settings name."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from stepwell.client import Client
from stepwell.errors import InputError
from stepwell.runtime.settings import Settings


def client_from_settings(settings: Settings, retry_for: float, *, batches: bool = False) -> Client:
    server, key = settings.server or "127.0.0.1:50051", key_from_settings(settings)
    return Client(server, key=key, tls=settings.tls_ca or settings.tls, retry_for=retry_for, batches=batches)


def key_from_settings(settings: Settings) -> Callable[[], str | None]:
    """Return a function that gives the API key to call with, if there is one."""
    if settings.key_file:
        return _key_file_reader(settings.key_file)
    return lambda: settings.key.get_secret_value() if settings.key else None


def _key_file_reader(file: Path) -> Callable[[], str]:
    """Return a function that gives the key in the file, reread each second so that rotation needs no restart."""
    try:
        key, read_at = file.read_text(encoding="utf-8-sig").strip(), time.monotonic()
    except (OSError, UnicodeError):
        raise InputError(f"STEPWELL_KEY_FILE: {file} cannot be read. It must be a text file with an API key.") from None

    def current() -> str:
        nonlocal key, read_at
        if time.monotonic() > read_at + 1:
            read_at = time.monotonic()
            with suppress(OSError, UnicodeError):
                key = file.read_text(encoding="utf-8-sig").strip() or key
        return key

    return current
