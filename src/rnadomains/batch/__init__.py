"""Many inputs: finding them, splitting each, and resuming where a run stopped."""

from .inputs import expand, read_list
from .job import FileResult
from .run import Batch, over_inputs, split_many

__all__ = ["Batch", "FileResult", "expand", "over_inputs", "read_list", "split_many"]
