"""The default engine."""

from worker.settings.section import Section


class EventSettings(Section):
    """The default engine."""
