"""A small town with something of every sort, and a life in it, for updates to be tried on."""

import json
import re
from functools import cache

from tests.editions import (
    Hosted,
    edited,
    keywords,
    source_of,
    with_was,
)
from tests.support import ROOT

SLACK_WATER = ROOT / "src" / "fateline" / "games" / "slack-water" / "slack-water.yaml"
TOWN = {
    "id": "town",
    "title": "A Small Place",
    "description": "Twenty weeks in which to find work, learn a trade, make a friend and put something by.",
    "kind": "simulation",
    "start": {"cash": 500, "items": ["lamp"], "traits": ["wry"], "skills": {"baking": 10}},
    "weeks": 20,
    "goals": {
        "settle": {"when": "week >= 2", "do": "cash += 100; happiness += 5", "lasts": 9},
        "nest_egg": {"when": "savings >= 2000"},
    },
    "places": {"square": {}, "attic": {"needs": "false"}},
    "homes": {"bedsit": {"rent": 10}, "loft": {"rent": 20}},
    "skills": {"baking": {}},
    "traits": {"wry": {"effects": "wisdom += 1"}},
    "employers": {"bakery": {}},
    "jobs": {
        "washer": {
            "pay": 50,
            "time": 1,
            "employer": "bakery",
            "dismissals": {"late": {"when": "week == 3", "warnings": 0, "say": "Late."}},
        },
        "porter": {"pay": 40, "time": 1, "positions": 3},
    },
    "courses": {
        "bread": {"weeks": 1, "time": 0, "credential": "certificate", "do": "skill.baking += 5"},
        "cakes": {"time": 0},
    },
    "items": {"lamp": {"effects": "skill.baking += 1; reputation.street += 1"}},
    "projects": {"shelf": {"sessions": 1, "needs": "not started(shelf)"}},
    "businesses": {"stall": {"revenue": 5}},
    "characters": {"bo": {}},
    "rivals": {"crake": {}},
    "chains": {"saga": {"carries_over": True}},
    "events": {
        "wallet": {
            "if": "week == 1",
            "chain": "saga",
            "choices": {
                "give_back": {
                    "text": "Give it back.",
                    "do": "flag.honest = true; counter.favours += 1; reputation.street += 5; revenue.stall += 1; "
                    "advance(); later(thanks, 6); unlock(cakes); unlock(attic); offer(supper); credential(school)",
                    "lasts": 9,
                },
                "pocket": {"text": "Pocket it.", "do": "cash += 60"},
            },
        },
        "thanks": {"weight": 0, "chain": "saga", "do": "advance(); cash += 7"},
        "knock": {"if": "week == 3", "choices": {"open_up": {"text": "Open."}, "hide": {"text": "Hide."}}},
    },
    "offers": {"supper": {"meet": "bo", "weight": 0, "weeks": 9}},
    "headlines": {"calm": {"text": "Calm."}, "gale": {"text": "Gale."}},
    "achievements": {"arrived": {"when": "week >= 1"}},
}
COLLECTIONS = [
    "goals",
    "places",
    "homes",
    "skills",
    "traits",
    "employers",
    "jobs",
    "courses",
    "items",
    "projects",
    "businesses",
    "characters",
    "rivals",
    "chains",
    "events",
    "offers",
    "headlines",
    "achievements",
]
UNLISTED = {"flags": "flag", "counters": "counter", "reputations": "reputation"}


class Life(Hosted):
    def plan(self, action_type, target=None, **params):
        return self.do("plan.add", actionType=action_type, **params, **({"targetId": target} if target else {}))

    def answer(self, choice):
        return self.plan("respond_to_event", self.stored["world"]["pending"][0]["id"], choiceId=choice)

    def wait(self, weeks=1):
        for _ in range(weeks):
            self.do("end_week")
        return self

    @property
    def player(self):
        return self.stored["actors"][0]


def settled(source=TOWN, names=None):
    """Week 4, with a plan, in a state that names something of every sort."""

    def now(name):
        return (names or {}).get(name, name)

    life = Life(source).plan("search_for_work").plan("apply_for_job", now("washer")).plan("enroll_course", now("bread"))
    life.plan("attend_class", now("bread")).plan("start_project", now("shelf")).plan("start_business", now("stall"))
    life.plan("socialize", now("bo")).wait().answer(now("give_back"))
    life.plan("work_on_project", life.player["projects"][0]["instanceId"]).wait()
    life.plan("enroll_course", now("cakes")).wait().answer(now("open_up"))
    return life.plan("accept_opportunity", f"{now('supper')}-2").plan("move_housing", now("loft"))


def sections(source):
    for key, noun in UNLISTED.items():
        names = re.findall(rf"\b{noun}\.(\w+)", json.dumps(source))
        source[key] = {name: {} for name in names}
    yield from (source[key] for key in (*COLLECTIONS, *UNLISTED) if key in source)
    yield from (event.get("choices", {}) for event in source["events"].values())
    yield from (job.get("dismissals", {}) for job in source["jobs"].values())


def ids_of(source):
    return sorted({name for entries in sections(edited(source)) for name in entries})


EVERY_NAME = {name: f"{name}0" for name in ids_of(TOWN)}
RENAMED = with_was(TOWN, EVERY_NAME, sections)


@cache
def slack_water():
    """With its ids that can be renamed, which leaves out those that the dice are drawn by."""
    source = source_of(SLACK_WATER)
    for home in source["homes"].values():
        home.pop("risk", None)
    rolled = {name for name, event in source["events"].items() if '"check"' in json.dumps(event)}
    rolled |= {
        name for job in source["jobs"].values() for name, way in job.get("promotions", {}).items() if "chance" in way
    }
    reserved = (
        keywords("simulation") | rolled | {"in", "stop", "count", "take", "give", "offer", "job_terminated", "water"}
    )
    return source, [name for name in ids_of(source) if name not in reserved]
