"""Making other people's text safe to print."""

from fateline.core.plain_text import harmless as harmless
