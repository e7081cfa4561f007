id: slack-water
title: Slack Water
kind: simulation
description: >-
  Your aunt Ottilie has left you the Signal House in Scarrow, and the bank has left you a year to pay for it.
  You arrive on the last ferry with one bag. Find work, learn a trade or start your own, and try to have a life
  while you do. Eat and rest every week, and don't miss the rent.
duration: 45 minutes
status: The bank's clock is running. There is {cash} in your pocket.

start:
  cash: 520
  home: net_loft
  place: quay
  credentials: school
  traits: [light_sleeper]
  items: [oilskin]
  attributes: {charisma: 45, discipline: 55}
weeks: 52
lose_when: eviction == evicted or health == 0 or satiety == 0

goals:
  signal_house:
    name: The Signal House
    text: Have 13,000 in savings and no debt, and the bank will hand over the key.
    when: savings >= 13000 and debt == 0
    do: happiness += 15
    lasts: 8
  a_name:
    name: A name in town
    text: Rise to a professional post, run the chandlery or the night ferry, or finish the History of Scarrow.
    when: tier >= professional or running(chandlery) or running(night_ferry) or finished(history)
    do: reputation.town += 10
  a_life:
    name: A life
    text: Have a close friend (affinity 60), with health and happiness at 60 or more, for six weeks running.
    when: happiness >= 60 and health >= 60 and exists(player.relationships, affinity >= 60)
    weeks: 6

rules:
  time: 19
  action_times: {eat: 1, rest: 1, search_for_work: 1, move_housing: 3, work_overtime: 3}
  drift: {satiety: -22, energy: -18, happiness: -4, stress: 9, health: -3}
  eat: {satiety: 30, health: 1}
  rest: {energy: 22, stress: -8, happiness: 2}
  exercise: {health: 6, happiness: 5, energy: -8, stress: -4, satiety: -5}
  attendance_weeks: 6
  work_bonus: 5
  raise: 3
  raise_after: 8
  affinity_gain: 6
  relationship_drift: {affinity: -1, resentment: -1}
  strangeness_per_event: 1
  debt_interest: 1.5
  savings_interest: 0.1
  investment_return: 0.6
  borrow_limit: 1500

difficulty: {rivals_search: true}

places:
  quay:
    name: The Quay
    text: Work, lodgings, the market and most of the gossip.
    actions: [career, market, ventures, exercise, socialize, move_housing, pay_bills]
  hill:
    name: The Hill
    text: The bank, the Institute and the town hall. You can get to work from here too.
    actions: [career, school, bank, exercise, socialize, work_on_project]
  skerry:
    name: The Skerry
    text: A rock with a light on it, and one man who prefers it that way.
    time: 2
    to: quay
    needs: step.bell >= 3
    actions: [work, exercise, socialize, work_on_project]

skills:
  seamanship: {}
  cooking: {}
  figures: {name: Bookkeeping}
  writing: {}
  repair: {name: Mending}

