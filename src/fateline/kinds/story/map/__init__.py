"""A story drawn with its findings, as a web page, DOT or Mermaid."""
