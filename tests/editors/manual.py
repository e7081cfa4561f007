"""The set-up lines, as the manual has them."""

from tests.support import ROOT
from tests.test_docs import BLOCK


def lines_for(file):
    page = (ROOT / "docs" / "editors.md").read_text(encoding="utf-8")
    return next(block for _, title, block in BLOCK.findall(page) if title == file)
