"""The site and the API."""

from worker.settings.section import Section


class WebSettings(Section):
    """The site and the API."""
