"""The `fateline` command: the only place that opens databases and wires ports."""
