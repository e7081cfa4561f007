"""Where a model is served, and what one run may spend on it."""

import ipaddress
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=1, le=10**12)]


class Endpoint(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """`url` is the part before `/chat/completions`. The budgets are for one run."""

    url: str
    model: Annotated[str, Meta(min_length=1, max_length=256)]
    max_calls: Count = 500
    max_tokens: Count = 1_000_000
    reply_tokens: Count = 1_024
    prompt_characters: Annotated[int, Meta(ge=3_000, le=10**7)] = 16_000
    timeout: Annotated[float, Meta(gt=0, le=3_600)] = 120
    retries: Annotated[int, Meta(ge=0, le=20)] = 4
    calls_per_minute: Count | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    tools: bool = True

    @property
    def is_local(self) -> bool:
        name = urlsplit(self.url).hostname or ""
        try:
            return name == "localhost" or ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False
