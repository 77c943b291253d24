from tests.web.fixtures import newsroom

__all__ = ["newsroom"]
