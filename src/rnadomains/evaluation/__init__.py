"""Scores, labelled sets, comparison and tuning."""
