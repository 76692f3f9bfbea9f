"""API keys, and the file that holds their hashes."""

import hashlib
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, ValidationError

from stepwell.course.atomic_write import atomic_write
from stepwell.errors import InputError
from stepwell.limits import check_id


class KeyRole(StrEnum):
    DELIVER = "deliver"
    SERVICE = "service"
    GATEWAY = "gateway"
    MANAGE = "manage"


class ApiKey(BaseModel):
    """A key's rights, and the hash of its secret. Each of `courses` is a name, or a prefix if it ends in `*`."""

    name: str
    role: KeyRole
    courses: list[str]
    sha256: str
    created: AwareDatetime
    expires: AwareDatetime | None = None

    @classmethod
    def generate(cls, name: str, role: KeyRole, courses: list[str]) -> tuple["ApiKey", str]:
        """Return a new key and its secret."""
        secret = f"stw_{secrets.token_urlsafe(32)}"
        now = datetime.now(UTC).replace(microsecond=0)
        return cls(name=name, role=role, courses=courses, sha256=hash_secret(secret), created=now), secret

    @property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(name[:-1] for name in self.courses if name.endswith("*"))

    @property
    def is_for_all_courses(self) -> bool:
        return "" in self.prefixes

    @property
    def learner(self) -> str:
        """The one learner whom the key is for, if it is so narrow."""
        return ""

    def covers(self, course: str) -> bool:
        return course in self.courses or course.startswith(self.prefixes)

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires <= datetime.now(UTC)


class VisitorKey(ApiKey):
    """The gateway's key, narrowed for one call to the rights of a course's teacher, or of one of its learners."""

    visitor: str

    @staticmethod
    def secret(gateway_secret: str, course: str, learner: str) -> str:
        """Return what to send as the key. With no learner, it is a teacher's."""
        return f"{gateway_secret}~{urlsafe_b64encode(chr(0).join((course, learner)).encode()).decode()}"

    @classmethod
    def parse(cls, narrowing: str) -> "VisitorKey":
        """Return the key that the part of a secret after its `~` stands for. Raise ValueError if it is malformed."""
        course, learner = urlsafe_b64decode(narrowing).decode().split(chr(0))
        name, role = ("a learner", KeyRole.DELIVER) if learner else ("a teacher", KeyRole.MANAGE)
        return cls(name=name, role=role, courses=[course], sha256="", created=datetime.now(UTC), visitor=learner)

    @property
    def prefixes(self) -> tuple[str, ...]:
        return ()

    @property
    def learner(self) -> str:
        return self.visitor


def hash_secret(secret: str) -> str:
    # A secret has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class KeyFile(BaseModel):
    format: Literal[1] = 1
    keys: list[ApiKey]

    @classmethod
    def read(cls, path: Path) -> "KeyFile":
        try:
            return cls.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        except OSError as error:
            raise InputError(f"The keys in {path} cannot be read: {error.strerror}.") from None
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"{part}: " for part in problem["loc"])
            raise InputError(
                f"{path} is not a file of keys that this release reads ({where}{problem['msg']}). "
                "Restore it, or make another with: stepwell keys create"
            ) from None

    def create(self, name: str, role: KeyRole, courses: list[str]) -> str:
        """Add a key, and return its secret."""
        check_id("name of the key", name)
        for course in courses:
            check_id("course", course)
        if any(key.name == name for key in self.keys):
            raise InputError(f"There is already a key named {name!r}. Rotate it, or choose another name.")
        key, secret = ApiKey.generate(name, role, courses)
        self.keys.append(key)
        return secret

    def rotate(self, name: str, overlap: timedelta) -> str:
        """Return a new secret for the key. Its earlier ones work for no longer than `overlap`."""
        earlier = self._named(name)
        key, secret = ApiKey.generate(name, earlier[-1].role, earlier[-1].courses)
        end = key.created + overlap
        for old in earlier:
            old.expires = min(old.expires or end, end)
        self.keys.append(key)
        return secret

    def revoke(self, name: str) -> None:
        revoked = self._named(name)
        self.keys = [key for key in self.keys if key not in revoked]

    def _named(self, name: str) -> list[ApiKey]:
        if not (found := [key for key in self.keys if key.name == name]):
            raise InputError(f"There is no key named {name!r}. List them with: stepwell keys list")
        return found


@contextmanager
def edit_key_file(path: Path) -> Iterator[KeyFile]:
    """Lock the file and yield its keys. Save them, less the expired ones, if the block succeeds."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_name(f"{path.name}.lock")):
            keys = KeyFile.read(path) if path.exists() else KeyFile(keys=[])
            yield keys
            keys.keys = [key for key in keys.keys if not key.has_expired]
            with atomic_write(path) as draft:
                draft.write_text(keys.model_dump_json(indent=2, exclude_none=True) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another --keys-file.") from None
