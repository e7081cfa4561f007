"""Reads PostgreSQL's connection strings, as a URL or as `key=value` pairs, with libpq's own parser."""

import re
from urllib.parse import quote, unquote

from sqlalchemy import URL

from fateline.storage.errors import StorageError

_QUERY = re.compile(r"\?(?=\w+=)")
# More lenient than libpq, which needs a "/" or a "%" in a password, and an "@" in a user's name, to be encoded.
_ADDRESS = re.compile(r"(?:(?P<user>[^:/]*)(?::(?P<password>[^@]*))?@)?(?P<place>.*)", re.DOTALL)
_PORTS = re.compile(r"[0-9]{0,5}(,[0-9]{0,5})*")
_PASSWORD = re.compile(r"password\s*=", re.IGNORECASE)


def from_url(text: str) -> URL:
    """`text` is what follows `postgresql://`. Raises `ValueError`, which may quote a password."""
    address, *query = _QUERY.split(text, maxsplit=1)
    parts = _ADDRESS.fullmatch(address)
    assert parts is not None
    if "@" in parts["place"]:
        raise StorageError('The database URL has a stray "@". In a password, write it as %40.')
    login = {name: unquote(parts[name]) for name in ("user", "password") if parts[name]}
    place = f"postgresql://@{parts['place']}"
    named = login | ({"dbname": ""} if place.endswith("/") else {}) | _parsed(place)
    return _url(named, login | _parsed("?".join([place, *query])))


def from_pairs(text: str) -> URL:
    """Raises `ValueError`."""
    parameters = _parsed(text)
    return _url(parameters, parameters)


def parameters_of(url: URL) -> dict[str, str]:
    """What to connect with."""
    password = {"password": url.password} if url.password else {}
    return {name: str(value) for name, value in url.query.items()} | password


def name_of(url: URL) -> str:
    """No password, and no options, since one of them may be a password."""
    hosts = (url.host or "").split(",")
    ports = str(url.query.get("port", "") if len(hosts) > 1 else url.port or "").split(",")
    places = [
        (f"[{host}]" if ":" in host else quote(host, safe="") if "/" in host else host) + (f":{port}" if port else "")
        for host, port in zip(hosts, ports * len(hosts), strict=False)
    ]
    start = URL.create("postgresql", url.username).render_as_string()
    path = URL.create("postgresql", database=url.database).render_as_string().removeprefix("postgresql://")
    return f"{start}{','.join(places)}{path}"


def _parsed(text: str) -> dict[str, str]:
    try:
        from psycopg import ProgrammingError, conninfo
    except ImportError as error:
        raise StorageError('PostgreSQL needs its driver: pip install "fateline[postgres]"') from error
    try:
        found = {name: str(value) for name, value in conninfo.conninfo_to_dict(text).items()}
    except ProgrammingError:
        raise ValueError from None
    # A password that has slipped into another field would be shown in messages.
    has_slipped = any(_PASSWORD.search(value) for name, value in found.items() if "password" not in name)
    if has_slipped or "\0" in text or not _PORTS.fullmatch(found.get("port", "")):
        raise ValueError
    return found


def _url(named: dict[str, str], parameters: dict[str, str]) -> URL:
    """The query holds all that connecting needs, but for the password. The other fields only name the database."""
    port = named.get("port", "")
    return URL.create(
        "postgresql+psycopg",
        named.get("user"),
        parameters.get("password"),
        named.get("host"),
        int(port) if port.isdigit() else None,
        named.get("dbname"),
        {name: value for name, value in parameters.items() if name != "password"},
    )
