"""What an article's address says about it."""

import re

_ADDRESS = re.compile(r"(?:(?:[a-zA-Z][a-zA-Z0-9+.-]*+:)?//(?:[^/?#@]*+@)?)?(?:www\.)?(\[[^]]*+\]|[^/?#:]*+)(.*)", re.I)
_TRACKING = re.compile(r"(?:utm_\w*|[fg]b?clid|ys?clid|msclkid|igshid|mc_[ce]id|_openstat|_ga)(?:=|$)", re.I)
_SCRIPT = re.compile(r"(?:javascript|vbscript|data):", re.I)


def host_of(url: str) -> str:
    """Without `www.`; empty if the address has no host."""
    host, _ = _split(url)
    return host if "." in host or "//" in url else ""


def identity_of(url: str) -> str:
    """The address without its scheme and tracking parameters. Other parameters may be the article's identity."""
    host, rest = _split(url)
    rest, mark, fragment = rest.partition("#")
    path, _, query = rest.partition("?")
    kept = "&".join(parameter for parameter in query.split("&") if not _TRACKING.match(parameter))
    return f"{host}{path.rstrip('/')}?{kept}{mark}{fragment}"


def runs_script(url: str) -> bool:
    """Whether a page that links to this address would run the sender's code."""
    return bool(_SCRIPT.match(url.replace(" ", "")))


def _split(url: str) -> tuple[str, str]:
    match = _ADDRESS.match(url)
    assert match, "every part of the pattern is optional"
    return match[1].lower(), match[2]
