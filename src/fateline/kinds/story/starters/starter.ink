# title: Starter Title
# id: starter-id
# description: The last ferry leaves at midnight, and the fare is more than you have.
# stat: coins 0..9 Coins

// This is ordinary ink, and opens in Inky. Fateline's own features are tags, like those above.
// A VAR is hidden from the player unless a "stat" tag shows it.
VAR coins = 2
VAR name = "stranger"

// `fateline check` proves an assertion for every way of playing.
# assert: ending stowed: quay.trunk

The last ferry leaves at midnight. The fare is four coins.
"Name?" says the purser, without looking up.
* [Give your name. # input: name]
- "Well, {name}, you have until the bell."
-> quay

=== quay ===
{The ferry knocks against its rope.|A gull looks you over.|The tide is turning.} You have {coins} {coins == 1:coin|coins}.
// A * choice can be taken once, and a + choice again and again. Text in [brackets] shows only in the menu.
+ {coins >= 4} [Pay the fare. # locked: The fare is four coins.]
    ~ coins -= 4
    You cross in the saloon, like anybody.
    # ending: across win
    -> END
* (trunk) [Carry a trunk aboard for an old woman.]
    ~ coins += 1
    She pays you a coin, and remarks that nobody ever watches the stern rope.
+ {coins >= 1} [Play dice with the deckhand. # locked: You have nothing to stake.]
    {RANDOM(1, 2) == 1:
        ~ coins += 2
        Double sixes. He pays up.
    - else:
        ~ coins -= 1
        He has done this before.
    }
* {trunk} [Climb the stern rope.] -> stowed
* [Give up and find a bench.] -> bench
- -> quay

=== stowed ===
You cross under a tarpaulin, with some hens.
# achievement: stowaway; Stowaway; Cross without paying.
# ending: stowed win
-> END

=== bench ===
The ferry's lamp gets smaller. There is another on Tuesday.
# ending: bench loss
-> END
