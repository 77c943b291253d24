"""Svodka: turns a stream of news articles into a live feed of events and stories."""
