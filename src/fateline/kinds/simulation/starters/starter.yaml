id: starter-id
title: Starter Title
kind: simulation
description: Twenty weeks to find work, learn a trade and put something by.

start: {cash: 300}
weeks: 20
lose_when: eviction == evicted or satiety == 0

goals:
  nest_egg: {name: A nest egg, text: Have 2000 in savings., when: savings >= 2000}

rules:
  action_times: {eat: 1, rest: 1}
  drift: {satiety: -15, energy: -10}
  raise_after: 8

homes:
  bedsit: {text: The bed folds up. So does the door., rent: 120}

skills:
  baking: {}

jobs:
  washer_up:
    text: The sink is never empty.
    pay: 190
    promotions:
      baker: {after: 3, performance: 60, needs: skill.baking >= 30}
  baker:
    text: Early starts and warm hands.
    pay: 330
    needs: skill.baking >= 30
    locked: You would have to learn to bake.

courses:
  bread: {name: Bread for beginners, cost: 100, weeks: 3, do: skill.baking += 30}

items:
  radio: {cost: 40, most: 1, effects: happiness += 5}

events:
  wallet:
    name: A wallet on the pavement
    text: It holds sixty in notes and a library card.
    if: week >= 2
    choices:
      return: {text: Take it back., time: 1, say: She is a magistrate. She will remember., do: reputation.town += 10}
      keep: {text: Keep it., say: You avoid the library., do: cash += 60; stress += 10}

achievements:
  risen: {text: Become a baker., when: job == baker}
