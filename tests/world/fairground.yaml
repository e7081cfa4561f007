id: fairground
title: Fairground
kind: world-graph
cash: 3000
day: 15
arrivals: {every: 1, most: 25}

map: |
  ..T..SS..,~
  E========,~
  .C..=..B.,~
  ....=.RR.,,
  .#..=.RR..O
legend:
  S: {building: stall}
  C: {building: cart}
  B: {building: bin}
  R: {building: ride}
  T: {scenery: tree}
  O: {terrain: grass, gate: both}
zones:
  west: {x: 0..3, reach: 1, holds: 6}
  shore: {on: sand}

objectives:
  early: {when: served >= 15, for: 3, do: unlock(tower); cash += 10; enact(sale); start(brawl)}
  points: {when: progress.points >= 100000}
failures:
  ruin: {when: cash < -100000, do: raised += 1}
locked: tower
limits: {buildings: {tower: 2}, staff: {hand: 6}}
schedule:
  - {tick: 20, do: 'buildings.ride.wear -= 100; start(brawl, west, 3); guests.child.fun -= 100'}
  - {tick: 45, if: average(thirst) > 0, do: repeal(sale); end(brawl); lock(tower); buildings.wear += 30}

needs:
  thirst: {drift: {0: -5, 500: -20}, critical: 100}
  fun: {drift: -12, urgency: {0: 900, 300: 200, 700: 0}}
conditions: {dizzy: {}}
opinions: {mood: {start: -10..10}}
tastes: {sweet: {}}
guests:
  adult: {cash: 3..30, stay: 20..90, patience: 3..15, without: dizzy, waits: 0}
  child: {share: 2, cash: 0..12, stay: 40..70, patience: 0..8, queueing: -1, loyalty: 0, waits: 3}

products:
  pop: {price: 1, cost: 0.25, tags: sweet, do: thirst += 400; sweet -= 20, litter: cups, mess: 2}
  water: {price: 0.5, time: 1, do: thirst += 300; progress.points += 1}
  go: {price: 2, do: 'fun += 600; dizzy += 30; start(sick, guest)'}
buildings:
  stall: {size: 2x1, cost: 20, upkeep: 1.01, sells: [pop, water], stock: 6, queue: 4, staff: {clerk: 1}}
  cart: {cost: 10, sells: pop, time: 0, do: wear -= 4; queue.cart.mood -= 1, nearby: {noise: 5, risk: 3}}
  ride: {size: 2x2, cost: 50, work: 5, sells: go, doors: [[0, 2], [-1, 0]], do: 'start(creak, building, 2)'}
  bench: {cost: 1, time: 4, outside: shore}
  bin: {cost: 2, bin: {takes: cups, holds: 4}}
  shed: {cost: 5, work: 2, helps: [clean, build], near: {zones: west, most: 5}}
  tower: {cost: 9, beside: path, nearby: [{demand: 40, buildings: cart}, {drift: 3, guests: child}]}
scenery:
  tree: {nearby: {looks: 20}}
staff:
  clerk: {cost: 1, wage: 0.7}
  hand: {cost: 2, wage: 1, pace: 2, does: {clean: 1, build: 2, restock: 2, service: 1}}

incidents:
  cups: {after: cleanliness += 10}
  sick: {kind: spill, severity: major, lasts: 2..9, fixed_by: clean, after: mood -= 5}
  creak: {fixed_by: build, until: 'min(wear, ride) > 90 and tick > 60', after: wear += 10}
  brawl: {where: zone, severity: critical, chance: 4, cooldown: 6, lasts: 1..30, fixed_by: service, do: guests.mood -= 1}
  leak: {where: building, if: sum(stock) > 2 or max(queue) > 3, chance: 2, fixed_by: restock, do: cleanliness -= 9}
  gust: {if: not happening(brawl), chance: 9, weight: 3, do: end()}
policies:
  sale: {if: cash > 0, cost: 3, repeal_cost: 1, do: guests.mood += 1; buildings.cleanliness += 1}
achievements:
  busy: {when: guests.child >= 3 and resolved >= 1}
