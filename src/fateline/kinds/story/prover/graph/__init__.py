"""What the prover needs of a story graph: its machine, its witnesses and its outline."""
