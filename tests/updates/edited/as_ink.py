"""A story's structure, written as ink."""

from tests.updates.edited.structure import (
    END,
    FACES,
    LOCAL,
    LOOP,
    RETURN,
    Effect,
    Knot,
    Read,
    Variable,
    alternative,
    argument,
    in_order,
)


def _call(name, arguments):
    return f"{name}({', '.join(arguments)})" if arguments else name


class InkWriter:
    def __init__(self, story):
        self.story, self.parts = story, story.parts
        self.owners = {symbol.id: each for each in story.variables for symbol in each.symbols}
        self.flows = {}  # For each label, the knot or stitch that it is written in.
        for knot in story.knots:
            top = flow = knot.name
            for beat in knot.beats:
                if beat.form == "knot":
                    top = flow = f"part{beat.id}"
                elif beat.form == "stitch":
                    flow = f"{top}.part{beat.id}"
                self.flows[beat.id] = here = f"part{beat.id}" if beat.form == "tunnel" else flow
                self.flows |= {each.id: f"part{each.id}" if each.form == "thread" else here for each in beat.choices}
        self.scope = []  # The temps and parameters so far. Whatever is extracted takes them as its parameters.
        self.extracted = []

    def path(self, part):
        if part.id in self.owners:
            return f"{self.owners[part.id].name}.{part.name}"
        return part.name if isinstance(part, Knot | Variable) else f"{self.flows[part.id]}.{part.name}"

    def files(self):
        story, first = self.story, self.story.knots[0]
        renamed = [each for each in self.parts.values() if getattr(each, "was", "")]
        main = self._was(each for each in renamed if getattr(each, "sort", "") not in LOCAL)
        main += [f"# stat: {each.name} S{each.id}" for each in story.variables if each.is_stat and each.sort != "flag"]
        main += [line for each in story.variables if each.sort not in LOCAL for line in self._declaration(each)]
        main += ["INCLUDE more.ink"] * any(knot.is_included for knot in story.knots)
        main.append(f"-> {self._target(first.id, first)}")
        more = []
        for knot in story.knots:
            (more if knot.is_included else main).extend(self._knot(knot))
        files = {"story.ink": main + self.extracted, "more.ink": more}
        return {name: "\n".join(lines) + "\n" for name, lines in files.items() if lines}

    def _was(self, parts):
        return [f"# was: {each.was} now {self.path(each)}" for each in parts if each.was]

    def _declaration(self, variable):
        name, start, symbols = variable.name, variable.start, variable.symbols
        if variable.sort == "list":
            items = [f"({each.name})" if each.id == start else each.name for each in symbols]
            return [f"LIST {name} = {', '.join(items)}"]
        if variable.sort == "flag":
            return [f"VAR {name} = {'0' if variable.as_number else 'false'}"]
        consts = [f"CONST {each.name.upper()} = {number}" for number, each in enumerate(symbols, 1)]
        return [*consts * (variable.sort == "const"), f"VAR {name} = {self._operand(variable, start)}"]

    def _operand(self, variable, operand):
        if isinstance(operand, Read):
            return self._value(operand)
        if not (variable.symbols and operand):
            return str(operand)
        name = self.parts[operand].name
        return {"word": f'"{name}"', "const": name.upper(), "list": name}[variable.sort]

    def _value(self, read):
        path = self.path(self.parts[read.id])
        return f"TURNS_SINCE(-> {path})" if read.what == "since" else path

    def _test(self, read):
        test, part = self._value(read), self.parts[read.id]
        if read.what == "value" and part.symbols:
            test += f" {'?' if part.sort == 'list' else '=='} {self._operand(part, read.operand)}"
        elif not (read.operand == 1 and (read.what == "count" or getattr(part, "sort", "") == "flag")):
            test += f" >= {read.operand}"
        return f"not ({test})" if read.negated else test

    def _shown(self, read):
        part = self.parts[read.id]
        if read.what == "value" and part.sort == "const":
            return "".join(f"{{{part.name} == {each.name.upper()}:c{each.id}}}" for each in part.symbols)
        return f"{{{self._value(read)}{':yes|no' * (read.what == 'value' and part.sort == 'flag')}}}"

    def _step(self, step):
        if isinstance(step, Effect):
            return self._effect(step, self.parts[step.variable])
        text = f"{step.words}."
        if step.alternatives:
            words = ["heads", "tails"] if step.mark == "~" else [alternative(step, n) for n in range(step.alternatives)]
            text += ("\n" if step.is_split else " ") + f"{{{step.mark}{'|'.join(words)}}}"
        return f"{text} {self._shown(step.shows)}" if step.shows else text

    def _effect(self, effect, variable):
        if effect.sign == "roll":
            return f"~ {variable.name} = RANDOM(1, {FACES[-1]})"
        if variable.sort == "flag":
            return f"~ {variable.name}{'++' if variable.as_number else ' = true'}"
        if variable.sort == "temp":
            self.scope.append(variable)
        name = "temp " * (variable.sort == "temp") + variable.name
        return f"~ {name} {effect.sign.strip('=')}= {self._operand(variable, effect.operand)}"

    def _target(self, to, caller):
        if to == END:
            return "END"
        knot = self.parts[to]
        return _call(knot.name, [str(argument(caller, each)) for each in knot.parameters])

    def _scoped(self, name, *more):
        return _call(name, [*(each.name for each in self.scope), *more])

    def _knot(self, knot):
        self.scope = [self.parts[each] for each in knot.parameters]
        temps = [self.parts[step.variable] for beat in knot.beats for step in beat.body if isinstance(step, Effect)]
        lines, before = [f"== {self._scoped(knot.name)}"], None
        tags = self._was(each for each in temps if each.sort == "temp") + self._was(self.scope)
        for beat in knot.beats:
            lines += self._beat(beat, before)
            before = beat
        lines += ["-"] * bool(before.choices and before.form != "tunnel")
        if knot.fork:
            lines.append(f"{{{self._test(knot.fork[0])}: -> {self._target(knot.fork[1], knot)}}}")
        lines.append("->->" if knot.to == RETURN else f"-> {self._target(knot.to, knot)}")
        return self._tagged(lines, tags)

    def _tagged(self, lines, tags):
        """With the rename of a temp or parameter under each heading that has it."""
        result = []
        for number, line in enumerate(lines):
            result.append(line)
            if tags and line.startswith("="):
                end = next((n for n in range(number + 1, len(lines)) if lines[n].startswith("=")), len(lines))
                flow = "\n".join(lines[number:end])
                result += [tag for tag in tags if tag.split()[-1] in line or f"temp {tag.split()[-1]}" in flow]
        return result

    def _beat(self, beat, before):
        is_labelled = beat.is_labelled or any(choice.to == LOOP for choice in beat.choices)
        gather = ["-"] * bool(before and before.choices and before.form != "tunnel")
        label, part = [f"- ({beat.name})"] * is_labelled, self._scoped(f"part{beat.id}")
        was = self._was(self.scope)
        body = [self._step(step) for step in beat.body]
        menu = [line for choice in in_order(beat.choices) for line in self._choice(choice, beat)]
        if beat.form == "tunnel":
            self.extracted += [f"== {part}", *was, *label, *body, *menu, "- ->->"]
            return [*gather, f"-> {part} ->"]
        if beat.form in ("knot", "stitch"):
            return [*gather, f"-> {part}", f"{'==' if beat.form == 'knot' else '='} {part}", *label, *body, *menu]
        if beat.form == "under" and gather and before.is_passage and not label:
            return [*body, "-", *menu]
        return [*(label or gather), *body, *menu]

    def _choice(self, choice, beat):
        test, label = choice.test and self._test(choice.test), choice.label
        shown = choice.shows and self._value(choice.shows)
        if choice.by_function:
            test, shown = self._function(f"can{choice.id}", test), self._function(f"cost{choice.id}", shown)
        head = ["*" if choice.once else "+", *[f"({choice.name})"] * choice.is_labelled]
        head += [f"{{{test}}}"] * bool(test and choice.form != "block")
        head.append(f"[{label} for {{{shown}}}]" if shown else f"[{label}]" if label else "->")
        lines = [self._step(step) for step in choice.body]
        if choice.call:
            lines.append(f"-> {self._target(choice.call, choice)} ->")
        if choice.to == LOOP:
            lines.append("-> back" if choice.form == "thread" else f"-> {self.path(beat)}")
        elif choice.to:
            lines.append(f"-> {self._target(choice.to, choice)}")
        lines = [*([self._step(choice.above)] if choice.above else []), " ".join(head), *(f"  {n}" for n in lines)]
        if choice.form == "thread":
            loops, name = choice.to == LOOP, f"part{choice.id}"
            self.extracted += [f"== {self._scoped(name, *['-> back'] * loops)}", *self._was(self.scope), *lines]
            return [f"<- {self._scoped(name, *[f'-> {self.path(beat)}'] * loops)}"]
        return [f"{{{test}:", *lines, "}"] if choice.form == "block" else lines

    def _function(self, name, value):
        if not value:
            return None
        self.extracted += [f"== function {name}()", f"~ return {value}"]
        return f"{name}()"
