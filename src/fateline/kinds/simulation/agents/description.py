"""A simulation's view as text: goals, needs, money, the week's plan and the rest, most important first."""

from collections.abc import Iterator, Mapping, Sequence

from fateline.agents.support import listed
from fateline.core.results import Move
from fateline.kinds.simulation.rules.arithmetic import money
from fateline.kinds.simulation.rules.view import Option, SimulationView


def lines(view: SimulationView) -> Iterator[str]:
    calendar, finances = view.calendar, view.finances
    yield f"Week {calendar.current_week}" + (f" of {calendar.week_limit}" if calendar.week_limit else "")
    if view.resolution:
        yield f"The end: {view.resolution.replace('_', ' ')}"
    for goal in view.goals:
        streak = f"{goal.consecutive_weeks_satisfied} of {goal.required_duration_weeks} weeks"
        yield f"Goal ({goal.status}, {streak}): {goal.label}. {goal.description}"
    yield from (f"To decide: {each.title}. {each.description}" for each in view.pending_event_responses)
    yield from listed("Needs", _figures(view, "needs", view.needs))
    sums = {"cash": finances.cash_cents, "savings": finances.savings_cents, "debt": finances.debt_cents}
    sums |= {"arrears": finances.overdue_balance_cents} | {each.name: each.balance_cents for each in finances.accounts}
    yield from listed("Money", (f"{name} {money(cents)}" for name, cents in sums.items() if cents or name == "cash"))
    yield from _plan(view)
    yield from _occupation(view)
    yield from _character(view)
    yield from (f"Locked: {each.label} ({each.reason.message})" for each in view.blocked if each.reason)
    for place in view.places:
        names = ", ".join(each.name for each in view.places if each.id in place.connections)
        uses = ", ".join(view.labels["actionTypes"].get(each, each) for each in place.action_types)
        yield f"Place: {place.name}, for {uses or 'nothing'}" + (f"; leads to {names}" if names else "")


def details(view: SimulationView, moves: Sequence[Move]) -> list[str]:
    by_params = {tuple(option.params.items()): _option_detail(option, view) for option in view.options}
    return [by_params.get(tuple((move.params or {}).items()), "") for move in moves]


def _option_detail(option: Option, view: SimulationView) -> str:
    cents = option.money_cost_cents
    parts = [f"{option.time_cost} time"] * bool(option.time_cost)
    parts += [f"{'costs' if cents > 0 else 'brings'} {money(abs(cents))}"] * bool(cents)
    for name, value in option.facts.items():
        figure = money(value) if name.endswith("Cents") else f"{value:+}" if name in view.needs else value
        parts += [f"{view.labels['facts'][name]} {figure}"] * bool(value)
    return ". ".join(filter(None, (", ".join(parts), option.description)))


def _figures(view: SimulationView, group: str, values: Mapping[str, int]) -> list[str]:
    return [f"{view.labels[group][key]} {value}" for key, value in values.items()]


def _plan(view: SimulationView) -> Iterator[str]:
    after = view.plan.forecast
    entries = (e.label + (f" (will fail: {e.problem.message})" if e.problem else "") for e in view.plan.actions)
    yield f"Plan for this week: {'; '.join(entries) or 'nothing yet'}"
    left = [f"at {after.location_name}", f"{after.time_left} time left", f"cash {money(after.cash_cents)}"]
    yield from listed("After the plan", [*left, *_figures(view, "needs", after.needs)])
    yield f"Then: pay {money(after.wage_cents)}; bills {money(after.bills_cents)}"
    if after.problem and not view.resolution:
        yield f"The week can't end yet: {after.problem.message}"


def _occupation(view: SimulationView) -> Iterator[str]:
    home, job = view.housing, view.career.current_employment
    if job:
        performance = f"performance {view.career.effective_performance}, {job.warnings} warnings"
        yield f"Job: {job.title}, {money(job.weekly_pay_cents)} a week, {performance}"
    else:
        yield "Job: none"
    yield from listed("Applied for", (each.title for each in view.career.pending_applications))
    trouble = "" if home.eviction_stage == "none" else f", {home.eviction_label}"
    yield f"Home: {home.name}, quality {home.quality}{trouble}"
    for course in (each for each in view.education.enrollments if each.status == "active"):
        study = f"study {course.study_units} of {course.study_units_needed}, missed {course.missed_sessions}"
        yield f"Course: {course.name}, week {course.weeks_completed + 1} of {course.duration_weeks}, {study}"
    yield from listed("Projects", (f"{e.name} {e.progress_units} of {e.required_units}" for e in view.projects))
    yield from listed("Businesses", (f"{e.name}, {e.status}, {money(e.cash_on_hand_cents)}" for e in view.businesses))
    yield from listed("Offers", (f"{e.name}, until week {e.expires_at_week}" for e in view.active_opportunities))


def _character(view: SimulationView) -> Iterator[str]:
    for group in ("attributes", "skills", "reputation"):
        yield from listed(group.capitalize(), _figures(view, group, getattr(view, group)))
    yield from listed("Traits", view.labels["traits"].values())
    yield from listed("Qualified", (each.label for each in view.education.credentials))
    yield from listed("Owns", (f"{e.name} ({'broken' if e.broken else f'{e.condition}%'})" for e in view.inventory))
    yield from listed("People", (f"{e.name} (affinity {e.affinity}, trust {e.trust})" for e in view.relationships))
    yield from listed("In effect", (each.name for each in view.active_effects))
    yield from listed("Rivals", (f"{each.display_name} ({each.job_title or 'no job'})" for each in view.rivals))
    yield from listed("News", filter(None, [view.headline_text]))
