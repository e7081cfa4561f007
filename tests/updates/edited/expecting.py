"""What a game may be after an update, by the four rules. Where they leave a case open, there are several answers.

1. It stands at the same point. Nothing that it has read or gained is repeated, and nothing ahead is skipped.
2. The author's variables keep what the player earned. A value that stood for a name follows the name.
3. What the old state did not hold is what it would be had the player made the same choices on the new version.
4. If it could reach an ending, it still can.
"""

import itertools
from collections import Counter

from tests.updates.edited.reading import Reading, total
from tests.updates.edited.structure import END, FACES, LOCAL, Effect, Line

_BODY, _WAIT, _CHOSEN = range(3)


def expected(game, story):
    """Every game on `story` that `game` may rightly become, by the first three rules. With none, it has to be pinned.

    Also says which case it is, for the tally.
    """
    games = []
    if story.is_ink and (heirs := _rewordings(game.story, story)):
        # Open: a choice that is replaced by one with the same effects reads as that choice, reworded.
        counts = game.counts | {new: game.counts[old] for old, new in heirs.items() if old in game.counts}
        route = tuple((heirs.get(choice, choice), is_decision) for choice, is_decision in game.route)
        games += _expected(game.copy(counts=counts, route=route), story)[0]
    found, case = _expected(game, story)
    return found + games, case


def _rewordings(old, story):
    def effects(choice):
        return [(each.variable, each.sign, each.operand) for each in choice.body if isinstance(each, Effect)]

    gone = [each for each in old.choices() if each.id not in story.parts and effects(each)]
    added = [each for each in story.choices() if each.id not in old.parts]
    return {each.id: other.id for each in gone for other in added if effects(each) == effects(other)}


def _expected(game, story):
    games, has_route = [], False
    for point, crossed in _same_points(game, story):
        twins = [_replayed(game, story, point)]
        has_route |= twins[0] is not None
        # Open: a menu that is left with one choice may count as a beat, or as a decision that was never made.
        twins += filter(None, [] if twins[0] else [_replayed(game, story, point, passes_any_lone_choice=True)])
        # Open: a decision that is gone may be left out, if the others still lead here.
        twins += filter(None, [] if twins[0] else [_replayed(_without_gone_decisions(game, story), story, point)])
        for twin in twins:
            variables = [each for each in story.variables if each.id in game.values]
            options = [_ledgers(game, twin, story, each, crossed) for each in variables]
            bases = _counted(game, twin) if twin else [_carried(game, story, point)]
            for base, *ledgers in itertools.product(bases, *options):
                games.append(each := base.copy())
                for variable, ledger in zip(variables, ledgers, strict=True):
                    each.ledgers[variable.id], each.values[variable.id] = ledger, total(variable, ledger)
    if not all(getattr(story.parts.get(each), "call", 0) for each in game.callers) and game.at in story.parts:
        # The call that it is in is gone, but the same choices may come to its menu by another.
        games += filter(None, [_replayed(game.copy(callers=None), story, game.at)])
    return games, "same route" if has_route else "no same route" if games else "no same point"


def _without_gone_decisions(game, story):
    return game.copy(route=tuple(each for each in game.route if each[0] in story.parts))


def _ahead(beats, place, stage):
    """For each part of these beats that a player reads or gains, whether it is still to come at one of them."""
    here, ahead = (beats.index(place), stage), {}
    for number, beat in enumerate(beats):
        ahead |= {part.id: (number, _BODY) > here for part in (beat, *beat.body)}
        for choice in beat.choices:
            parts = [*choice.body, *[choice] * bool(choice.call or not beat.is_passage)]
            ahead |= {part.id: (number, _CHOSEN) > here for part in parts}
    return ahead


def _crossed(before, after):
    """The parts that have changed sides, and whether each is now ahead."""
    return {part: is_ahead for part, is_ahead in after.items() if before.get(part, is_ahead) != is_ahead}


def _around(story, caller):
    knot, number = story.homes[caller]
    return _ahead(knot.beats, knot.beats[number], _CHOSEN)


