"""The catalog and the latest runs, kept up to date."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable, Footer, Static

from fateline.cli.commands.games import _formatting as formatting
from fateline.cli.commands.games._client import HostClient
from fateline.cli.support import CommandError
from fateline.core.plain_text import terminal_safe
from fateline.host.records import Run

_REFRESH_SECONDS = 1.0
_RUNS = 50
_STYLES = {"ready": "green", "running": "green", "uncertain": "bold red", "degraded": "bold red", "failed": "bold red"}


class HostScreen(App[None]):
    """If the host stops answering, the screen closes and leaves the cause in `fault`."""

    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "#runs"
    BINDINGS = [Binding("s", "stop", "Stop"), Binding("r", "recover", "Recover"), Binding("q,ctrl+c", "quit", "Quit")]
    CSS = """
    DataTable { border: round $primary; background: $background; }
    #extensions { height: auto; max-height: 45%; }
    #runs { height: 1fr; }
    #about { height: 3; padding: 0 1; }
    """

    def __init__(self, client: HostClient) -> None:
        super().__init__()
        self.fault: CommandError | None = None
        self._client = client
        self._runs: list[Run] = []
        self._shown: dict[str, Sequence[Sequence[str]]] = {}

    def compose(self) -> ComposeResult:
        for name in ("extensions", "runs"):
            table = DataTable[Text](id=name, cursor_type="row", show_cursor=name == "runs")
            table.border_title = name.capitalize()
            yield table
        yield Static(id="about")
        yield Footer()

    def on_mount(self) -> None:
        # Separate workers, since a module that hangs makes the catalog slow.
        self.run_worker(self._repeat(self._show_catalog))
        self.run_worker(self._repeat(self._show_runs))

    def on_data_table_row_highlighted(self) -> None:
        self._describe()

    def action_stop(self) -> None:
        self.run_worker(self._act_on_chosen(self._client.stop))

    def action_recover(self) -> None:
        self.run_worker(self._act_on_chosen(self._client.recover))

    async def _repeat(self, show: Callable[[], Awaitable[None]]) -> None:
        try:
            while True:
                await show()
                await asyncio.sleep(_REFRESH_SECONDS)
        except CommandError as error:
            self.fault = error
            self.exit()

    async def _show_catalog(self) -> None:
        rows = list(formatting.extension_rows(await self._client.catalog()))
        self._fill("extensions", formatting.EXTENSION_HEADINGS, rows)

    async def _show_runs(self) -> None:
        runs = await self._client.overview(_RUNS)
        chosen, self._runs = self._chosen(), runs
        self._fill("runs", formatting.RUN_HEADINGS, [formatting.run_row(run) for run in runs])
        # A new run pushes the others down, and the cursor must stay on the one that a key is about to stop.
        row = next((n for n, run in enumerate(runs) if chosen and run.run_id == chosen.run_id), 0)
        self.query_one("#runs", DataTable).move_cursor(row=row)
        self._describe()

    async def _act_on_chosen(self, request: Callable[[str], Awaitable[Run]]) -> None:
        if chosen := self._chosen():
            try:
                run = await request(chosen.run_id)
                self.notify(terminal_safe(f"{run.player}: the run is {run.state}."), markup=False)
            except CommandError as error:
                self.notify(terminal_safe(str(error)), severity="error", markup=False)

    def _chosen(self) -> Run | None:
        row = self.query_one("#runs", DataTable).cursor_row
        return self._runs[row] if 0 <= row < len(self._runs) else None

    def _describe(self) -> None:
        run = self._chosen()
        about = formatting.summary_of(run) if run else "No runs yet. Start one with: fateline games run GAME"
        self.query_one("#about", Static).update(Text(terminal_safe(about)))

    def _fill(self, name: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        if self._shown.get(name) != rows:
            self._shown[name] = rows
            table = self.query_one(f"#{name}", DataTable).clear(columns=True)
            table.add_columns(*headings)
            table.add_rows([_cell(text) for text in row] for row in rows)


def _cell(text: str) -> Text:
    return Text(terminal_safe(text), _STYLES.get(text.partition(":")[0].partition(" ")[0], ""))
