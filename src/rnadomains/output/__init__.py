"""Output folders: which results they hold, and how a run may change that."""
