id: starter-id
title: Starter Title
description: The last ferry leaves at midnight, and the fare is more than you have.

variables:
  coins: {start: 2, min: 0, max: 9, label: Coins}  # A label shows it to the player.
  knows_rope: false                                # Without one, it is hidden.

scenes:
  arrival:
    text: >
      The last ferry leaves at midnight. The fare is four coins.

      You turn out your pockets on the quay and count twice.
    goto: quay

  quay:
    text: The ferry knocks against its rope. You have {coins} {coins == 1:coin|coins}.
    choices:
      pay:
        text: Pay the fare.
        needs: coins >= 4
        locked: The fare is four coins.
        do: coins -= 4
        goto: across
      carry:
        text: Carry a trunk aboard for an old woman.
        once: true
        do: coins += 1; knows_rope = true
        reply: She pays you a coin, and remarks that nobody ever watches the stern rope.
      dice:
        text: Play dice with the deckhand.
        needs: coins >= 1
        locked: You have nothing to stake.
        chance:
          won: {do: coins += 2, reply: Double sixes. He pays up.}
          lost: {do: coins -= 1, reply: He has done this before.}
      rope:
        text: Climb the stern rope.
        if: knows_rope
        goto: stowed
      stay:
        text: Give up and find a bench.
        goto: bench

  across:
    text: You cross in the saloon, like anybody.
    ending: win

  stowed:
    text: You cross under a tarpaulin, with some hens.
    ending: win

  bench:
    text: The ferry's lamp gets smaller. There is another on Tuesday.
    ending: loss

achievements:
  stowaway:
    name: Stowaway
    description: Cross without paying.
    when: ending == stowed

# `fateline check` proves these, for every way of playing.
assertions:
  - reachable: across
  - {ending: stowed, implies: knows_rope}
