"""Cards and the front page."""

from worker.settings.section import Section


class CardSettings(Section):
    """Cards and the front page."""
