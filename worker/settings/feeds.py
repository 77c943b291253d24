"""How RSS and Atom feeds are polled."""

from worker.settings.section import Section


class FeedSettings(Section):
    """How RSS and Atom feeds are polled."""
