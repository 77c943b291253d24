"""Logs, metrics and probes."""

from worker.settings.section import Section


class MonitoringSettings(Section):
    """Logs, metrics and probes."""
