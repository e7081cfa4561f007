"""What can be done about the findings at the cursor."""

from collections.abc import Mapping, Sequence

from lsprotocol import types

from fateline.lsp.client import Client
from fateline.lsp.documents import Document
from fateline.lsp.editing import workspace_edit
from fateline.lsp.marks import Mark
from fateline.lsp.playing import play_command
from fateline.lsp.snapshots import Snapshot
from fateline.lsp.texts import Stretch

_KIND = types.CodeActionKind.QuickFix
_MOST_FINDINGS = 20


def quick_fixes(
    document: Document, marks: Sequence[tuple[Snapshot, Mark]], at: Stretch, versions: Mapping[str, int], client: Client
) -> list[types.CodeAction]:
    """For the findings under the cursor, and then for the others on its lines."""
    lines = range(at.start.line, at.end.line + 1)
    near = [
        (snapshot, mark)
        for snapshot, mark in marks
        if mark.severity != types.DiagnosticSeverity.Hint
        and (mark.stretch.start.line in lines or mark.stretch.touches(at))
    ]
    actions: dict[object, types.CodeAction] = {}
    for snapshot, mark in sorted(near, key=lambda each: not each[1].stretch.touches(at))[:_MOST_FINDINGS]:
        about = [mark.as_diagnostic(document.addresses)]
        for rank, fix in enumerate(snapshot.index.fixes(mark.finding)):
            if edit := workspace_edit([(snapshot, each) for each in fix.edits], document, versions, client):
                actions.setdefault(tuple(fix.edits), types.CodeAction(fix.title, _KIND, about, rank == 0, edit=edit))
        if mark.witness:
            main = document.addresses.uri_of(snapshot.main)
            command = play_command("Play the game that shows this", main, 0, mark.witness)
            actions.setdefault(mark.witness, types.CodeAction(command.title, _KIND, about, command=command))
    return list(actions.values())
