# title: The Pedlar
# stat: pack Pack
# stat: purse 0..10 Purse
# stat: title Title
EXTERNAL chime(note, volume, things)
LIST wares = (lamp), rope, salt
LIST omens = raven, comet
VAR pack = ()
VAR purse = 5
VAR title = "nobody"
VAR name = "stranger"
VAR fate = raven
VAR password = "swordfish"
-> market

=== market ===
{greeting()}
- (stall)
<- offer(lamp)
<- offer(rope)
<- offer(salt)
+ [Give your name. # input: name]
    ~ title = "{name} the " + trade()
    They call you {title}.
+ {pack} [Count {pack}.]
    You own {LIST_COUNT(pack)} things, worth {POW(1.5, purse)}.
+ [Pace.] -> pace
+ [Divide the wares.]
    {pack / 2}
+ {password == "swordfish"} [Go home.] -> home
- -> stall

= offer(ware)
+ {pack !? ware} [Buy {ware}.]
    ~ pack += ware
    ~ purse -= 1.25
    ~ fate = comet
    ~ chime("till", 0.5, pack)
    -> stall

=== pace ===
-> pace

=== home ===
The door is open.
# ending: home win
-> END

=== attic ===
Nobody comes here.
-> END

=== function greeting() ===
The market is loud. # sound: crowd
A pedlar waves.

=== function trade() ===
~ return "buyer"
