"""Indexes, neighbours, and the same-event and same-story models."""
