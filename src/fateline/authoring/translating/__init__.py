"""Making and updating the PO files that translators work on."""