traits:
  light_sleeper: {text: You hear every boat that goes out., effects: energy -= 4}
  well_connected: {text: Someone's nephew., effects: charisma += 10}

employers:
  harbour: {name: Scarrow Harbour Trust, staff: [maud]}
  hotel: {name: The Grand Atlantic, staff: [bruno]}
  council: {name: The town hall, staff: [pell]}
  gazette: {name: The Scarrow Gazette, staff: [ines]}

jobs:
  archive_clerk:
    text: Four centuries of minutes, filed by dampness. There is one desk, and you are not the only one who wants it.
    employer: council
    pay: 315
    time: 9
    positions: 1
    promotions:
      bookkeeper: {after: 4, performance: 65, needs: skill.figures >= 30}
  fish_gutter:
    text: Cold, quick and honest. Cats follow you home.
    employer: harbour
    pay: 300
    time: 9
    overtime: 25
    promotions:
      deckhand: {after: 4, performance: 65, needs: skill.seamanship >= 30}
  kitchen_porter:
    text: Two hundred covers, one working tap.
    employer: hotel
    pay: 285
    time: 8
    promotions:
      line_cook: {after: 4, performance: 65, needs: skill.cooking >= 30}
  proofreader:
    text: Short hours at your own table, and the paper's misprints on your conscience.
    employer: gazette
    pay: 250
    time: 5
    remote: true
    overtime: 15
    promotions:
      reporter: {after: 4, performance: 65, needs: skill.writing >= 30}
  courier:
    text: Scarrow has eleven hundred steps, and everyone lives at the top.
    pay: 290
    time: 8
    commission: 15
    needs: has(bicycle)
    locked: You would need a bicycle.
    dismissals:
      on_foot: {when: not has(bicycle), warnings: 2, say: A courier needs wheels.}
  deckhand:
    text: Ropes, tickets and other people's seasickness.
    employer: harbour
    tier: skilled
    pay: 410
    time: 9
    helped_by: {energy: 0.1}
    needs: skill.seamanship >= 30
    locked: You would have to learn boats.
    promotions:
      ferry_mate: {after: 6, performance: 70, needs: passed(mates_ticket)}
  line_cook:
    text: You have the fish station, and opinions about butter.
    employer: hotel
    tier: skilled
    pay: 400
    time: 9
    bonus: 20
    needs: skill.cooking >= 30
    locked: You would have to learn to cook.
    promotions:
      sous_chef: {after: 6, performance: 70, needs: passed(french_kitchen)}
  bookkeeper:
    text: The town's accounts balance. Nobody knows why.
    employer: council
    tier: skilled
    pay: 405
    time: 9
    helped_by: {stress: -0.1}
    needs: skill.figures >= 30
    locked: You would have to learn bookkeeping.
    promotions:
      assessor: {after: 6, performance: 70, needs: passed(marine_law)}
  reporter:
    text: Births, wrecks and marrows.
    employer: gazette
    tier: skilled
    pay: 340
    time: 6
    remote: true
    overtime: 15
    needs: skill.writing >= 30
    locked: They would want to see that you can write.
  ferry_mate:
    text: The captain has the hat. You have the boat.
    employer: harbour
    tier: professional
    pay: 640
    time: 10
    needs: passed(mates_ticket)
    locked: It takes a mate's ticket.
    dismissals:
      absent: {when: attendance < 60, warnings: 1, severance: 1, say: The ferry sails whether you come or not.}
    promotions:
      harbour_pilot: {after: 10, performance: 85, chance: 20}
  sous_chef:
    text: You do the work and Bruno does the shouting.
    employer: hotel
    tier: professional
    pay: 620
    time: 10
    bonus: 30
    needs: passed(french_kitchen)
    locked: It takes the French Kitchen diploma.
    promotions:
      head_chef: {after: 10, performance: 85, chance: 20}
  assessor:
    name: Assessor of wrecks
    text: Whatever washes up, you say whose it is.
    employer: council
    tier: professional
    pay: 620
    time: 9
    needs: passed(marine_law)
    locked: It takes the diploma in marine law.
    promotions:
      treasurer: {after: 10, performance: 85, chance: 20}
  harbour_pilot:
    text: Ships the size of the town do as you say.
    employer: harbour
    tier: senior
    pay: 860
    time: 10
    positions: 1
    needs: tier >= professional and passed(mates_ticket)
    locked: Pilots are chosen from the mates.
  head_chef:
    text: Now you do the shouting.
    employer: hotel
    tier: senior
    pay: 850
    time: 11
    positions: 1
    needs: tier >= professional and passed(french_kitchen)
    locked: Head chefs are chosen from the sous-chefs.
  treasurer:
    name: Town treasurer
    text: You find out why the accounts balance.
    employer: council
    tier: senior
    pay: 830
    time: 9
    positions: 1
    needs: tier >= professional and passed(marine_law)
    locked: Treasurers are chosen from the assessors.
  light_keeper:
    name: Keeper of the light
    text: Trim the lamp, wind the clock, and when the bell rings, answer.
    employer: harbour
    tier: skilled
    pay: 480
    time: 7
    positions: 1
    needs: step.bell >= 4
    locked: That post is in Anselm's gift.

courses:
  boat_handling:
    text: Knots, tides and how to fall in properly. Leads to work as a deckhand.
    cost: 180
    weeks: 5
    credential: certificate
    do: skill.seamanship += 32; offer(deck_berth)
  plain_cookery:
    text: Stock, pastry and fourteen things to do with a herring. Leads to work as a cook.
    cost: 180
    weeks: 5
    credential: certificate
    do: skill.cooking += 32; offer(fish_station)
  double_entry:
    text: Everything that goes in comes out somewhere. Leads to work as a bookkeeper.
    cost: 180
    weeks: 5
    credential: certificate
    do: skill.figures += 32; offer(ledger_desk)
  writers_circle:
    name: Thursday writers
    text: Six people and a kettle. Helps with the Gazette, and with longer work.
    cost: 90
    weeks: 4
    time: 1
    do: skill.writing += 30; creativity += 5
  mates_ticket:
    name: Mate's ticket
    text: Navigation, and the law of who hits whom. Study every week.
    cost: 620
    weeks: 9
    study: 1
    attendance: 75
    max_stress: 85
    seats: 6
    credential: diploma
    needs: skill.seamanship >= 30
    locked: Learn boat handling first.
    do: skill.seamanship += 30
  french_kitchen:
    name: The French Kitchen
    text: Five mother sauces and one terrifying father. Study every week.
    cost: 620
    weeks: 9
    study: 1
    attendance: 75
    max_stress: 85
    credential: diploma
    needs: skill.cooking >= 30
    locked: Learn plain cookery first.
    do: skill.cooking += 30
  marine_law:
    text: Flotsam, jetsam, lagan and derelict. Study every week.
    cost: 620
    weeks: 9
    study: 1
    attendance: 75
    max_stress: 85
    credential: diploma
    needs: skill.figures >= 30
    locked: Learn double entry first.
    do: skill.figures += 30

homes:
  net_loft:
    name: The net loft
    text: A mattress above the sailmaker's. Meals are included, and are herring.
    rent: 150
    utilities: 45
    comfort: 30
    safety: 45
    happiness: -3
    risk: 6
    landlord: gunn
  hulk:
    name: The hulk
    text: A dead trawler on the mud. Level twice a day.
    rent: 70
    utilities: 55
    transport: 15
    cost: 40
    comfort: 10
    safety: 15
    rest: -20
    health: -10
    happiness: -8
    commute: 1
    risk: 25
  back_room:
    name: Mrs Gunn's back room
    text: A real bed, and a list of rules on the back of the door.
    rent: 175
    utilities: 45
    deposit: 120
    comfort: 58
    safety: 70
    rest: 15
    happiness: 3
    landlord: gunn
  cliff_cottage:
    text: A long walk, and worth it. Wheels would save the bus fare.
    rent: 165
    utilities: 50
    transport: 30
    deposit: 200
    comfort: 72
    safety: 55
    commute: 1
    rest: 30
    health: 5
    happiness: 8
    risk: 10
    units: 1
  crescent_flat:
    name: A flat on the Crescent
    text: High ceilings, hot water, and neighbours who nod.
    rent: 270
    utilities: 60
    deposit: 400
    comfort: 90
    safety: 90
    commute: -1
    rest: 35
    happiness: 12
    needs: tier >= skilled or reputation.town >= 25
    locked: The agent asks, politely, who you are.

items:
  oilskin: {name: Ottilie's oilskin, text: It still holds her shape., cost: 60, most: 1, effects: health += 3}
  bicycle:
    text: Saves any fares, and gets you work as a courier. Wants oiling now and then.
    cost: 130
    most: 1
    vehicle: true
    effects: health += 3
    upkeep: {every: 8, cost: 6, wear: 8, breaks: 30, check: {skill: repair, attribute: discipline, difficulty: 5}}
  wireless: {text: Dance bands and gale warnings., cost: 55, most: 1, effects: happiness += 3}
  kettle: {text: Most things look better from the other side of a cup of tea., cost: 20, most: 1, effects: stress -= 3}
  eiderdown: {text: You stop hearing the boats., cost: 85, most: 1, effects: energy += 6}
  sea_boots: {text: Dry feet., cost: 50, most: 1, effects: health += 4, upkeep: {every: 16, cost: 4, wear: 6, breaks: 10}}
  geranium: {text: It asks for very little., cost: 8, most: 1, effects: happiness += 2, upkeep: {every: 5, time: 0, wear: 15, breaks: 60}}
  good_suit: {text: For interviews and funerals., cost: 160, most: 1, effects: charisma += 10}
  typewriter:
    text: The e sticks, but you write better on it.
    cost: 120
    most: 1
    durability: 200
    effects: skill.writing += 5
    upkeep: {every: 20, cost: 8, wear: 10}
  toolbox: {text: Nothing is broken. It is only waiting., cost: 75, most: 1, effects: skill.repair += 25}
  knives: {name: A roll of knives, text: Nobody else may touch them., cost: 95, most: 1, effects: skill.cooking += 8}
  sextant: {text: Tells you where you were a few minutes ago., cost: 140, most: 1, effects: skill.seamanship += 8}
  fiddle: {text: A joy to you., cost: 110, most: 1, effects: [happiness += 5, creativity += 5]}
  stove: {name: Paraffin stove, text: Heat that you can smell., cost: 45, most: 1, running_cost: 4, effects: [health += 4, happiness += 2]}
  cat: {name: Admiral the cat, text: He will consider your application., cost: 15, resale: 0, running_cost: 5, effects: [happiness += 6, stress -= 5], needs: not has(cat), locked: He would never allow another.}
  dinghy:
    text: Twelve feet of your own. It counts as transport, and it is a start on a ferry.
    cost: 380
    most: 1
    running_cost: 6
    vehicle: true
    effects: happiness += 5
    upkeep: {every: 12, cost: 15, wear: 6, breaks: 20}
  tide_book: {name: Ottilie's tide book, text: The margins are fuller than the pages., cost: 900, most: 1, resale: 300, effects: [wisdom += 10, skill.writing += 5], needs: step.letters >= 4, locked: The bookseller says that it is being kept for someone.}

projects:
  mend_nets:
    name: Mend the fleet's nets
    text: Slow, sociable work. The Trust pays 190.
    sessions: 3
    needs: not started(mend_nets)
    locked: They will last the year now.
    do: cash += 190; skill.repair += 15; reputation.town += 3
  walks:
    name: Twelve Walks from Scarrow
    text: A pamphlet for trippers. The Gazette will pay 520.
    cost: 30
    sessions: 6
    needs: not started(walks)
    locked: There is no thirteenth walk.
    do: cash += 520; skill.writing += 20; reputation.town += 4
  skiff:
    name: Rebuild a skiff
    text: Buy a wreck, sell a boat. It should fetch 1,250.
    cost: 180
    sessions: 10
    needs: skill.repair >= 15 and not started(skiff)
    locked: It takes some skill at mending, and there is only the one wreck.
    do: cash += 1250; skill.repair += 20; skill.seamanship += 10
  serial:
    name: A serial for the Gazette
    text: Smugglers, in twelve parts. It pays 1,400.
    cost: 60
    sessions: 12
    needs: skill.writing >= 20 and not started(serial)
    locked: Get something shorter into print first. Ines will take only one serial.
    do: cash += 1400; skill.writing += 25; reputation.town += 6
  history:
    name: The History of Scarrow
    text: The book that Ottilie never finished. A publisher promises 3,800.
    cost: 250
    sessions: 22
    needs: skill.writing >= 45 and not started(history)
    locked: You are not yet the writer that it needs, or you have begun it already.
    do: cash += 3800; reputation.town += 20; skill.writing += 20

businesses:
  whelk_stall:
    text: Vinegar, pins and a striped awning.
    cost: 320
    revenue: 150
    expenses: 98
    closes_below: -150
    needs: not running(whelk_stall)
    locked: The town can face only so many whelks.
  smokehouse:
    text: Turns herring that nobody wants into kippers that everybody does.
    cost: 900
    revenue: 380
    expenses: 285
    closes_below: -300
    needs: not running(smokehouse)
    locked: The neighbours would not stand a second.
  chandlery:
    text: Rope, paint and credit. Whoever owns it knows everyone.
    cost: 1900
    revenue: 700
    expenses: 540
    closes_below: -500
    needs: (running(smokehouse) or skill.figures >= 30) and not running(chandlery)
    locked: The owner will sell, once, to someone who has run a smokehouse or can keep books.
  night_ferry:
    text: One crossing, after the last one. You would be surprised who needs it.
    cost: 1500
    revenue: 520
    expenses: 340
    closes_below: -400
    needs: has(dinghy) and skill.seamanship >= 30 and not running(night_ferry)
    locked: The one licence goes to someone with a boat, who can handle it.

characters:
  maud: {name: Maud Tregear, text: The ferry's captain. She has never been seen to hurry., role: captain, affinity: 15, trust: 10, found: {place: quay}}
  gunn: {name: Mrs Gunn, text: "Your landlady. She knew your aunt, and is deciding whether to hold it against you.", role: landlady, affinity: 10, resentment: 15, found: {place: quay}}
  bruno: {name: Bruno Salvi, text: "Chef at the Grand Atlantic. He came for one summer, thirty years ago.", role: chef, affinity: 20, found: {place: quay}}
  wren: {name: Wren Okafor, text: "Mends engines, swims all winter, and laughs before the end of the joke.", role: mechanic, affinity: 25, trust: 15}
  ines: {name: Ines Varga, text: "Edits the Gazette, and writes most of its letters.", role: editor, affinity: 15, respect: 10, found: {place: hill}}
  pell: {name: Mr Pell, text: The town clerk. He irons his newspaper., role: clerk, affinity: 5, respect: 20, found: {place: hill}}
  adeyemi: {name: Dr Adeyemi, text: The only doctor. She prescribes walks and usually comes too., role: doctor, affinity: 15, trust: 25, found: {place: hill}}
  tam: {name: Tam Reekie, text: Has a scheme., role: chancer, affinity: 30, found: {place: quay, if: not flag.tam_gone}}
  anselm: {name: Anselm, text: Keeps the light. Speaks about once a tide., role: keeper, affinity: 20, trust: 30, found: {place: skerry}}

rivals:
  crake:
    name: Jasper Crake
    cash: 700
    attributes: {discipline: 52}
    traits: [well_connected]

offers:
  deck_berth: {name: A berth on the ferry, text: Maud is a deckhand short., job: deckhand, weight: 0, weeks: 4, needs: tier <= skilled, locked: You are past that now.}
  fish_station: {name: The fish station, text: Bruno has just sacked someone., job: line_cook, weight: 0, weeks: 4, needs: tier <= skilled, locked: You are past that now.}
  ledger_desk: {name: A desk at the town hall, text: Mr Pell has heard that you can add., job: bookkeeper, weight: 0, weeks: 4, needs: tier <= skilled, locked: You are past that now.}
  mates_berth: {name: Mate of the ferry, text: Your ticket has been noticed., job: ferry_mate, if: passed(mates_ticket) and tier < professional and employed and weeks_employed >= 24, weeks: 4}
  second_stove: {name: Second in the kitchen, text: Your diploma has been noticed., job: sous_chef, if: passed(french_kitchen) and tier < professional and employed and weeks_employed >= 24, weeks: 4}
  wreck_office: {name: The Wreck Office, text: Your diploma has been noticed., job: assessor, if: passed(marine_law) and tier < professional and employed and weeks_employed >= 24, weeks: 4}
  the_light: {name: The light, text: Anselm is tired., job: light_keeper, weight: 0, weeks: 6, contested: true}
  cottage_let: {name: A winter let, text: "The cliff cottage, with no deposit.", home: cliff_cottage, cost: 0, if: week == 14 and home != cliff_cottage, weeks: 4}
  bursary: {name: The Ottilie Marsh bursary, text: Boat handling for nothing. She never mentioned it., course: boat_handling, cost: 0, weight: 0, weeks: 5, needs: not passed(boat_handling), locked: You have passed it already.}
  tams_stall: {name: Tam's whelk stall, text: "Going cheap, and quickly.", business: whelk_stall, cost: 190, weight: 0}
  supper: {name: Supper at Wren's, text: Bring nothing. She means it., meet: wren, if: "week in [3, 17, 31, 45]", weeks: 2, do: happiness += 6}

chains:
  bell: {name: The bell under the harbour}
  letters: {name: Ottilie's letters, carries_over: true}

events:
  # The bell: four steps, any of which can be refused.
  bell_heard:
    name: A bell at slack water
    text: At the dead of the tide, when the harbour stops moving, you hear a church bell. Scarrow's church has no bell. The sound comes up through the quay.
    if: week >= 5
    weight: 40
    chain: bell
    choices:
      count: {text: Count the strokes., say: Nineteen. You write it on your hand., do: "advance(); later(bell_archive, 4)"}
      ignore: {text: It is a buoy. Go to bed., say: It is certainly a buoy., do: stop()}
  bell_archive:
    name: Old Scarrow
    text: Mr Pell does not look up. "Nineteen households," he says. "The sea took the old town in a night. There is a box, if you have the afternoon."
    weight: 0
    chain: bell
    choices:
      read: {text: Read the whole box., time: 3, say: Someone has been here before you. The pencil notes are your aunt's., do: "advance(); skill.writing += 8; respect.pell += 10; later(bell_crossing, 5)"}
      leave: {text: You don't have the afternoon., say: He puts it back without surprise., do: stop()}
  bell_crossing:
    name: The lowest tide of the year
    text: Maud says that tonight you can walk to the Skerry along the old high street. She says it as she might say that you can lick a railing in January.
    weight: 0
    chain: bell
    choices:
      walk:
        text: Walk it.
        time: 2
        check: {skill: seamanship, attribute: resilience, difficulty: 20}
        success: {say: "Doorsteps, a pump, a tower lying on its side. At the far end a man is holding out a towel.", do: "advance(); affinity.anselm += 15; later(bell_answer, 5)"}
        failure: {say: The tide turns early. A man with a boathook lands you on the Skerry like a cod., tone: negative, do: "advance(); health -= 15; affinity.anselm += 5; later(bell_answer, 5)", lasts: 3}
      row: {text: Row over instead., needs: has(dinghy), locked: You have no boat., say: The street passes under you in the lamplight., do: "advance(); affinity.anselm += 10; later(bell_answer, 5)"}
      stay: {text: Stay on dry land., say: You hear the bell less after that., do: stop()}
  bell_answer:
    name: What the keeper does
    text: '"They ring to ask if the town is still here," Anselm says. "Somebody rings back. It was your aunt, when my arm was bad." He holds out the rope.'
    weight: 0
    chain: bell
    choices:
      ring: {text: Ring nineteen., say: The harbour is silent. Then the tide comes in like someone turning over in bed., tone: absurd, do: "advance(); happiness += 12; reputation.town += 8; offer(the_light)", lasts: 10}
      refuse: {text: Put your hands in your pockets., say: He rings it himself. It takes him a long time., do: stop(); stress += 8}

  # The letters go on from one game to the next. The last reaches only someone who comes back to Scarrow.
  letter_one:
    name: A letter from Ottilie
    text: She left a bundle with the postmistress, to be sent when you seemed to need one. "The herring gets better," it says. "No, it doesn't. Learn boats. I have arranged something."
    if: step.letters == 0 and week >= 2
    weight: 60
    chain: letters
    step: 1
    do: advance(); offer(bursary); happiness += 5
  letter_two:
    name: A second letter
    text: '"By now you are working too hard and have no friends. I know because I did it first. Enclosed is forty. Spend it on somebody."'
    if: step.letters == 1 and week >= 14
    weight: 40
    chain: letters
    step: 2
    choices:
      spend: {text: Take Wren to the Grand Atlantic., time: 1, say: She eats like a stoker and asks real questions., do: advance(); affinity.wren += 15}
      keep: {text: Put it towards the house., say: You can hear exactly what she would say., do: advance(); cash += 40}
  letter_three:
    name: A third letter
    text: '"I could have paid off the house, you know. But then you would have sold it from a distance, and never seen the place. There is one more of these. You would have to come all over again to get it."'
    if: step.letters == 2 and week >= 28
    weight: 60
    chain: letters
    step: 3
    do: advance(); wisdom += 5
  letter_four:
    name: The last letter
    text: The postmistress is waiting at the ferry with a parcel. "There," says the note. "I knew you liked it here."
    if: step.letters == 3 and week <= 4
    weight: 500
    chain: letters
    step: 4
    do: advance(); give(tide_book); cash += 300

  # Neglect.
  hungry: {name: Light-headed, text: The quay tilts. You can't remember your last proper meal. Eat., if: satiety < 25, weight: 200, again_after: 3, do: health -= 10}
  exhausted: {name: Asleep on your feet, text: You wake on the fish dock with a gull on you. Rest., if: energy < 12, weight: 200, again_after: 3, do: health -= 20; discipline -= 2}
  frayed:
    name: The last straw
    text: A drawer sticks, and you find that you are shouting at it.
    if: stress >= 75
    weight: 150
    again_after: 5
    choices:
      stop: {text: Take two days off from everything., time: 4, say: The drawer opens quite easily., do: stress -= 25, lasts: 3}
      push: {text: Push through., say: You push., tone: negative, do: health -= 15; happiness -= 10, lasts: 3}
  fever:
    name: Harbour fever
    text: You are hot, then cold, then briefly convinced that you are a mooring.
    if: health < 45
    weight: 100
    again_after: 8
    choices:
      doctor: {text: Send for Dr Adeyemi., cost: 60, time: 1, say: She brings something brown. It works., do: health += 15; affinity.adeyemi += 8, lasts: 4}
      sweat: {text: Sweat it out., say: It takes its time., tone: negative, do: health -= 12; energy -= 15}
  gunn_waits:
    name: Mrs Gunn on the stairs
    text: She is not asking about the rent. She is just standing there, in the way of the stairs.
    if: "arrears > 0 and home in [net_loft, back_room]"
    weight: 200
    again_after: 8
    choices:
      scrub: {text: Offer to scrub them., time: 3, say: "She pays you for it, then looks at the money.", do: cash += 70; affinity.gunn += 5}
      window: {text: Use the window., say: She has heard of windows., tone: negative, do: resentment.gunn += 20; stress += 10}
  casual_work: {name: A day on the coal boat, text: They take anyone who is standing near it., if: not employed and week >= 3, weight: 80, again_after: 3, do: cash += 55; energy -= 10}
  prospectus: {name: A prospectus, text: "The bank is selling shares in the new pier. Invest 500 and it pays a dividend every couple of months, but you will never see the 500 again.", if: week >= 6 and week <= 16 and invested < 500, weight: 40}
  dividend: {name: The pier pays, text: "A cheque, smelling faintly of chips.", if: invested >= 500, weight: 150, again_after: 7, tone: positive, do: cash += 170}
  bank_writes: {name: The bank writes, text: It hopes that you are well. It has underlined the figure., if: debt >= 500, weight: 30, again_after: 10, do: stress += 12}

  # Work.
  crake_card:
    name: Jasper Crake
    text: A man in a beautiful coat gives you his card. He is new here too, he says, and has always fancied the Signal House. For flats.
    if: week <= 6
    weight: 80
    choices:
      civil: {text: Wish him luck., say: '"I shan''t need it," he says warmly.', do: charisma += 2}
      rude: {text: Use the card to scrape your boot., say: Half the quay sees it. It does you no harm at all., do: reputation.town += 4; flag.feud = true}
  crake_rumour:
    name: Something Crake said
    text: It is going round that you mean to sell up to a hotel chain. It is going round in Crake's turn of phrase.
    if: flag.feud and week >= 15
    weight: 25
    choices:
      gazette: {text: Ask Ines to print the truth., needs: affinity.ines >= 30, locked: You don't know the editor well enough., say: She runs it beside a photograph of Crake and a gull., tone: positive, do: reputation.town += 8}
      face:
        text: Have it out with him in the Mermaid.
        time: 1
        check: {attribute: charisma, difficulty: 45, helped_by: {reputation.town: 0.5}}
        success: {say: He ends up buying the round., tone: positive, do: reputation.town += 8}
        failure: {say: He is so nice about it., tone: negative, do: reputation.town -= 5; stress += 10}
      wait: {text: Let it blow over., say: Most of it does., do: reputation.town -= 2}
  crake_offer:
    name: Crake makes an offer
    text: Five hundred, today, for first refusal on the house if you should fall short. "You lose nothing," he says, "unless you lose."
    if: week >= 30
    weight: 25
    choices:
      sign: {text: Sign., say: The money is real. So is the way that Mrs Gunn stops saying good morning., do: cash += 500; reputation.town -= 15; happiness -= 12; flag.signed = true, lasts: 6}
      refuse: {text: Give him back his pen., say: You feel about a foot taller., do: happiness += 8; discipline += 3, lasts: 4}
  extra_shift:
    name: Somebody is off sick
    text: Everyone is looking at you, in the way of people who have already said no.
    if: employed
    again_after: 9
    choices:
      cover: {text: Cover for them., time: 3, say: It is noticed., do: cash += 70; energy -= 8}
      home: {text: Look at the floor., say: It is a good floor.}
  bad_name:
    name: Word gets round
    text: Two sackings, in a town this size. Whoever takes you on from now on will pay half.
    if: counter.job_terminated >= 3  # A dismissal counts twice: once for the job and once for the last pay.
    weight: 5000
    tone: negative
    do: wages *= 0.5
    lasts: 52
  herring_glut: {name: The herring are in, text: "Every hand in town is wanted, and wages are up for a fortnight.", if: employed and week >= 8, again_after: 26, do: wages *= 1.2}
  short_time: {name: Short time, text: Trade is slack and so are the pay packets., if: employed and week >= 12, again_after: 26, do: wages *= 0.85}
  overboard:
    name: Passenger overboard
    text: A man leans out to photograph a seal, and joins it.
    if: job in [deckhand, ferry_mate, harbour_pilot]
    weight: 25
    choices:
      line:
        text: Throw the line.
        check: {skill: seamanship, difficulty: 25, critical_by: 45}
        critical: {say: It drops over him like a hoop at a fair. He turns out to own a bank., tone: positive, do: cash += 250; reputation.town += 8}
        success: {say: Second throw. Maud nods., tone: positive, do: respect.maud += 15; reputation.town += 4}
        failure: {say: You hit the seal. Maud gets him out., tone: negative, do: stress += 10}
      jump: {text: Go in after him., say: Brave and unnecessary. You both have to be rescued., do: health -= 10; reputation.town += 6}
  critic:
    name: A man dining alone
    text: He has ordered the turbot and is writing under the tablecloth. Bruno has gone to lie down.
    if: job in [kitchen_porter, line_cook, sous_chef, head_chef]
    weight: 25
    choices:
      cook:
        text: Cook it yourself.
        check: {skill: cooking, attribute: creativity, difficulty: 35}
        success: {say: '"Worth the ferry," says the guide. Bruno has it framed.', tone: positive, do: cash += 120; affinity.bruno += 15; skill.cooking += 5}
        failure: {say: '"Ambitious," says the guide.', tone: negative, do: happiness -= 8; skill.cooking += 3}
      wake: {text: Wake Bruno., say: He is magnificent. Afterwards he cries., do: affinity.bruno += 8}
  missing_column:
    name: An item in the accounts
    text: Every year since 1703 the town has paid four shillings for "rope, answering". Nobody has ever queried it.
    if: job in [archive_clerk, bookkeeper, assessor, treasurer]
    weight: 25
    choices:
      query: {text: Query it., say: 'Mr Pell takes off his glasses. "Thorough," he says, and it is paid anyway.', do: skill.figures += 5; respect.pell += 10}
      pass: {text: Initial it., say: Mr Pell brings you a biscuit., do: affinity.pell += 12}
  misprint: {name: A misprint, text: "The Gazette reports that the mayor has been re-erected. Sales double, and there is a bonus.", if: "job in [proofreader, reporter]", weight: 25, tone: absurd, do: cash += 60; affinity.ines += 8}
  exam_nerves:
    name: A mock examination
    text: You turn the paper over. It appears to be for some other course.
    if: exists(player.education.enrollments, status == "active")
    again_after: 14
    choices:
      cram: {text: Sit up with the books., time: 2, say: Around three it begins to make sense., do: intelligence += 3; energy -= 8}
      shrug: {text: It is only a mock., say: You dream about it., do: stress += 10}

  # Trade.
  trippers: {name: An excursion steamer, text: Four hundred trippers come ashore wanting something in vinegar., if: running(whelk_stall), again_after: 12, tone: positive, do: revenue.whelk_stall *= 1.6}
  bad_whelk:
    name: A bad whelk
    text: An alderman has been unwell, at length, and remembers where he lunched.
    if: running(whelk_stall)
    choices:
      pay: {text: Send a hamper., cost: 70, say: He recovers enough to eat it.}
      deny: {text: Blame the hotel., say: Trade suffers and so does Bruno., tone: negative, do: revenue.whelk_stall *= 0.5; affinity.bruno -= 10, lasts: 4}
  smoke_fire:
    name: More smoke than usual
    text: It takes the town some time to notice that the smokehouse is on fire.
    if: running(smokehouse)
    weight: 15
    choices:
      builder: {text: Pay a builder., cost: 260, say: He has it done in a week.}
      myself: {text: Rebuild it yourself., time: 4, needs: skill.repair >= 15, locked: You would not know where to start., say: "It leans, but it smokes.", do: skill.repair += 5}
      limp: {text: Work round the hole., say: The kippers taste of roof., tone: negative, do: revenue.smokehouse *= 0.7, lasts: 4}
  kipper_order: {name: An order from the capital, text: A grand shop wants your kippers in a box with a crest on it., if: running(smokehouse), again_after: 20, tone: positive, do: revenue.smokehouse *= 1.25, lasts: 3}
  on_the_slate:
    name: On the slate
    text: The fleet has had a bad month. The skippers stand in your chandlery, not asking for credit.
    if: running(chandlery)
    weight: 25
    choices:
      give: {text: Open the slate., say: Most of them will pay. All of them will remember., do: revenue.chandlery *= 0.85; reputation.town += 12, lasts: 3}
      cash: {text: Cash only., say: They pay in small coins and silence., do: reputation.town -= 8}
  night_fare: {name: A fare at midnight, text: "Nineteen passengers, all dripping. They pay in very old silver.", if: running(night_ferry), weight: 40, tone: absurd, do: cash += 380}
  blank_page:
    name: Stuck
    text: The work sits on the table. You have cleaned everything else in the room.
    if: exists(player.projects, status == "in_progress")
    again_after: 14
    choices:
      walk: {text: Walk to the point and back., time: 2, say: The answer is waiting at the second stile., do: creativity += 3; happiness += 5}
      stare: {text: Stare at it until it gives in., say: It is a draw., do: stress += 10; discipline += 2}
  fan_letter: {name: A reader writes, text: She has found two errors and could not put it down., if: finished(walks) or finished(serial), weight: 15, tone: positive, do: happiness += 10; cash += 80, lasts: 3}

  # People.
  winter_swim:
    name: Wren goes swimming
    text: There is ice on the steps. "It's lovely once you can't feel it," she says.
    if: knows(wren)
    again_after: 20
    choices:
      in: {text: Get in., time: 1, say: You make a noise that you have never made. You feel wonderful for days., tone: positive, do: affinity.wren += 10; resilience += 3; happiness += 8}
      towel: {text: Hold the towel., say: Somebody has to., do: affinity.wren += 3}
  wren_engine: {name: Wren calls by, text: "She mends three things that you had not known were broken, and shows you how.", if: affinity.wren >= 50, weight: 20, tone: positive, do: skill.repair += 15}
  maud_wheel: {name: Take her in, text: Maud steps back from the wheel without a word and starts peeling an orange., if: affinity.maud >= 40, weight: 20, tone: positive, do: skill.seamanship += 12; trust.maud += 10}
  gunn_thaws: {name: A second kipper, text: Mrs Gunn puts it on your plate as if by accident. The rent is somehow less this month., if: "affinity.gunn >= 40 and home in [net_loft, back_room]", weight: 20, again_after: 20, tone: positive, do: rent *= 0.8, lasts: 4}
  bruno_sunday: {name: Sunday at Bruno's, text: It begins at noon. You are allowed to stir., if: affinity.bruno >= 40, weight: 20, again_after: 20, tone: positive, do: skill.cooking += 8; satiety += 20; happiness += 6}
  ines_pencil: {name: The blue pencil, text: Ines cuts your best paragraph. It is better., if: affinity.ines >= 35, weight: 20, do: skill.writing += 12}
  pell_secret: {name: Mr Pell's other life, text: "He breeds canaries, and has named one after you. It is not the best one.", if: affinity.pell >= 30, weight: 20, tone: absurd, do: happiness += 8; trust.pell += 20}
  doctors_walk: {name: Doctor's orders, text: Nine miles. She talks the whole way and is not out of breath., if: affinity.adeyemi >= 30, weight: 20, again_after: 15, do: health += 10; stress -= 10, lasts: 4}
  tam_scheme:
    name: Tam has a scheme
    text: It involves a hundred and fifty of your money and a quantity of seaweed.
    if: week >= 7 and not flag.tam_gone
    weight: 15
    choices:
      back: {text: Put in the money., cost: 150, say: He writes you a receipt on a beer mat., do: "affinity.tam += 15; later(tam_returns, 6)"}
      pass: {text: Say no., say: He takes it well. He has had practice.}
  tam_returns:
    name: News of the seaweed
    text: Tam wants to see you behind the ice house.
    weight: 0
    choices:
      go:
        text: Go and hear it.
        chance:
          boom: {weight: 2, say: The French are putting it on their faces. He is as surprised as you are., tone: positive, do: cash += 480; trust.tam += 20}
          bust: {weight: 2, say: There is only a note. It says that he has always admired you., tone: negative, do: flag.tam_gone = true; happiness -= 6}
          stall: {weight: 1, say: "There is no money. There is, however, a whelk stall.", do: offer(tams_stall)}
  stray:
    name: A cat
    text: He is on your bed, and gives the impression of having been there first.
    if: not has(cat) and week >= 4
    weight: 15
    choices:
      keep: {text: Move over., say: His name is Admiral., tone: positive, do: give(cat)}
      out: {text: Put him out., say: "He sits across the street, where you can see him."}
  admirals_gift: {name: A gift, text: Admiral has brought you a lobster. You decide not to ask., if: has(cat), again_after: 25, tone: absurd, do: satiety += 15; happiness += 4}
  ceilidh:
    name: A dance at the lifeboat house
    text: They are short of a fiddler and of everything else.
    if: week >= 6
    again_after: 18
    choices:
      play: {text: Play., time: 2, needs: has(fiddle), locked: You have no fiddle., say: Nobody is sober enough to mind., tone: positive, do: cash += 40; reputation.town += 6; happiness += 10}
      dance: {text: Dance., time: 2, say: Maud steers you like a barge., do: affinity.maud += 8; happiness += 8}
      stay: {text: Stay in., say: You can hear it from your bed.}

  # The town and the weather.
  purse:
    name: A purse on the steps
    text: Eighty in notes, and Mrs Gunn's library ticket.
    choices:
      return: {text: Take it back., say: "She counts it twice, and then says your name correctly.", do: affinity.gunn += 20; reputation.town += 4}
      keep: {text: Keep it., say: She mentions it at breakfast for a month., do: cash += 80; stress += 12, lasts: 4}
  gale:
    name: The maroon goes up
    text: A coaster is on the bar, and the lifeboat is two hands short.
    if: week >= 10
    again_after: 26
    choices:
      crew:
        text: Take an oar.
        time: 2
        check: {skill: seamanship, attribute: resilience, difficulty: 25, helped_by: {has.oilskin: 0.1}, disaster_by: 35}
        success: {say: All six are brought off. You don't buy your own drink until spring., tone: positive, do: reputation.town += 12; skill.seamanship += 5; flag.lifeboat = true}
        failure: {say: You are sick from the slip to the bar and back. But you went., do: reputation.town += 5; energy -= 15}
        disaster: {say: An oar breaks two of your ribs., tone: negative, do: reputation.town += 8; health -= 25, lasts: 4}
      tea: {text: Make tea for those who do., time: 1, say: Forty-one cups., do: reputation.town += 2}
      sleep: {text: Pull up the blanket., say: You don't sleep., do: happiness -= 5}
  leak:
    name: Water through the ceiling
    text: It has found your pillow.
    if: home_quality < 40
    again_after: 18
    choices:
      fix: {text: Get up there with some tar., time: 2, say: It moves to somewhere less important., do: skill.repair += 6}
      pay: {text: Pay a man., cost: 45, say: He sucks his teeth and fixes it.}
      bucket: {text: A bucket., say: Plink., tone: negative, do: energy -= 10; health -= 5, lasts: 3}
  tooth:
    name: A tooth
    text: It has been trying to get your attention for some time.
    if: week >= 9
    choices:
      dentist: {text: The dentist on the mainland., cost: 140, time: 2, say: He has a picture of a lake on the ceiling.}
      pliers: {text: Wren has pliers., say: It is over quickly. She keeps the tooth., do: health -= 10; affinity.wren += 6}
  regatta:
    name: Regatta day
    text: There is a hundred and twenty for the first boat round the Skerry, and a ham for the greasy pole.
    if: week >= 20 and week <= 34
    weight: 25
    choices:
      race:
        text: Enter the dinghy.
        time: 2
        needs: has(dinghy)
        locked: You have no boat.
        check: {skill: seamanship, difficulty: 35}
        success: {say: You beat Crake by a length., tone: positive, do: cash += 120; reputation.town += 8}
        failure: {say: You finish after the prize-giving., do: happiness += 4}
      pole:
        text: Try the pole.
        time: 1
        chance:
          ham: {say: You have never been so proud of anything., tone: positive, do: satiety += 25; happiness += 10; reputation.town += 3}
          splash: {weight: 2, say: The Gazette gets a very clear picture., do: happiness += 4}
      watch: {text: Watch from the wall., say: A good day., do: happiness += 4}
  auction:
    name: Unclaimed goods
    text: The Wreck Office is selling a locked trunk, unopened, for sixty.
    if: week >= 8
    again_after: 24
    choices:
      bid:
        text: Buy it.
        cost: 60
        chance:
          fiddle: {say: "A fiddle, in a nightshirt.", tone: positive, do: give(fiddle)}
          sextant: {say: "A sextant, and a diary that stops suddenly.", tone: positive, do: give(sextant)}
          boots: {weight: 2, say: Two hundred left boots., tone: absurd}
      pass: {text: Keep your hands down., say: Tam gets it.}
  coal_price: {name: Coal is up, text: So is everything that has ever been near it., if: week >= 16, again_after: 30, do: rent *= 1.12; prices *= 1.15, lasts: 3}
  sale: {name: Closing-down sale, text: The market's third this year. Everything is a quarter off., again_after: 22, do: prices *= 0.75}
  the_house: {name: The Signal House, text: You walk up and look through the shutters. Her cup is still on the table. You walk down faster than you came., if: week >= 3 and savings < 13000, again_after: 24, do: discipline += 2; happiness += 4}
  fog: {name: Fog, text: For three days the town is a rumour. People say good morning to bollards., weight: 8, again_after: 13, do: stress -= 4}
  fine_spell: {name: A fine spell, text: The old people distrust it., weight: 8, again_after: 11, do: happiness += 6, lasts: 1}
  rain: {name: Rain, text: It comes from the side., weight: 8, again_after: 9, do: happiness -= 4, lasts: 1}
  quiet: {name: A quiet week, text: The tide comes in. After some thought it goes out., weight: 3, again_after: 2}
  tide_late: {name: The tide is late, text: By forty minutes. The Harbour Trust has written to someone., if: strangeness >= 30, tone: absurd, do: wisdom += 2}

headlines:
  ferry: {text: "The Gazette: FERRY ON TIME. Inquiry ordered."}
  marrow: {text: "The Gazette: MARROW DISQUALIFIED."}
  gull: {text: "The Gazette: GULL TAKES MAYOR'S LUNCH, HAT."}
  steps: {text: "The Gazette: STEPS RECOUNTED. One more than last year."}
  herring: {text: "The Gazette: HERRING. Pages 2 to 9."}
  lamp: {text: "The Gazette: SECOND STREET LAMP DIVIDES TOWN."}
  visitor: {text: "The Gazette: VISITOR SEEN."}
  crake: {text: "The Gazette: MR CRAKE UNVEILS PLAQUE TO MR CRAKE.", if: week >= 10}
  low_water: {text: "The Gazette: CHIMNEY SMOKE AT LOW WATER. Nothing to worry about, says Trust.", if: strangeness >= 20}
  census: {text: "The Gazette: CENSUS FINDS NINETEEN EXTRA HOUSEHOLDS.", if: strangeness >= 35}
  local: {text: "The Gazette: LOCAL PERSON DOES WELL. They mean you.", if: reputation.town >= 30}
  flats: {text: "The Gazette: PLANS LODGED FOR SIGNAL COURT. Six flats, subject to a vacancy.", if: flag.signed}
  auction: {text: "The Gazette: SIGNAL HOUSE. Bank sets a date.", if: week >= 42 and savings < 13000}

achievements:
  local: {name: Not a visitor, text: Reach a standing of 40 in the town., when: reputation.town >= 40}
  top: {name: The top of the steps, text: Hold a senior post., when: tier == senior}
  magnate: {name: Fish magnate, text: Run three businesses at once., when: "count(player.businesses, status == \"operating\") >= 3"}
  author: {name: In print, text: Finish Ottilie's history., when: finished(history)}
  lifeboat: {name: All six, text: Bring a crew off the bar., when: flag.lifeboat}
  friends: {name: A full table, text: Have three close friends., when: "count(player.relationships, affinity >= 60) >= 3"}
  answered: {name: Still here, text: Answer the bell., when: step.bell >= 4, hidden: true}
  returned: {name: You liked it here, text: Come back for the last letter., when: step.letters >= 4, hidden: true}
