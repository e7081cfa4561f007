"""Warnings for what is valid but can never work, which an author would otherwise find only by playing."""

from collections.abc import Iterator

from fateline.core.canonical import Json, Trail

_Warning = tuple[Trail, str]


def lint(content: Json) -> Iterator[_Warning]:
    """Each warning's trail within the content, and its message."""
    tasks = {role["id"]: role["supportedTaskKinds"] for role in content["staffRoles"]}
    done = {task for listed in tasks.values() for task in listed}
    unbuildable = {terrain["id"] for terrain in content["terrain"] if not terrain["buildable"]}
    for index, building in enumerate(content["buildings"]):
        for trail, message in (*_placement_warnings(building, unbuildable), *_staff_warnings(building, tasks, done)):
            yield ("buildings", index, *trail), message

    sold = {item["productId"] for each in content["buildings"] for item in each["operation"].get("products", ())}
    for index, product in enumerate(content["products"]):
        if product["id"] not in sold:
            yield ("products", index), f'no building sells "{product["id"]}". Add it to one\'s "sells".'

    for index, incident in enumerate(content["incidents"]):
        task = incident["resolverTaskType"]
        if task and task not in done and not (incident["durationTicks"] or incident["resolutionCondition"]):
            yield ("incidents", index), f'staff can never end "{incident["id"]}": {_nobody_does(task)}'
    yield from _scenario_warnings(content)


def _nobody_does(task: str) -> str:
    return f'no role has "{task}" under "does".'


def _placement_warnings(building: Json, unbuildable: set[str]) -> Iterator[_Warning]:
    name, size = building["id"], building["footprint"]
    for index, rule in enumerate(building["placementRules"]):
        if rule["kind"] == "terrain" and rule["terrainIds"] and unbuildable.issuperset(rule["terrainIds"]):
            message = f'"{name}" can never be built, as nothing can stand on this terrain. Did you mean "beside"?'
            yield ("placementRules", index, "terrainIds"), message
    doors = building["entrances"]
    if doors and all(0 <= door["x"] < size["width"] and 0 <= door["y"] < size["height"] for door in doors):
        message = f'"{name}" can never be built. A door is a cell outside it, such as [0, {size["height"]}].'
        yield ("entrances",), message


def _staff_warnings(building: Json, tasks: dict[str, list[str]], done: set[str]) -> Iterator[_Warning]:
    name, operation = building["id"], building["operation"]
    if building["constructionWork"] and "build" not in done:
        yield ("constructionWork",), f'a new "{name}" is never finished: {_nobody_does("build")}'
    if "restock" not in done and any(item["capacity"] is not None for item in operation.get("products", ())):
        yield (), f'"{name}" stays sold out once its stock has gone: {_nobody_does("restock")}'
    for need in operation.get("staffRequirements", ()):
        if "service" not in tasks.get(need["roleId"], ("service",)):
            message = f'"{name}" can never serve: add "service" to what "{need["roleId"]}" does.'
            yield ("operation", "staffRequirements"), message


def _scenario_warnings(content: Json) -> Iterator[_Warning]:
    (scenario,) = content["scenarios"]
    limit, most = scenario["timeLimitTicks"], scenario["guestSpawning"]["maxActiveGuests"]
    for index, change in enumerate(scenario["scheduledChanges"]):
        if limit is not None and change["dueTick"] >= limit:
            message = (
                f"the game is over by then. Days count from 0, so the last is {limit // content['ticksPerDay'] - 1}."
            )
            yield ("scenarios", 0, "scheduledChanges", index), message
    for index, objective in enumerate(content["objectives"]):
        if (wanted := _guests_wanted(objective["completion"])) > most:
            message = f'this needs {wanted:,} guests at once, and "arrivals" lets in {most:,} at most.'
            yield ("objectives", index, "completion"), message


def _guests_wanted(test: Json) -> int:
    """A lower bound on the number of guests with which a condition could hold."""
    if test["kind"] in ("all", "any"):
        wanted = [_guests_wanted(each) for each in test["conditions"]]
        return max(wanted) if test["kind"] == "all" else min(wanted)
    if test["kind"] == "compare" and test["metric"].get("entity") == "guest" and test["op"] in ("gt", "gte", "eq"):
        return int(test["value"] + (test["op"] == "gt"))
    return 0
