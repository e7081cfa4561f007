id: sunny-intervals-island
title: "Sunny Intervals: Bank Holiday"
kind: world-graph
description: Three ferries, an empty island and a heatwave. Five hundred people are on their way.
duration: 25 minutes
catalogue: _seaside.yaml

cash: 2200
days: 18
arrivals: {every: 1, most: 500}

map: |
  ~~~~~~~~~~~~~~~~~~~~E~~~~~~~~~~~~~~~~~~~~~
  ~~~~~~~~~~,,,,,,,,,,=,,,,,,,,,~~~~~~~~~~~~
  ~~~~~~,,,,,,,,,,,,,,=,,,,,,,,,,,,,~~~~~~~~
  ~~~~,,,,....T.......=.......T...,,,,~~~~~~
  ~~~,,,..............=.............,,,#~~~~
  ~~,,,...=========================...###~~~
  ~~,,....=.....=.....=.....=.....=....##~~~
  ~,,,.T..=.....=.....=.....=.....=.....,,~~
  ~,,.....=.....=.....=.....=.....=..T..,,~~
  ~,,.....=.....=...=====...=.....=.....,,,~
  ~,,.....=.....=...=...=...=.....=.....,,,~
  E==================.A.===================E
  ~,,.....=.....=...=...=...=.....=.....,,,~
  ~,,.....=.....=...=====...=.~~~.=.....,,,~
  ~,,,.T..=.....=.....=.....=.~~~.=.....,,~~
  ~~,,....=.....=.....=.....=.....=..T.,,,~~
  ~~##....=========================....,,~~~
  ~~###...............=...............,,,~~~
  ~~~##,,,....T.......=.......T....,,,,,~~~~
  ~~~~~,,,,,,,,,,,,,,,=,,,,,,,,,,,,,,,~~~~~~
  ~~~~~~~~,,,,,,,,,,,,,,,,,,,,,,,,,~~~~~~~~~
  ~~~~~~~~~~~~~,,,,,,,,,,,,,,,~~~~~~~~~~~~~~
zones:
  west: {name: West quay, text: The first ferry lands here., x: 0..13}
  middle: {name: The circus, text: Round the Alderman., x: 14..26}
  east: {name: East quay, text: The last ferry leaves from here., x: 27..41}

limits:
  buildings: {big_wheel: 2, depot: 1}
  staff: {attendant: 40}

objectives:
  crowd: {name: Room for everyone, text: Keep 480 guests for three days., when: guests >= 480, for: 360}
  flag:
    name: Win the blue flag
    text: Keep your buildings 85% clean, on average, for two days with 400 guests about.
    when: average(cleanliness) >= 85 and guests >= 400
    for: 240
    do: cash += 1000; start(flag_flying)
  fortune: {name: Retire on it, text: Have 20000 in hand., when: cash >= 20000}

failures:
  overdrawn: {name: Cut off, text: You were in debt for a day and the ferries want paying., when: cash < 0, for: 120}
  mutiny: {name: Questions in the House, text: Five hundred guests went home miserable., when: unhappy >= 500}
  out_of_time: {name: Back to work, text: The holiday is over., when: false}

schedule:
  - {do: start(forecast)}
  - {day: 6, do: enact(heatwave); start(scorcher)}
  - {day: 9, do: repeal(heatwave); end(scorcher)}
  - {day: 12, do: enact(heatwave); start(scorcher)}
  - {day: 15, do: repeal(heatwave); end(scorcher)}

policies:
  heatwave: {name: Hosepipe ban, text: Everyone gets thirsty twice as fast., do: guests.thirst -= 2}

incidents:
  forecast:
    name: The shipping forecast
    text: Heat from day 7, and again from day 13. There will be an inquiry if 500 guests leave miserable.
    severity: info
    lasts: 240
  scorcher: {name: What a scorcher, text: They are drinking anything., kind: weather, severity: major}
  shower: {if: day >= 2 and not policy(heatwave)}
  flag_flying: {name: Blue flag, text: It comes with a grant of 1000., severity: info, lasts: 120}
