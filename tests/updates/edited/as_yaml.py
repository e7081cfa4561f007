"""A story's structure, written as YAML. Each beat is a scene."""

import json

from tests.updates.edited.structure import END, FACES, LOOP, Beat, Effect, Line, Read


def _given(**fields):
    return {name.rstrip("_"): value for name, value in fields.items() if value}


class YamlWriter:
    def __init__(self, story):
        self.story, self.parts = story, story.parts

    def text(self):
        """In YAML's flow style, which is JSON too, with a line for each variable and scene."""
        maps = {
            key: ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
            for key, entries in self._maps().items()
        }
        return '{"id": "story", "title": "Story"' + "".join(f',\n"{key}": {{\n{maps[key]}}}' for key in maps) + "}\n"

    def _maps(self):
        story = self.story
        shown = {part.shows.id for part in story.steps(Line) + story.choices() if part.shows}
        variables = {each.name: self._variable(each, each.is_stat or each.id in shown) for each in story.variables}
        variables |= {f"coin{line.id}": 0 for line in story.steps(Line) if line.mark == "~"}
        scenes = {}
        for knot in story.knots:
            ends = f"fork{knot.id}" if knot.fork else self._scene_of(knot.to)
            for beat, after in zip(knot.beats, [*(each.name for each in knot.beats[1:]), ends], strict=True):
                choices = {each.name: self._choice(each, beat, after) for each in beat.choices}
                scenes[beat.name] = _given(was=beat.was, **self._body(beat, "text"), choices=choices)
                scenes[beat.name] |= {} if choices else {"goto": after}
            if knot.fork:
                case = {"if": self._test(knot.fork[0]), "goto": self._scene_of(knot.fork[1])}
                scenes[ends] = {"branch": {"so": case, "otherwise": {"goto": self._scene_of(knot.to)}}}
        scenes["fin"] = {"text": "Fin.", "ending": "win"}
        return {"variables": variables, "scenes": scenes}

    def _scene_of(self, to):
        return "fin" if to == END else self.parts[to].beats[0].name

    def _variable(self, variable, is_shown):
        start, symbols = variable.start, variable.symbols
        return {"start": self.parts[start].name if symbols else False if variable.sort == "flag" else start} | _given(
            values=[each.name for each in symbols],
            values_were={each.name: each.was for each in symbols if each.was},
            label=is_shown and f"S{variable.id}",
            was=variable.was,
        )

    def _choice(self, choice, beat, after):
        return _given(
            was=choice.was,
            text=f"{choice.label} for {self._shown(choice.shows)}" if choice.shows else choice.label,
            once=choice.once,
            if_=choice.test and self._test(choice.test),
            **self._body(choice, "reply"),
            goto=after if choice.to is None else beat.name if choice.to == LOOP else self._scene_of(choice.to),
        )

    def _body(self, owner, key):
        lines = [step for step in owner.body if isinstance(step, Line)]
        effects = [f"coin{line.id} = random(1, 2)" for line in lines if line.mark == "~"]
        effects += [self._effect(step) for step in owner.body if isinstance(step, Effect)]
        text = [f"{line.words}. {self._shown(line.shows)}" if line.shows else f"{line.words}." for line in lines]
        return {"do": "; ".join(effects), key: " ".join(text)}

    def _effect(self, effect):
        variable, operand = self.parts[effect.variable], effect.operand
        if effect.sign == "roll":
            return f"{variable.name} = random(1, {FACES[-1]})"
        if isinstance(operand, Read):
            operand = self._value(operand)
        elif variable.sort in ("word", "flag"):
            operand = self.parts[operand].name if variable.symbols else "true"
        return f"{variable.name} {effect.sign.strip('=')}= {operand}"

    def _value(self, read):
        part = self.parts[read.id]
        if read.what == "value":
            return part.name
        knot, number = self.story.homes[read.id]
        return f"visited({part.name})" if isinstance(part, Beat) else f"visited({knot.beats[number].name}.{part.name})"

    def _test(self, read):
        test, sort = self._value(read), getattr(self.parts[read.id], "sort", "number")
        if sort != "flag":
            test += f" == {self.parts[read.operand].name}" if sort == "word" else f" >= {read.operand}"
        return f"not ({test})" if read.negated else test

    def _shown(self, read):
        return f"{{{self._value(read)}{':yes|no' * (getattr(self.parts[read.id], 'sort', '') == 'flag')}}}"
