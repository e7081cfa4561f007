# title: The Fair
# id: fair
# stat: coins 0..99 Coins
VAR coins = 5
VAR name = "stranger"
The gate is open.
* [Give your name. # input: name]
- -> green

=== green
{The band tunes up.|The band plays.|The band has gone.} {~A dog barks.|A kite falls.|It smells of onions.|A bell rings.}
+ [Try the stall] -> stall(2, coins) ->
    You step back on to the green with {coins} coins, {name}.
* (fortune) [Have your fortune told]
    # achievement: told; Forewarned; Have your fortune told.
    You will throw a {RANDOM(1, 6)}.
+ {fortune} [Go home]
    # ending: home win
    You were told {TURNS_SINCE(-> fortune)} turns ago. -> END
- -> green

=== stall(stake, ref purse)
~ temp target = RANDOM(2, 5)
- (again) Beat {target}, for {stake} coins.
+ [Throw {&once|again}]
    ~ temp thrown = RANDOM(1, 6)
    A {thrown}. {~Oh.|Well.|There.}
    {thrown > target:
        ~ purse += stake
    }
    -> again
* [Ask for a cushion] He has none. -> again
+ [Leave] ->->