def _moved_as_prose(old, story):
    """In ink, lines that move without a choice are an edit to prose, which always adopts.

    So are those whose choice was reworded as it moved: with its label and what follows it changed, it is a new choice.
    """
    found = set()
    for beat in story.beats() if story.is_ink else ():
        if beat.id in old.parts and all(getattr(old.parts.get(c.id), "label", None) != c.label for c in beat.choices):
            found.update(_ahead([beat], beat, _WAIT))
    for beat in () if story.is_ink else story.beats():
        if _has_another_id(old, beat):
            found.update(_ahead([beat], beat, _WAIT))
    return found


def _has_another_id(old, part):
    """In YAML an id is what a thing is, so one that changes without `was` makes a new scene or choice."""
    return not old.is_ink and part.id in old.parts and old.parts[part.id].name != part.name and not part.was


def _has_taken_over(old, story, beat, own):
    """A new beat with the choice of one that is gone is, in ink's source, that beat reworded."""
    is_replaced = story.is_ink and own.id not in story.parts and beat.id not in old.parts
    return is_replaced and any(each.label == own.choices[0].label for each in beat.choices)


def _same_points(game, story):
    """The beats at which it would neither read anything again nor miss it, each with the rewards that crossed it.

    That is its own beat. If that is gone or has moved, the one choice of another beat will do if the same text is
    behind it and ahead of it: in the source, nothing tells one `[Continue]` from another but that text.
    """
    old, own = game.story, game.story.parts[game.at]
    knots = [old.homes[game.at][0]]
    if knots[0].id not in story.parts or not all(getattr(story.parts.get(each), "call", 0) for each in game.callers):
        return []
    leading = [each for each in old.knots if each.to == knots[0].id and not each.fork and each.id in story.parts]
    knots[:0] = [each for each in leading if game.route and old.homes.get(game.route[-1][0], [None])[0] is each]
    before = _ahead([beat for knot in knots for beat in knot.beats], own, _WAIT)
    beats, outside, points = [beat for knot in knots for beat in story.parts[knot.id].beats], {}, {}
    prose = _moved_as_prose(old, story)
    for caller in game.callers:
        outside |= _crossed(_around(old, caller), _around(story, caller))
    for beat in beats:
        if beat.id == own.id or (own.is_passage and (beat.is_passage or _has_taken_over(old, story, beat, own))):
            crossed = outside | _crossed(before, _ahead(beats, beat, _WAIT))
            if all(isinstance(story.parts[part], Effect) or part in prose for part in crossed):
                points[beat.id] = {
                    part: side for part, side in crossed.items() if isinstance(story.parts[part], Effect)
                }
    return [(own.id, points[own.id])] if own.id in points else list(points.items())


def _counted(game, twin):
    """Rule 3 gives a game the counts that it did not hold. For the others it may keep its own, or take the higher."""
    own = {part: count for part, count in twin.counts.items() if part not in game.story.parts}
    own |= {part: count for part, count in game.counts.items() if part in twin.story.parts}
    # Open: a new set of alternatives or once-only choice may also be met afresh, which repeats and skips nothing.
    read = {each.id for each in twin.story.reads}
    afresh = {part: count for part, count in own.items() if part in game.story.parts or part in read}
    higher = own | {part: max(count, own.get(part, 0)) for part, count in twin.counts.items()}
    is_longer = len(twin.route) != len(game.route)
    unknown = twin.unknown | ({"since"} if is_longer or own != twin.counts else set())
    renamed = {each.id for each in twin.story.beats() + twin.story.choices() if _has_another_id(game.story, each)}
    kept = [own, higher, afresh, {part: count for part, count in own.items() if part not in renamed}]
    others = [each for n, each in enumerate(kept) if each not in (twin.counts, *kept[:n])]
    return [twin, *(twin.copy(counts=each, unknown=unknown) for each in others or [own] * is_longer)]


