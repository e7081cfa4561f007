"""Stories whose one choice never comes to an end, each in another way."""

_ITEMS = ", ".join(f"item{number}" for number in range(300))
_HEAD = f"""
VAR n = 1
VAR text = "ab"
VAR long = "{"word " * 1000}"
LIST small = (red), green, (blue)
LIST large = {_ITEMS}
VAR held = ()
EXTERNAL note(what)
+ [Go] -> away
=== function deeper(x)
~ return deeper(x + 1)
=== function twice(x)
{{x > 0: {{twice(x - 1)}}{{twice(x - 1)}}|word}}
=== function lines(x)
One {{x}}. # tag
Two.
=== function commas(x)
{{x}}{{x > 0:, {{commas(x - 1)}} and}}
=== function tail(x)
{{x > 0:{{tail(x - 1)}}|word}}
=== function same(x)
~ return x
=== function bump(ref x)
~ x++
=== tunnel
-> tunnel ->
->->
=== aside
->->
=== thread
<- thread
-> DONE
=== menu
+ [Again {{n}}] -> END
=== away
"""
_LOOPS = {
    "loop": "",
    "recursion": "{deeper(0)}",
    "wide recursion": "{twice(60)}",
    "recursive tunnel": "-> tunnel ->",
    "recursive thread": "<- thread",
    "tunnels": "-> aside ->",
    "calls": "~ bump(n)\n~ same(n)",
    "choices": "<- menu",
    "fallback": "+ ->\n-",
    "arithmetic": "~ n = (n * 7 + 3) % 11 - MIN(n, 2) / 3",
    "floats": "~ n = FLOOR(n * 1.5 + 0.25) % 7.5 / 1.1",
    "POW": "~ n = POW(n + 1.37, 0.513)",
    "doubling string": "~ text = text + text",
    "doubling built string": '~ text = "{text}{text}"',
    "growing string": '~ text += "c"',
    "built strings": '~ n++\n~ text = "{n} {small} {same(n)}"',
    "nested strings": '~ text = "{text}c"',
    "compared strings": '~ n += (long ? "words") + (n == text) + (n * 0.5 == text)',
    "small lists": "~ held = LIST_INVERT(small) + LIST_MIN(small) - LIST_RANGE(small, 1, 2) ^ (small + 1)",
    "large lists": "~ held = LIST_RANGE(LIST_ALL(large), 2, 290) + 1\n~ held = LIST_RANDOM(held)",
    "printed lists": "{LIST_ALL(large)}",
    "text": "A line of text.",
    "short text": "a <>",
    "changing text": "~ n++\nLine {n}, {&one|two} and {n * 0.5}. # tag {n}",
    "long text": "~ n++\n{n} {long}",
    "hidden text": "~ n++\n{n < 0: {long}}",
    "repeated text": '~ text = "{long}{long}{long}{long}"\n' + "{text}" * 3000,
    "lines from functions": "~ n++\nBefore {lines(n)} after.",
    "nested text": "~ n++\n{commas(n * 500)}",
    "nested blanks": "~ n++\n{tail(n * 900)}",
    "nested text in a string": '~ n++\n~ text = "{commas(n * 50)}"',
    "printed nested strings": '~ text = "{text}c"\n{text}',
    "externals": "~ note(n)",
    "dice": "~ n = RANDOM(1, 6)",
    "seeded dice": "~ SEED_RANDOM(n)\n~ n = RANDOM(1, 1000)",
    "shuffles": "{~a|b|c|d}",
    "counted choices": "{n < 900:\n~ n++\n<- menu\n}\n~ text = CHOICE_COUNT()",
}
RUNAWAYS = {name: f"{_HEAD}{body}\n-> away\n" for name, body in _LOOPS.items()}
