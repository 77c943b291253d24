"""Articles into events and events into stories, and the ids that both keep."""