def _replayed(game, story, point, passes_any_lone_choice=False):
    """A new game that makes the same decisions with the same rolls and comes to `point`, or None.

    It passes the beats that offer one choice, whether or not the player did.
    """
    faces, route = (*game.rolls, FACES[0]), list(game.route)
    twin = Reading.begun(story, faces[0])
    while twin.at != END and len(twin.rolls) < len(faces) and len(twin.route) < len(game.route) + 50:
        decision = next((number for number, (_, is_decision) in enumerate(route) if is_decision), None)
        if decision is None and twin.at == point and game.callers in (twin.callers, None):
            return twin
        menu = {choice.id: choice for choice in twin.menu()}
        near = route if decision is None else route[: decision + 1]
        if made := next((each for each in near if each[0] in menu), None):
            choice = menu[made[0]]
            route = route[decision + 1 :] if made[1] else [*route[: route.index(made)], *route[route.index(made) + 1 :]]
        elif (menu and story.parts[twin.at].is_passage) or (
            passes_any_lone_choice and menu and sum(bool(each.label) for each in story.parts[twin.at].choices) == 1
        ):
            [choice] = menu.values()
            if passes_any_lone_choice and decision is not None and route[decision][0] not in story.parts:
                route = route[decision + 1 :]
        else:
            break
        twin = twin.after(choice, faces[len(twin.rolls)])
    return None


def _carried(game, story, point):
    """With no same route, rule 3 says nothing: the game has its own past, and what is new is unknown.

    But a choice that is new to an old menu has not been used.
    """
    old = game.story.parts
    holders = story.variables + story.beats() + story.choices() + [n for n in story.steps(Line) if n.alternatives]
    new = {each.id for each in holders if each.id not in old}
    unused = {choice.id for beat in story.beats() if beat.id in old for choice in beat.choices}
    renamed = {each.id for each in story.beats() + story.choices() if _has_another_id(game.story, each)}
    unknown = (new - unused) | renamed | {read.what for read in story.reads if read.what == "since"}
    carried = game.copy(story=story, at=point, unknown=game.unknown | unknown)
    if point != game.at:
        for choice in story.parts[point].choices:
            carried.counts.pop(choice.id, None)
    return carried


def _ledgers(game, twin, story, variable, crossed):
    """The ways in which a variable may have come by its value, one for each value that is right."""
    earned = game.ledgers.get(variable.id, ())
    moved = [story.parts[each] for each in crossed if story.parts[each].variable == variable.id]
    gained = tuple((each.id, each.sign, game.operand(each)) for each in moved if not crossed[each.id])
    owed = [*earned, *gained]
    for effect in moved:
        if crossed[effect.id] and (paid := [n for n, entry in enumerate(owed) if entry[0] == effect.id]):
            del owed[paid[-1]]  # It will be paid again, as in a new game.
    ledgers = [tuple(owed)]
    # Open: a reward that is deleted while a like one is added reads as one that has moved, and may be taken back.
    added = [each for each in story.steps(Effect) if each.variable == variable.id and each.id not in game.story.parts]
    alike = [entry for entry in owed if entry[0] not in story.parts and entry[1] in {each.sign for each in added}]
    ledgers += [tuple(each for each in owed if each[0] != entry[0]) for entry in alike]
    is_renamed = any(_has_another_id(game.story, each) for each in story.beats() + story.choices())
    if variable.sort != "number" or is_renamed or all(each.sign == "roll" for each in moved):
        # Open: a flag, an item or a roll is not paid twice, and a scene with another id has other rewards.
        ledgers += [earned + gained, earned] if is_renamed else [earned + gained]
    if twin:
        replayed = twin.ledgers.get(variable.id, ())
        # Open: a reward that is new behind the player was not earned, but the same route would earn it.
        unpaid = Counter(entry[0] for entry in replayed) - Counter(entry[0] for entry in owed)
        extra = [entry for each, times in unpaid.items() for entry in [n for n in replayed if n[0] == each][-times:]]
        ledgers.append((*owed, *extra))
        # Open: a temp is not the player's earnings, and a variable under an undeclared name may be taken as new.
        is_new = variable.name != game.story.parts[variable.id].name and not variable.was
        is_as_earned = total(variable, replayed) == total(variable, earned)
        if variable.sort in LOCAL or is_new or not Counter(owed) - Counter(replayed) or is_as_earned:
            ledgers.append(replayed)
    return list({total(variable, ledger): ledger for ledger in reversed(ledgers)}.values())
