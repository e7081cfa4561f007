"""What the parsers of the bundled extensions' settings share."""

from collections.abc import Mapping

from fateline.core.findings import did_you_mean


def require_known(pairs: Mapping[str, str], *known: str) -> None:
    for key in pairs:
        if key not in known:
            hint = did_you_mean(key, known) or f" It takes {' and '.join(known) or 'none'}."
            raise ValueError(f"there is no setting named {key}.{hint}")
