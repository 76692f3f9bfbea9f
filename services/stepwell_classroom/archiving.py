"""What a course's archive holds of the classroom."""

from stepwell.runtime.archive.layout import ArchiveLayout

ARCHIVING = ArchiveLayout()
