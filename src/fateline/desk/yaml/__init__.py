"""What an editor is told of YAML sources, as far as their shapes say it. A kind adds what its names mean."""
