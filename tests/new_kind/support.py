from tests.commands import run_fateline

GAME = {
    "formatVersion": 2,
    "catalog": {"title": "Pig"},
    "campaign": {
        "id": "one-round",
        "kindId": "pig",
        "version": "1.0.0",
        "titleKey": "one-round.title",
        "content": {"target": 4, "rounds": 1},
    },
    "strings": {"one-round.title": "One Round of Pig"},
}
SEED = "a"
"""Its first roll is a 4, which wins when it is banked."""


def output_of(*arguments, **options):
    run = run_fateline(*arguments, process=True, **options)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout
