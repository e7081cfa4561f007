"""Default values for whatever content does not set, and the limits on a state's size."""

from collections.abc import Mapping

PLAYER_ID = "player"
PLAYER_NAME = "Alex"
STARTING_AGE = 28
STARTING_NEEDS: Mapping[str, int] = {"health": 80, "energy": 50, "happiness": 60, "stress": 20, "satiety": 80}
WEEKS_PER_YEAR = 52

MAX_PLAN_ENTRIES = 1000
MAX_QUEUED_EVENTS = 1000
"""An event that schedules itself twice would otherwise double the queue every week."""
MAX_JOB_HISTORY = 100

NEED_DELTAS: Mapping[str, Mapping[str, int]] = {
    "needDriftPerWeek": {"health": -1, "energy": -3, "happiness": -2, "satiety": -4, "stress": 2},
    "eatNeedDeltas": {"satiety": 25},
    "restNeedDeltas": {"energy": 20, "stress": -5},
    "exerciseNeedDeltas": {"energy": -10, "happiness": 3, "health": 5, "satiety": -5, "stress": -5},
}

ACTION_TIMES: Mapping[str, int | None] = {
    "eat": 0,
    "rest": 0,
    "exercise": 2,
    "search_for_work": 2,
    "apply_for_job": 1,
    "work": None,
    "work_overtime": 4,
    "negotiate_job_terms": 1,
    "enroll_course": 0,
    "attend_class": 0,
    "study": 2,
    "withdraw_course": 0,
    "move_housing": 4,
    "pay_bills": 0,
    "borrow_money": 1,
    "repay_debt": 1,
    "deposit_savings": 1,
    "invest": 1,
    "shop": 1,
    "maintain_item": None,
    "repair_item": 2,
    "sell_item": 1,
    "travel": None,
    "socialize": 2,
    "start_project": 1,
    "work_on_project": None,
    "start_business": 1,
    "operate_business": 0,
    "accept_opportunity": 0,
    "decline_opportunity": 0,
    "respond_to_event": None,
}
"""Every action type with its time. None means that the target's definition sets it, so it cannot be tuned."""

ACTION_TYPES = tuple(ACTION_TIMES)
