"""What the server accepts, and how it says no."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 200_000_000
    request_bytes: int = 16_000_000  # of anything but an upload
    stored_bytes: int = 4_000_000_000  # of all uploads; the least recently used go first
    stored_uploads: int = 1000
    upload_seconds: float = 3600  # since its last use
    job_seconds: float = 120
    queue_length: int = 64


class Refusal(Exception):
    def __init__(self, status: int, message: str, parameter: str | None = None) -> None:
        super().__init__(status, message, parameter)
        self.status, self.message, self.parameter = status, message, parameter

    def body(self) -> dict[str, str | None]:
        return {"message": self.message, "parameter": self.parameter}
