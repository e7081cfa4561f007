"""Records the public surface in public.txt. It refuses to record a break."""

import argparse
import sys

from tests.surface import interfaces, names, snapshot


def surface():
    parts = (
        interfaces.package,
        names.names,
        interfaces.commands,
        interfaces.tools,
        interfaces.service,
        interfaces.views,
    )
    described = [each for part in parts for each in part()]
    assert len(dict(described)) == len(described), "Two subjects have one name."
    return dict(described)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.surface", description=__doc__)
    parser.add_argument(
        "--force", action="store_true", help="for what was never released, or a change that is harmless"
    )
    is_forced = parser.parse_args().force
    present = surface()
    breaks, additions = snapshot.compared(snapshot.recorded(), present)
    print(snapshot.report(breaks, additions) or "Nothing has changed.")
    if breaks and not is_forced:
        sys.exit("Nothing was recorded. Put back what is broken or, if nobody can be relying on it, add --force.")
    snapshot.FILE.write_text(snapshot.written(present), encoding="utf-8")


if __name__ == "__main__":
    main()
