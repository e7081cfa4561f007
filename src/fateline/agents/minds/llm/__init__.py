"""A language model as a mind, on any endpoint that speaks OpenAI's chat completions."""
