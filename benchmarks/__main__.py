"""Every benchmark, one after another, beside the peers that install here.

    python -m benchmarks [NAME...]  # default: all. A name is the first word of a script's, such as `ink`

Each prints its own figures. The exit code is 1 if one missed a target or could not run. Keep the machine quiet.
"""

import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECORDED = HERE.parents[1] / "shared"


def commands():
    ours = {path.stem: ["-m", f"benchmarks.{path.stem}"] for path in sorted(HERE.glob("[a-z]*.py"))}
    return {"story_speed": [str(RECORDED / "bench" / "story_speed.py")]} | ours


def main(asked):
    known = {name.partition("_")[0]: command for name, command in commands().items()}
    if unknown := [name for name in asked if name not in known]:
        sys.exit(f"There is no benchmark {unknown[0]!r}. Choose among: {', '.join(known)}.")
    if not RECORDED.is_dir():
        print("The recorded games in ../shared are not here, so the benchmarks that play them will fail.")
    outcomes = {}
    for name in asked or known:
        print(f"\n== {name}", flush=True)
        began = time.monotonic()
        code = subprocess.run([sys.executable, *known[name]], cwd=HERE.parent, check=False).returncode
        outcomes[name] = code, time.monotonic() - began
    print()
    for name, (code, seconds) in outcomes.items():
        print(f"{name:12}{seconds:5.0f} s  {'missed a target, or failed' if code else 'ran'}")
    return int(any(code for code, _ in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
