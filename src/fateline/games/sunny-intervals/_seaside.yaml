# What the three Sunny Intervals scenarios share. A day is 120 ticks, and a need runs from 0 to 1000.

terrain:
  path: {name: Promenade, text: Guests would always rather walk here., build: false, cost: 1}
  grass: {text: Firm enough for anything.}
  sand: {text: Gets into everything.}
  deck: {name: Decking, text: Planks with a view of the sea between them., cost: 2}
  water: {name: Sea, text: Bracing., walk: false, build: false}
  rock: {name: Rocks, text: Belong to the gulls., walk: false, build: false}

scenery:
  palm: {name: Hardy palm, text: Has survived forty winters out of spite., nearby: {looks: 15}}
  statue: {name: The Alderman, text: Points out to sea. Nobody knows at what., nearby: {looks: 30, radius: 4}}

legend:
  "-": deck
  T: {scenery: palm}
  A: {scenery: statue}

needs:
  thirst: {text: Sea air is mostly salt., drift: -2}
  hunger: {text: It was a long way on the coach., drift: -2, start: 550..1000}
  comfort: {text: Falls faster after tea., drift: -1, urgency: 1400}
  fun: {text: What they came for., drift: -3, start: 550..900, urgency: 800}

conditions:
  damp: {text: Rain raises it and tea lowers it.}

opinions:
  mood: {name: Postcard, text: What they will tell the people at home.}

tastes:
  thrills: {}
  quiet: {}
  sweet: {}

guests:
  family:
    text: Two adults, three children and one map.
    share: 3
    cash: 45..80
    stay: 500..800
    patience: 50..90
    needs: {fun: {drift: -4}}
    tastes: {sweet: 60..100, thrills: 30..80, quiet: 0..30}
    caution: 6
  student:
    text: Will walk a mile to save ten pence.
    share: 2
    cash: 25..50
    stay: 500..900
    patience: 60..120
    needs: {hunger: {drift: -3}}
    tastes: {thrills: 70..100, quiet: 0..20}
    thrift: 35
    walking: 1
    quality: 0
  pensioner:
    text: Remembers when all this was better.
    share: 2
    cash: 40..70
    stay: 600..900
    patience: 90..150
    needs: {fun: {drift: -1}, comfort: {drift: -2}}
    tastes: {quiet: 70..100, thrills: 0..10}
    walking: 4
    queueing: 2
    quality: 2
    looks: 3

products:
  tea:
    text: Strong enough to stand the spoon in.
    price: 1.5
    cost: 0.4
    tags: quiet
    do: thirst += 550; comfort -= 40; damp -= 30
  lemonade: {text: Contains no lemons., price: 2, cost: 0.6, tags: sweet, do: thirst += 700; comfort -= 40}
  chips:
    text: Open or wrapped.
    price: 3
    cost: 1.2
    do: hunger += 750; thirst -= 40; mood += 5
    litter: wrappers
  cornet:
    name: Ice cream
    text: A flake is extra. The gull is included.
    price: 2
    cost: 0.7
    tags: sweet
    do: hunger += 250; fun += 150; sweet -= 25; thrills += 10
    litter: wrappers
  cream_tea:
    text: Staff are forbidden to say which goes on first.
    price: 5
    cost: 1.8
    tags: quiet
    do: hunger += 700; thirst += 500; damp -= 60; mood += 10
  penny: {name: Spend a penny, text: Inflation., price: 0.5, prices: 0..1.5, do: comfort += 1000}
  deckchair: {name: Deckchair hire, text: Unfolding it is your own affair., price: 1, do: fun += 250; quiet -= 10}
  tokens:
    name: Bag of tokens
    text: Every one of them comes back.
    price: 2
    cost: 0.3
    do: fun += 500; thrills -= 15; sweet += 10
  round: {name: Round of golf, text: Mind the windmill., price: 2.5, cost: 0.2, do: fun += 700; mood += 5}
  voyage:
    name: Pedalo trip
    text: 'Come in, number nine.'
    price: 3
    cost: 0.3
    do: fun += 800; thirst -= 60; damp += 20
  slide: {name: Go on the slide, text: Mat provided., price: 2.5, cost: 0.2, do: fun += 750; thrills -= 20; sweet += 15}
  turn:
    name: Turn on the wheel
    text: On a clear day you can see the car park.
    price: 4
    cost: 0.4
    do: fun += 1000; mood += 15

