"""The minds of a host: the built-in ones, and the models that its owner has named in the host's folder."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

import msgspec

from fateline.agents.minds import BUILT_IN, built_in_mind
from fateline.agents.minds.llm.endpoint import Endpoint
from fateline.agents.observation import Mind
from fateline.core.findings import did_you_mean
from fateline.host.folder import HOST_KEYS, FolderError, HostFolder

MINDS = "minds"


def mind_names(folder: HostFolder) -> list[str]:
    return [*BUILT_IN, *endpoint_names(folder)]


def create_mind(name: str, *, seed: str, script: Sequence[str] | None = None, folder: HostFolder) -> Mind:
    """A mind for one run. It does nothing until it is asked to decide. Raises `ValueError`, worded for the owner.

    `seed` is the mind's own, and must not reveal the game's.
    """
    if name in BUILT_IN:
        return built_in_mind(name, seed, script)
    if name not in (names := mind_names(folder)):
        hint = did_you_mean(name, names) or " Name a model with: fateline games minds add"
        raise ValueError(f"There is no mind named {name}. The minds are {', '.join(names)}.{hint}")
    from fateline.agents.minds.llm.mind import LlmMind

    return LlmMind(*endpoint_named(folder, name))


def endpoint_names(folder: HostFolder) -> list[str]:
    return sorted(folder.read(MINDS))


def endpoint_named(folder: HostFolder, name: str) -> tuple[Endpoint, str | None]:
    """The endpoint, and its key if it has one."""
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
        endpoint = msgspec.convert(settings | {"url": _base_url(str(settings["url"]))}, Endpoint)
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


def _base_url(url: str) -> str:
    """The URL without `/chat/completions`. No error repeats it, since the faulty part may be a secret."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not re.fullmatch(r"[!-~]+", url):
        raise ValueError("--url must be an http or https address, such as http://localhost:8080/v1")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError("--url may hold no password, query or fragment. Give a key with --key.")
    return url.rstrip("/").removesuffix("/chat/completions")
