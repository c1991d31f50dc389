"""Many inputs: finding them, splitting each, and resuming where a run stopped."""

from .inputs import read_list
from .job import FileResult
from .run import Batch, split_many

__all__ = ["Batch", "FileResult", "read_list", "split_many"]
