"""Completion and renaming, and edits as an editor takes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import CompletionItemKind

from fateline.authoring.unsaved import exists
from fateline.desk.language import Edit, Refused, Sort, Span
from fateline.lsp.addresses import key_of
from fateline.lsp.client import Client
from fateline.lsp.documents import Document
from fateline.lsp.snapshots import Mention, Snapshot, is_declared
from fateline.lsp.texts import Stretch, Text

TRIGGERS = (" ", ">", "-", ".", "{", "(", "#", ":", "/", "~")
_KINDS: dict[Sort, CompletionItemKind] = {
    "place": CompletionItemKind.Module,
    "label": CompletionItemKind.Field,
    "function": CompletionItemKind.Function,
    "variable": CompletionItemKind.Variable,
    "parameter": CompletionItemKind.Variable,
    "constant": CompletionItemKind.Constant,
    "list": CompletionItemKind.Enum,
    "item": CompletionItemKind.EnumMember,
    "key": CompletionItemKind.Property,
    "keyword": CompletionItemKind.Keyword,
    "file": CompletionItemKind.File,
}


def completions(document: Document, params: types.CompletionParams) -> list[types.CompletionItem]:
    line, column = document.text.place(params.position)
    offered = {each.text: each for each in document.snapshot.index.complete(document.file, line, column)}
    return [
        types.CompletionItem(
            label=each.text.strip(),
            kind=_KINDS.get(each.sort, CompletionItemKind.Value),
            detail=each.detail or None,
            sort_text=f"{rank:05}",
            text_edit=types.TextEdit(
                document.text.stretch(Span(document.file, line, min(each.column, column), line, column)).as_range(),
                each.text,
            ),
        )
        for rank, each in enumerate(offered.values())
    ]


def prepare_rename(document: Document, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    if (found := _renamable(document, params.position)) is None:
        return None
    return types.PrepareRenamePlaceholder(document.text.stretch(found[1].span).as_range(), found[1].symbol.name)


def renaming(document: Document, params: types.RenameParams) -> list[tuple[Snapshot, Edit]]:
    """In every game that shares the name. Raises `Refused`."""
    if (found := _renamable(document, params.position)) is None:
        raise Refused("There is nothing here that can be renamed.")
    name, edits = params.new_name.strip(), {}
    if name == found[1].symbol.name:
        return []
    for snapshot, symbol in document.namesakes(found[0], found[1].symbol):
        plain = [Edit(each.span, name) for each in snapshot.mentions_of(symbol) if not each.is_former]
        besides = list(snapshot.index.rename(symbol, name))
        replaced = {each.span for each in besides}
        for edit in (*(each for each in plain if each.span not in replaced), *besides):
            edits[key_of(edit.span.file), edit.span[1:], edit.text] = snapshot, edit
    return list(edits.values())


def workspace_edit(
    edits: Iterable[tuple[Snapshot, Edit]], document: Document, versions: Mapping[str, int], client: Client
) -> types.WorkspaceEdit | None:
    """None if the editor could not make it."""
    by_text = defaultdict[str, list[tuple[Stretch, str]]](list)
    texts: dict[str, Text] = {}
    for snapshot, (span, new) in edits:
        text = texts.setdefault(key_of(span.file), snapshot.text(span.file))
        by_text[key_of(span.file)].append((text.stretch(span), new.replace("\n", text.newline)))
    uris = {key: document.addresses.uri_of(text.path) for key, text in texts.items()}
    changes = {key: list(_joined(each)) for key, each in by_text.items()}
    created = [types.CreateFile(uris[key]) for key, text in texts.items() if not exists(Path(text.path))]
    if created and "create" not in (client.capability("workspace.workspace_edit.resource_operations") or ()):
        return None
    if not created and not client.capability("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(changes={uris[key]: each for key, each in changes.items()})
    edited = [
        types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uris[key], versions.get(key)), each)
        for key, each in changes.items()
    ]
    return types.WorkspaceEdit(document_changes=[*created, *edited])


def _joined(edits: list[tuple[Stretch, str]]) -> Iterator[types.TextEdit]:
    """Editors differ on the order of two edits that touch, so those become one."""
    joined: list[tuple[Stretch, str]] = []
    for stretch, new in sorted(edits, key=lambda each: each[0]):
        if joined and joined[-1][0].end == stretch.start:
            joined[-1] = Stretch(joined[-1][0].start, stretch.end), joined[-1][1] + new
        else:
            joined.append((stretch, new))
    return (types.TextEdit(stretch.as_range(), new) for stretch, new in joined)


def _renamable(document: Document, position: types.Position) -> tuple[Snapshot, Mention] | None:
    found = document.mention_at(position)
    return found if found and is_declared(found[1].symbol) and not found[1].is_former else None
