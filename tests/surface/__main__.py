"""Records in public.txt what the manual shows. Run it for each release. It refuses a break that was not announced."""

import sys

from tests.surface import interfaces, names, promises
from tests.surface.manual import Manual, read_pages


def python_names(manual, recorded):
    """A module that the manual has dropped is still described, since it may have been promised."""
    modules = {name for category, name in recorded if category == "python" and name.count(".") == 1 and name.islower()}
    return dict(names.described(sorted({*manual.exports, *modules}), manual.ports))


def other_interfaces():
    parts = (interfaces.package, interfaces.commands, interfaces.tools, interfaces.service, interfaces.views)
    return {subject: facts for part in parts for subject, facts in part()}


def main():
    manual, recorded = Manual(read_pages()), promises.recorded()
    product = python_names(manual, recorded) | other_interfaces()
    if breaks := promises.unannounced(promises.breaks(recorded, product)):
        sys.exit("\n".join([*map(str, breaks), f"Nothing was recorded. {promises.ADVICE}"]))
    promises.write(manual.promises(product))


if __name__ == "__main__":
    main()
