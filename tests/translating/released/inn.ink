# title: The Inn
# stat: mood Mood
# stat: coins 0..9 Coins
CONST HOST = "Old Meg"
VAR coins = 2
VAR mood = "wary"
VAR drink = "ale"
VAR secret = "the cellar"
-> bar
=== bar
{HOST} looks up. {"Rain drums"} on the roof. # sound: rain
You have {coins} {coins == 1:coin|coins}, and {&it rains|it pours}.
You are {weather()}, {describe(coins)}.
She says {"well " + "met"}, and pours {drink}. {shout("hello there")}
~ temp pet = "cat"
A {pet} sleeps, {"curled {coins > 1:up|down} in {coins} knots"}. {"a " + drink + " stain"} {"odd \| bar"}
{secret == "the cellar": She winks.}
{twice()}
{greet("Bob")} and {greet("Al") + drink}, {greet(drink)} {"No. " + 3}
* [Order {drink}]
    ~ drink = "wine"
    ~ mood = "merry"
    ~ coins--
    You feel {mood}. {"Mr " + HOST} {"{HOST} nods"}
* [Ask {HOST} about {weather()}] "{"Nothing"}," she says.
    {coins} left, {coins * 2} halves.
+ [Leave] -> END
- -> bar
=== function weather()
{coins > 1:
    ~ return "soaked"
}
~ return "damp"
=== function describe(n)
{n:
- 1: nearly broke
- else: well off
}
=== function shout(what)
{what}!
=== function twice()
Once.
Twice.

=== function greet(n)
~ return "Hello, " + n
