"""The same-story model: what is kept of an event, how events add up to a story, and how two stories compare."""
