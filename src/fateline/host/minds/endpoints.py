"""The models that the owner has named: where each is served, and what one run may spend on it."""

import ipaddress
import re
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from fateline.host.folder import HOST_KEYS, FolderError, HostFolder

BUILT_IN = ("scripted", "random", "search")
MINDS = "minds"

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


def endpoint_names(folder: HostFolder) -> list[str]:
    return sorted(folder.read(MINDS))


def endpoint_named(folder: HostFolder, name: str) -> tuple[Endpoint, str | None]:
    """With its key, if it has one."""
    try:
        endpoint = msgspec.convert(folder.read(MINDS)[name], Endpoint)
    except msgspec.ValidationError as error:
        raise FolderError(f"The settings of {name} are damaged ({error}). Add that mind again.") from None
    return endpoint, folder.read(HOST_KEYS).get(_key_name(name))


def save_endpoint(folder: HostFolder, name: str, settings: dict[str, object], key: str | None) -> Endpoint:
    """Add a mind or replace it whole, so that a key never goes to a URL it was not given for. Raises `ValueError`."""
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,63}", name) or name in BUILT_IN:
        raise ValueError(f"A mind's name is lower-case letters, digits and -, and none of: {', '.join(BUILT_IN)}.")
    if key is not None and not re.fullmatch(r"[!-~]+", key):
        raise ValueError("A key is ASCII with no spaces. Give the key alone, without Bearer.")
    try:
        endpoint = msgspec.convert(settings | {"url": _base_of(str(settings["url"]))}, Endpoint)
    except msgspec.ValidationError as error:
        problem, _, field = str(error).replace("`", "").partition(" - at $.")
        flag = re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", field)
        raise ValueError(f"--{flag}: {problem}.") from None
    remove_endpoint(folder, name)
    if key is not None:
        with folder.editing(HOST_KEYS) as keys:
            keys[_key_name(name)] = key
    with folder.editing(MINDS) as minds:
        minds[name] = msgspec.to_builtins(endpoint)
    return endpoint


def remove_endpoint(folder: HostFolder, name: str) -> bool:
    with folder.editing(MINDS) as minds:
        was_there = minds.pop(name, None) is not None
    with folder.editing(HOST_KEYS) as keys:
        keys.pop(_key_name(name), None)
    return was_there


def _key_name(name: str) -> str:
    return f"mind-{name}"


def _base_of(url: str) -> str:
    """No message repeats the URL, since the faulty part may be a secret."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not re.fullmatch(r"[!-~]+", url):
        raise ValueError("--url must be an http or https address, such as http://localhost:8080/v1")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError("--url may hold no password, query or fragment. Give a key with --key.")
    return url.rstrip("/").removesuffix("/chat/completions")
