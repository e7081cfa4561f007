id: starter-id
title: Starter Title
kind: world-graph
description: A pond, a path and one lemonade stand. Make a day out of it.

cash: 400
days: 10
arrivals: {every: 4, most: 100}

# . grass   , sand   = path   ~ water   # rock   E the gate
map: |
  ......T.......,,~~~~
  ..LL.........,,~~~~~
  E============,,~~~~~
  .....=......=.,,~~~~
  .T...=......=..,,,~~
  .....========....,,,
  ..........T.........
legend:
  L: {building: stand}
  T: {scenery: tree}

objectives:
  takings: {name: Take 2500, when: revenue >= 2500}
  crowd: {name: Have 80 guests at once, when: guests >= 80}
failures:
  broke: {name: A day in debt, when: cash < 0, for: 120}

needs:
  thirst: {drift: -3}
  fun: {drift: -4}

products:
  lemonade: {price: 2, cost: 0.5, do: thirst += 600, litter: cups}
  boat_ride: {price: 3, do: fun += 700}

buildings:
  stand: {name: Lemonade stand, size: 2x1, cost: 80, upkeep: 4, sells: lemonade}
  jetty: {beside: water, cost: 120, upkeep: 6, sells: boat_ride, time: 2, staff: {attendant: 1}}
  bench: {cost: 15, time: 2}

scenery:
  tree: {nearby: {looks: 10}}

staff:
  attendant: {cost: 10, wage: 8}
  sweeper: {cost: 10, wage: 6, does: {clean: 1}}

incidents:
  cups: {name: Dropped cups, after: cleanliness += 20}
  shower: {name: A shower of rain, severity: info, chance: 0.3, lasts: 20..40, do: guests.fun -= 80}

achievements:
  spotless: {text: Sweep up 100 cups., when: cleaned >= 100}
