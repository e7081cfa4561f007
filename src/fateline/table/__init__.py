"""The table service: people and AI players share one session at a table. The server and exports both run it.

It has no transport and opens nothing. It is handed its sessions, its store and its clock.
"""
