"""Thesauri and word lists for the concept index."""
