"""`python -m fateline`."""

from fateline.cli.app import main

main()
