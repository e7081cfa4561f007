"""What the prover needs of a program: its machine, its witnesses and its outline."""
