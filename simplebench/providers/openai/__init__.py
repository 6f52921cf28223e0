"""OpenAI's chat API, and the servers that share its format."""
