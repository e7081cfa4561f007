"""The part of an export that runs in the player's browser, under Pyodide."""
