"""What every section of the settings shares."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_settings import NoDecode

SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


class Section(BaseModel):
    """A group of settings. The docstring under each field is its entry in the manual."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True)


def parse_duration(value: object) -> float:
    """Seconds from `90`, `90s`, `10m`, `24h` or `30d`."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)?", str(value).strip().lower())
    if not match or not float(match[1]):
        raise ValueError("should be a duration above zero, such as 5s, 10m, 24h or 30d")
    return float(match[1]) * SECONDS_IN[match[2] or "s"]


def _split_commas(value: object) -> object:
    return (
        [item.strip(" \"'") for item in value.strip("[] ").split(",") if item.strip()]
        if isinstance(value, str)
        else value
    )


Duration = Annotated[float, BeforeValidator(parse_duration), Field(gt=0)]
Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)]
"""A list, which a flag or a variable gives with commas."""
