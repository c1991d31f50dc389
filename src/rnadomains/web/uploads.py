"""Uploaded files, kept for a while under ids that cannot be guessed."""

import re
import secrets
import shutil
import tempfile
import time
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

from .limits import Limits, Refusal


@dataclass(frozen=True)
class Upload:
    id: str
    folder: Path

    def original(self, number: int, name: str) -> Path:
        """Of a sender's name for a file, only plain letters reach the disk."""
        return self.folder / f"{number}_{re.sub(r'[^A-Za-z0-9_.-]', '_', name[-100:])}"

    def parsed(self, name: int | str) -> Path:
        return self.folder / f"parsed_{name}"


class Uploads:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._root = tempfile.TemporaryDirectory(prefix="rnadomains-", ignore_cleanup_errors=True)
        self._kept: OrderedDict[str, tuple[Upload, int, float]] = OrderedDict()  # bytes, last use

    def new(self) -> Upload:
        key = secrets.token_hex(16)
        upload = Upload(key, Path(self._root.name, key))
        upload.folder.mkdir()
        return upload

    def keep(self, upload: Upload) -> None:
        size = sum(file.stat().st_size for file in upload.folder.iterdir())
        self._kept[upload.id] = upload, size, time.monotonic()
        self.expire()

    def get(self, key: str) -> Upload:
        self.expire()
        if key not in self._kept:
            raise Refusal(404, "this upload has expired; load the structure again")
        upload, size, _ = self._kept.pop(key)
        self._kept[key] = upload, size, time.monotonic()
        return upload

    def discard(self, upload: Upload) -> None:
        self._kept.pop(upload.id, None)
        shutil.rmtree(upload.folder, ignore_errors=True)

    def expire(self) -> None:
        limits, total = self.limits, sum(size for _, size, _ in self._kept.values())
        for upload, size, used in list(self._kept.values()):
            crowded = total > limits.stored_bytes or len(self._kept) > limits.stored_uploads
            if not crowded and time.monotonic() - used < limits.upload_seconds:
                return
            self.discard(upload)
            total -= size

    def close(self) -> None:
        self._root.cleanup()
