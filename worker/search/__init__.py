"""Queries, and the clustering of their results."""
