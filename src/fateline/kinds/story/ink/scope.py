"""What the compiler knows of a story's names and functions, shared by every statement."""

from fateline.authoring.source import SourcePosition
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.program import Program
from fateline.kinds.story.ink.terms import Term
from fateline.kinds.story.ink.variables import Variables

MAX_EXPANSION = 200_000
"""The statements and operations that the calls of functions may add to a story, since each call is written out."""
MAX_CALL_DEPTH = 16


class Scope:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.variables = Variables()
        self.constants: dict[str, Term] = {}
        self.expanded = 0
        self.read_places = {
            node.path[-1] for _, node in program.everything() if isinstance(node, ast.Name | ast.Target)
        }
        self.timed: set[str] = set()
        """The places that TURNS_SINCE asks about."""
        self._speakers = self._find_speakers()

    def spend(self, place: SourcePosition) -> None:
        self.expanded += 1
        if self.expanded > MAX_EXPANSION:
            message = f"writing out the story's function calls takes more than {MAX_EXPANSION:,} steps."
            raise ast.too_large(place, message + " Call large functions from fewer places, or use a tunnel.")

    def may_print(self, expression: ast.Expression) -> bool:
        """Whether working it out can print, which depends on the functions that it calls and not on their arguments."""
        return any(isinstance(node, ast.Call) and node.name in self._speakers for node in ast.walk([expression]))

    def _find_speakers(self) -> set[str]:
        callers: dict[str, set[str]] = {}
        speakers = set()
        for flow in self.program.flows:
            for node in self.program.nodes[flow] if flow.is_function else ():
                if isinstance(node, ast.Call):
                    callers.setdefault(node.name, set()).add(flow.name)
                elif isinstance(node, ast.Say) and node.parts:
                    speakers.add(flow.name)
        frontier = list(speakers)
        while frontier:
            new = callers.get(frontier.pop(), set()) - speakers
            speakers |= new
            frontier += new
        return speakers
