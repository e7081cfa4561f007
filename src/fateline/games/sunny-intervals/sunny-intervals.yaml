id: sunny-intervals
title: Sunny Intervals
kind: world-graph
description: You are the new Entertainments Officer at Mussel Cove. The last one left a shelter, a debt and some notes.
duration: 10 minutes
featured: true
catalogue: _seaside.yaml

cash: 700
days: 16
arrivals: {every: 4, most: 140}

map: |
  ##....T........T.....###
  #......................#
  ...========....=====....
  ...=......=....=...=....
  E=======================
  ...=...S..=..A.=...=....
  ...=......=....=...=.T..
  .T.=================....
  ,,,,,,,,,,=,,,,,,,,,,,,,
  ,,,,,,,,,,=,,,,,,,,,,,,#
  ~~,,,,,,,,,,,,,,,,,,,~~#
  ~~~~~~,,,,,,,,,,~~~~~~~~
  ~~~~~~~~~~~~~~~~~~~~~~~~
legend:
  S: {building: shelter}
zones:
  beach: {text: From the promenade to the tide line., on: sand}
  green: {name: The green, text: Above the sea wall., y: 0..7}

locked: [chip_shop, ice_cream_van, tea_rooms, arcade, crazy_golf, pedalos, helter_skelter, big_wheel, bandstand, depot]

objectives:
  1_tea:
    name: Put the kettle on
    text: Build a tea hut, then hire an attendant for it.
    when: buildings.tea_hut >= 1 and staff.attendant >= 1
    do: unlock(chip_shop); unlock(ice_cream_van); start(about_chips)
  2_basics:
    name: Feed them
    text: Build a chip shop, and lavatories for afterwards.
    when: buildings.chip_shop >= 1 and buildings.lavatories >= 1
    do: cash += 200; unlock(arcade); unlock(pedalos); start(about_fun)
  3_sweep:
    name: Sweep up
    text: Hire a sweeper and clear 25 messes.
    when: cleaned >= 25
    do: unlock(crazy_golf); unlock(bandstand); start(about_builders)
  4_crowd:
    name: Fill the cove
    text: Keep 120 guests for a whole day. They leave early when a need runs out.
    when: guests >= 120
    for: 120
  5_profit:
    name: Balance the books
    text: Have 2500 in hand.
    when: cash >= 2500

failures:
  overdrawn: {name: The bank has written, text: You were in debt for two days., when: cash < 0, for: 240}
  out_of_time: {name: End of the season, text: The coaches have stopped coming., when: false}

schedule:
  - {do: start(welcome)}

incidents:
  welcome:
    name: A note in the shelter
    text: '"They will want tea first. Guests walk to whatever suits them best; you only build, staff and price it."'
    severity: info
    until: met("1_tea")
  about_chips:
    name: A note in the tea caddy
    text: '"Chips next. They run out unless you have a porter, and the wrappers want a sweeper."'
    severity: info
    lasts: 240
  about_fun:
    name: A note in the fryer
    text: '"Bored people go home. Give them deckchairs or an arcade, and build again wherever the queue is long."'
    severity: info
    lasts: 240
  about_builders:
    name: A note in the broom cupboard
    text: '"The big things do not put themselves up. Get a handyman. Do not lend him money."'
    severity: info
    lasts: 240
