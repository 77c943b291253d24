"""How text is analysed."""

from worker.settings.section import Names, Section


class TextSettings(Section):
    """How text is analysed."""

    languages: Names = ("ru", "en", "zh")
    """The languages to choose among for an article that names none."""
