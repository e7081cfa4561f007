id: story
title: Story
variables: {gold: {start: 0, label: Gold}}
scenes:
  start:
    text: The lamp in the lighthouse has gone out again. You have {gold}.
    choices:
      continue: {text: Continue, do: gold += 1, reply: You climb another flight of the iron stairs.}
      leave: {text: Leave, goto: end}
  end: {text: The end., ending: win}
achievements:
  first: {name: First, when: gold > 0}
