"""`stepwell keys`: API keys."""

from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stepwell.course.atomic_write import atomic_write
from stepwell.errors import InputError
from stepwell_cli.options.shared import DataFolder, Json, utf8_text
from stepwell_cli.output import print_json, print_result, print_text

if TYPE_CHECKING:
    from collections.abc import Callable

    from stepwell.runtime.transport.api_keys import KeyFile

keys = typer.Typer(
    help="Create, rotate and revoke API keys. Changes apply within a second.\n\nExample: stepwell keys list",
    no_args_is_help=True,
)

KeyName = Annotated[
    str,
    typer.Argument(
        metavar="NAME", help="The key's name, such as its holder's.", callback=utf8_text, show_default=False
    ),
]
KeysFile = Annotated[
    Path | None,
    typer.Option("--keys-file", metavar="FILE", help="The keys' hashes. [default: keys.json in the data folder]"),
]
KeyOut = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Write the key here, and do not show it.")]


@keys.command()
def create(
    name: KeyName,
    role: Annotated[
        str,
        typer.Option(
            "--role",
            help="deliver (tests, practice and tutoring), manage (also content, models and learners' data), "
            "or service and gateway (for Stepwell's own parts).",
            show_default=False,
        ),
    ],
    courses: Annotated[
        list[str] | None,
        typer.Option("--course", metavar="NAME", help="A course that it may use, or a prefix and *. Repeatable."),
    ] = None,
    all_courses: Annotated[
        bool, typer.Option("--all-courses", help="Allow every course, including later ones.")
    ] = False,
    keys_file: KeysFile = None,
    data: DataFolder = None,
    out: KeyOut = None,
    json: Json = False,
) -> None:
    """Create an API key, which is shown only once. After the first key is created, every call needs one.

    Example: stepwell keys create my-platform --role deliver --course algebra
    """
    from stepwell.runtime.transport.api_keys import KeyRole

    if role not in list(KeyRole):
        raise InputError(f"There is no role {role!r}. The roles are {', '.join(KeyRole)}.")
    if bool(courses) == all_courses:
        raise InputError("Say which courses the key is for, with either --course or --all-courses.")
    scope = [utf8_text(course) for course in courses or ["*"]]
    _issue_key(name, _keys_path(keys_file, data), lambda file: file.create(name, KeyRole(role), scope), out, json)


@keys.command()
def rotate(
    name: KeyName,
    overlap_hours: Annotated[
        float, typer.Option("--overlap-hours", min=0, max=24 * 365, help="Hours for which the old key still works.")
    ] = 24,
    keys_file: KeysFile = None,
    data: DataFolder = None,
    out: KeyOut = None,
    json: Json = False,
) -> None:
    """Replace a key with a new one that has the same role and courses.

    Example: stepwell keys rotate my-platform --overlap-hours 1
    """
    if not overlap_hours >= 0:
        raise InputError("--overlap-hours must be a number.")
    overlap = timedelta(hours=overlap_hours)
    _issue_key(name, _keys_path(keys_file, data), lambda file: file.rotate(name, overlap), out, json)


@keys.command()
def revoke(name: KeyName, keys_file: KeysFile = None, data: DataFolder = None, json: Json = False) -> None:
    """Revoke a key, and any earlier keys of the same name.

    Example: stepwell keys revoke my-platform
    """
    from stepwell.runtime.transport.api_keys import edit_key_file

    with edit_key_file(_keys_path(keys_file, data)) as file:
        file.revoke(name)
    print_result(json, {"revoked": name}, f"Revoked {name}.")


@keys.command("list")
def list_(keys_file: KeysFile = None, data: DataFolder = None, json: Json = False) -> None:
    """List the keys that are valid now.

    Example: stepwell keys list --keys-file keys.json
    """
    from stepwell.runtime.transport.api_keys import KeyFile

    path = _keys_path(keys_file, data)
    working = [key for key in KeyFile.read(path).keys if not key.has_expired] if path.exists() else []
    if json:
        return print_json({"keys": [key.model_dump(mode="json", exclude={"sha256"}) for key in working]})
    for key in working:
        until = f", replaced and ends {key.expires:%Y-%m-%d %H:%M %Z}" if key.expires else ""
        print_text(f"{key.name}: {key.role} in {', '.join(key.courses)}; made {key.created:%Y-%m-%d}{until}")
    if not working:
        print_text(f"There are no keys in {path}.")


def _keys_path(keys_file: Path | None, data: Path | None) -> Path:
    from stepwell.runtime.settings import load_settings

    return load_settings(keys_file=keys_file, data=data).keys_path


def _issue_key(name: str, path: Path, make: "Callable[[KeyFile], str]", out: Path | None, as_json: bool) -> None:
    from stepwell.runtime.transport.api_keys import edit_key_file

    if out and (out.is_dir() or out.resolve() == path.resolve()):
        raise InputError(f"--out {out} is a folder, or the file of hashes. Give the key a file of its own.")
    with ExitStack() as stack:
        # The hash is saved first, so that whoever follows the key's file never presents one that is unknown.
        draft = stack.enter_context(atomic_write(out)) if out else None
        with edit_key_file(path) as file:
            secret = make(file)
            if draft:
                draft.touch(0o600)
                draft.write_text(f"{secret}\n", encoding="utf-8")
    if as_json:
        print_json({"name": name, "keys_file": str(path), **({"file": str(out)} if out else {"key": secret})})
    elif out:
        print_text(f"Wrote the key to {out}, and its hash to {path}.")
    else:
        print_text(secret)
        print_text(
            f"Keep this key: only its hash is saved, in {path}. Commands read it from STEPWELL_KEY.", stderr=True
        )
