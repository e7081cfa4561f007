id: sunny-intervals-pier
title: "Sunny Intervals: The Long Pier"
kind: world-graph
description: Grimsea's pier comes with a mortgage, a gale warning and very little room. Put a big wheel on it.
duration: 20 minutes
catalogue: _seaside.yaml

cash: 1100
days: 20
arrivals: {every: 3, most: 260}

map: |
  ..T....=..,,,~~~~~~~~~~~~~~~~~~~~~~~~~
  .......=..,,,~~~~~~~~~~~~~~~~~~~~~~~~~
  .......=...,,,~~~~~~~~~~~~~~~~-------~
  .=======...,,,~~~~~~~~~~~~~~~---------
  .=.....=...,,,~~~~-----~~~~~~---------
  .=..A..=....,,~~~~-----~~~~~~---------
  .=.....=HH..,-----------------=====---
  E==============================---=---
  .=.....=LL..,-----------------=====---
  .=.....=....,,~~~~-----~~~~~~---------
  .=..T..=...,,,~~~~-----~~~~~~---------
  .=======...,,,~~~~~~~~~~~~~~~---------
  .......=...,,,~~~~~~~~~~~~~~~~-------~
  .......=..,,,,~~~~~~~~~~~~~~~~~~~~~~~~
  ##..T..=..,,,~~~~~~~~~~~~~~~~~~~~~~~~~
  ###....E..,,~~~~~~~~~~~~~~~~~~~~~~~~~~
legend:
  H: {building: tea_hut, terrain: grass}
  L: {building: lavatories, terrain: grass}
  T: {scenery: palm, terrain: grass}
  A: {scenery: statue, terrain: grass}
zones:
  front: {name: The front, text: Dry land., x: 0..12}
  neck: {name: The pier, text: A long walk over the water., x: 13..28, on: [deck, path]}
  head: {name: The pier head, text: Licensed for 120 persons., x: 29..37, on: [deck, path], holds: 120}

locked: big_wheel
limits:
  buildings: {arcade: 2, big_wheel: 1, depot: 1, helter_skelter: 2}

buildings:
  big_wheel: {text: 'Must stand on the pier head. Needs two attendants, and a long time to build.', inside: head}

objectives:
  licence:
    name: Impress the harbour board
    text: Serve 6000 guests, and they will license a big wheel.
    when: served >= 6000
    do: unlock(big_wheel); start(licensed)
  wheel: {name: The big wheel, text: Finish one on the pier head., when: buildings.big_wheel >= 1}
  crowd: {name: Make the planks groan, text: Keep 200 guests for two days., when: guests >= 200, for: 240}
  mortgage: {name: Clear the mortgage, text: Have 5000 in hand once the wheel is up., when: cash >= 5000 and met(wheel)}

failures:
  overdrawn: {name: Foreclosed, text: You were in debt for two days., when: cash < 0, for: 240}
  reviews: {name: A piece in the Gazette, text: Three hundred guests went home miserable., when: unhappy >= 300}
  out_of_time: {name: End of the season, text: The mortgage has fallen due., when: false}

schedule:
  - {do: start(terms)}
  - {day: 5, do: start(instalment); cash -= 1000}
  - {day: 7, do: start(gale_warning)}
  - {day: 8, do: start(gale); buildings.wear -= 55; guests.damp += 60}
  - {day: 10, do: start(instalment); cash -= 1000}
  - {day: 12, do: start(gale_warning)}
  - {day: 13, do: start(gale); buildings.wear -= 55; guests.damp += 60}
  - {day: 15, do: start(instalment); cash -= 1000}

incidents:
  terms:
    name: A letter from the bank
    text: They will take 1000 every five days. The Gazette will finish you if 300 guests leave miserable.
    severity: info
    lasts: 240
  instalment: {name: Mortgage paid, text: The bank has taken 1000 and sends its regards., severity: info, lasts: 60}
  gale_warning:
    text: Tomorrow, severe. No building will stand two of these unless a depot keeps it in repair.
    kind: weather
    severity: critical
    lasts: 120
  gale: {text: Everything has lost some of its roof., kind: weather, severity: major, lasts: 60}
  licensed: {name: Licence granted, text: You may build the big wheel., severity: info, lasts: 120}
