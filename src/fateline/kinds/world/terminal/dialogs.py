"""The two boxes that open over the map: a list to pick from, and a line to type."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from fateline.terminal.terminal import styled

T = TypeVar("T")

CSS = """
Picker, Prompt { align: center middle; background: $background 40%; }
#box { width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 0 1; border: round $primary;
       background: $surface; }
#box OptionList { height: auto; max-height: 65vh; border: none; padding: 0; background: $surface; }
#about { min-height: 1; color: $text-muted; }
"""


class MenuItem(NamedTuple, Generic[T]):
    """`about` is shown under the list while the choice is highlighted."""

    label: Text | str
    value: T
    about: str = ""


class Picker(ModalScreen[T | None]):
    BINDINGS = [Binding("escape,q", "dismiss(None)")]

    def __init__(self, heading: Text, choices: Sequence[MenuItem[T]], highlighted: int = 0) -> None:
        super().__init__()
        self._heading, self._choices, self._first = heading, choices, highlighted

    def compose(self) -> ComposeResult:
        with Vertical(id="box"):
            yield Static(self._heading)
            labels = (choice.label for choice in self._choices)
            yield OptionList(*(styled(label) if isinstance(label, str) else label for label in labels))
            yield Static(id="about")

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = self._first

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.query_one("#about", Static).update(styled(self._choices[event.option_index].about))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._choices[event.option_index].value)


class Prompt(ModalScreen[str | None]):
    BINDINGS = [Binding("escape", "dismiss(None)")]

    def __init__(self, heading: Text, value: str) -> None:
        super().__init__()
        self._heading, self._value = heading, value

    def compose(self) -> ComposeResult:
        with Vertical(id="box"):
            yield Static(self._heading)
            yield Input(self._value, max_length=20)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
