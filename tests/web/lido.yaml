id: lido
title: The Lido
kind: world-graph
cash: 500
day: 20
arrivals: {every: 2, most: 12}

map: |
  ..KK....,~~
  E=======,~~
  ........,,~
  ....T...,,~
  .........,~
legend:
  K: {building: kiosk}
  T: {scenery: tree}
zones:
  shore: {on: sand}

objectives:
  dive: {name: Sell five dives, when: progress.dive >= 5}
failures:
  broke: {name: In the red, text: The bank has closed you., when: cash < 0}
schedule:
  - {do: start(letter)}

needs:
  thirst: {drift: -3}
  fun: {start: 100}
guests:
  bather: {stay: 100000, cash: 1000}
products:
  squash: {price: 1.5, do: thirst += 600}
  dive: {price: 2, do: fun += 700; progress.dive += 1}
buildings:
  kiosk: {size: 2x1, cost: 80, sells: squash}
  board: {name: Diving board, size: 2x1, beside: water, cost: 100, sells: dive, time: 1, staff: {lifeguard: 1}}
  folly: {name: <img src=x onerror=alert(1)>, text: <b>Bold</b> & dear., cost: 500, upkeep: 100000}
scenery:
  tree: {}
staff:
  lifeguard: {cost: 10}
incidents:
  letter: {text: <script>alert(1)</script>, severity: info}
