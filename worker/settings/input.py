"""How messages and files are read."""

from worker.settings.section import Section


class InputSettings(Section):
    """How messages and files are read."""