buildings:
  tea_hut:
    text: Tea and lemonade. Needs an attendant.
    size: 2x1
    cost: 120
    upkeep: 6
    sells: [tea, lemonade]
    time: 2
    staff: {attendant: 1}
  chip_shop:
    text: Fills them up. Needs an attendant, a porter to bring potatoes, and a bin nearby.
    size: 2x2
    beside: path
    cost: 220
    upkeep: 10
    sells: chips
    time: 2
    stock: 150
    staff: {attendant: 1}
    nearby: {risk: 0.02, radius: 3}
  ice_cream_van:
    name: Ice cream van
    text: Has not moved since 1974. A porter refills it.
    cost: 90
    upkeep: 4
    sells: cornet
    time: 2
    stock: 100
  lavatories: {text: The one thing everybody asks for., size: 2x1, cost: 100, upkeep: 5, sells: penny, time: 2}
  tea_rooms:
    text: Food and drink at one sitting. Needs two attendants, and a handyman to build it.
    size: 3x2
    cost: 600
    upkeep: 20
    work: 60
    sells: cream_tea
    time: 1
    staff: {attendant: 2}
    nearby: {looks: 15}
  shelter:
    text: Somewhere free to sit, which keeps the contented out of other queues.
    cost: 40
    upkeep: 1
    tags: quiet
    time: 3
    do: damp -= 20
  deckchairs:
    text: Cheap amusement. Sand only.
    size: 2x1
    on: sand
    cost: 60
    upkeep: 2
    tags: quiet
    sells: deckchair
    time: 3
  arcade:
    text: Earns well and runs itself, but spoils the neighbourhood.
    size: 2x2
    cost: 300
    upkeep: 12
    tags: thrills
    sells: tokens
    time: 2
    nearby: {noise: 20}
  crazy_golf:
    text: Nine holes, none of them fair. Grass only. A handyman builds it.
    size: 3x2
    on: grass
    cost: 350
    upkeep: 8
    work: 40
    sells: round
    time: 2
  pedalos:
    text: Shaped like swans. Must touch the sea, and needs an attendant.
    size: 2x1
    beside: water
    cost: 260
    upkeep: 8
    sells: voyage
    time: 2
    staff: {attendant: 1}
  helter_skelter:
    name: Helter-skelter
    text: Up the stairs, down the outside. A handyman builds it.
    size: 2x2
    cost: 500
    upkeep: 14
    work: 60
    tags: thrills
    sells: slide
    time: 1
    nearby: {noise: 10}
  big_wheel:
    text: Draws trade to everything around it. Needs two attendants, and a long time to build.
    size: 3x3
    cost: 1800
    upkeep: 40
    work: 200
    tags: [thrills, quiet]
    sells: turn
    time: 1
    staff: {attendant: 2}
    nearby: {demand: 30, looks: 20, radius: 5}
  bandstand:
    text: Free to hear. Those within earshot forget their needs a little.
    size: 2x2
    cost: 400
    upkeep: 20
    work: 40
    tags: quiet
    time: 1
    do: fun += 60; mood += 2
    nearby: [{drift: 1, radius: 4}, {looks: 15, radius: 4}]
  litter_bin:
    text: Takes what is dropped within three cells. Emptied nightly.
    cost: 25
    upkeep: 1
    bin: {takes: wrappers, holds: 60}
  floral_clock:
    text: Right twice a day. Makes its neighbours more attractive.
    cost: 150
    upkeep: 3
    nearby: {looks: 35, radius: 4}
  depot:
    name: Council depot
    text: All staff work faster, and it brings in the maintenance contract.
    size: 2x2
    cost: 450
    upkeep: 15
    helps: [build, clean, restock]

staff:
  attendant: {text: Serves at the building where posted., cost: 20, wage: 12}
  sweeper: {text: Clears up wrappers and whatever the gulls have done., cost: 20, wage: 10, does: {clean: 1}}
  porter: {text: Refills whatever is running low., cost: 20, wage: 10, does: {restock: 25}}
  handyman: {text: Builds and mends. Sucks his teeth first., cost: 40, wage: 18, does: {build: 2}}

incidents:
  wrappers: {text: Dirties a building until a sweeper comes., after: cleanliness += 20}
  gulls:
    text: They have taken a roof, and guests are keeping away. A sweeper can move them on.
    kind: security
    severity: major
    where: building
    if: served >= 200
    chance: 0.03
    cooldown: 240
    lasts: 120..200
    fixed_by: clean
    priority: 2
    do: cleanliness -= 30
    after: cleanliness += 30
  fault:
    name: Ominous creak
    text: Guests are keeping away until a handyman has had a look.
    kind: breakdown
    severity: major
    where: building
    if: day >= 3 and not policy(maintenance)
    chance: 0.02
    cooldown: 360
    fixed_by: build
    priority: 4
    after: wear += 40; cash -= 15
  shower:
    name: Passing shower
    text: It is passing very slowly.
    kind: weather
    severity: info
    if: day >= 2
    chance: 0.3
    cooldown: 240
    lasts: 20..50
    do: guests.damp += 40; guests.fun -= 80; guests.mood -= 5
  contract:
    name: Contract signed
    text: With a depot in town, the council will see to wear and creaks for 24 a day.
    severity: info
    if: buildings.depot >= 1 and not policy(maintenance)
    lasts: 60
    do: enact(maintenance)
  contract_lapsed:
    text: No depot, no maintenance.
    severity: info
    if: buildings.depot == 0 and policy(maintenance)
    lasts: 60
    do: repeal(maintenance)

policies:
  maintenance:
    name: Maintenance contract
    text: Every building is kept in repair, for 24 a day.
    if: buildings.depot >= 1
    cost: 50
    do: buildings.wear += 1; cash -= 0.2

achievements:
  tidy: {name: Keep it tidy, text: Sweep up 500 messes., when: cleaned >= 500}
  packed: {name: Not a towel's width, text: Have 250 guests at once., when: guests >= 250}
  variety:
    name: All the fun
    text: 'Run an arcade, a helter-skelter and a big wheel.'
    when: buildings.arcade and buildings.helter_skelter and buildings.big_wheel
  soaked:
    name: Mustn't grumble
    text: Have a hundred guests who are mostly wet.
    hidden: true
    when: guests >= 100 and average(damp) >= 75
