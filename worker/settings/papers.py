"""The indexes and methods of the two papers."""

from worker.settings.section import Section


class PaperSettings(Section):
    """The indexes and methods of the two papers."""
