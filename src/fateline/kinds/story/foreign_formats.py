"""The files of other story tools, which an author may expect Fateline to open."""

from fateline.core.kind import ForeignFormat

_TAKEN = "which Fateline does not read. It takes stories in ink (.ink) or YAML (.yaml)."

FOREIGN_FORMATS = (
    ForeignFormat(
        "this is compiled ink. Fateline compiles ink itself, so give it the .ink source.",
        opening=r'(?:var\s+\w+\s*=\s*)?\{\s*"inkVersion"',
        key="inkVersion",
    ),
    ForeignFormat(f"this is a Twine story in Twee, {_TAKEN}", (".twee", ".tw", ".twee2", ".tw2"), r"::\s*Story[A-Z]"),
    ForeignFormat(
        f"this is a Twine story in HTML, {_TAKEN}", (), r'(?s)(?=<).*?(?:<tw-storydata\s|<div id="storeArea")'
    ),
    ForeignFormat(f"this is a Yarn Spinner file, {_TAKEN}", (".yarn", ".yarnc", ".yarnproject")),
)
