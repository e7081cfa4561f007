"""Random edits to generated stories, and a judge of what becomes of the games in progress.

`structure` is a story in which everything has its true identity. `inventing` makes one and `edits` changes it.
`as_ink` and `as_yaml` write it out. `reading` plays it without Fateline, `expecting` works out from that what a game
may be after an update, and `judging` holds Fateline to it.
"""
