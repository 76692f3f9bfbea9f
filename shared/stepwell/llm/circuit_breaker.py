"""A circuit breaker, so that nobody waits for a server that is known to be down."""

from dataclasses import dataclass

_LONGEST_PAUSE_ON_REQUEST = 300


@dataclass
class CircuitBreaker:
    """Opens after `limit` faults in a row. Then it lets one call through each `pause` seconds, until one works."""

    limit: int
    pause: float
    _faults: int = 0
    _next_try: float = 0

    @property
    def is_open(self) -> bool:
        return self._faults >= self.limit

    def blocks(self, now: float) -> bool:
        return self.is_open and now < self._next_try

    def admit(self, now: float) -> None:
        if self.is_open:
            self._next_try = now + self.pause

    def record_success(self) -> None:
        self._faults = 0

    def record_failure(self, now: float, retry_after: float = 0) -> None:
        """Count a fault. A server that asks for a longer pause gets it, up to five minutes."""
        self._faults += 1
        self._next_try = now + max(self.pause, min(retry_after, _LONGEST_PAUSE_ON_REQUEST))
