"""Metrics, tuning and training."""
