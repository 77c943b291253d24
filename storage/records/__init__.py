"""The stored record types: plain data that any package may import."""
