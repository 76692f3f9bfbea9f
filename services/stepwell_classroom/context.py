"""What the parts of the service share."""

from dataclasses import dataclass

from sqlalchemy import MetaData

from stepwell.client import Client
from stepwell.runtime.courses.cache import CourseCache
from stepwell.runtime.db.store import Store

metadata = MetaData()


@dataclass(frozen=True)
class Context:
    store: Store
    client: Client
    courses: CourseCache
