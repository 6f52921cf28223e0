"""What to tell a user whose model name went to Ollama but was meant for another provider."""

import difflib
import re

from simplebench.providers.registry import PROVIDERS

# Ollama's library has none of these names.
_HOSTED_NAMES = {
    r"(gpt-\d|chatgpt-|codex-|o\d(-|$))[^:/]*": "openai",
    r"claude-[^:/]*": "anthropic",
    r"gemini-[^:/]*": "gemini",
    r"deepseek-(chat|reasoner)": "deepseek",
    r"grok-[^:/]*": "litellm/xai",
    r"([a-z-]+\.)?(anthropic|amazon|meta|mistral|cohere|openai)\.[^/]+|arn:aws.*": "bedrock",
    r"(mistral|xai|cohere|vertex_ai|together_ai|fireworks_ai|cerebras|perplexity)/.+": "litellm",
}


def other_provider_advice(name: str) -> str:
    """Empty unless the name looks like another provider's model."""
    for pattern, provider in _HOSTED_NAMES.items():
        if re.fullmatch(pattern, name, re.IGNORECASE):
            return f"For the hosted model, use --model {provider}/{name}."
    if name.lower().endswith(".gguf") and not name.startswith("hf.co/"):
        return "To run a GGUF file, serve it with llama-server and use --model llama-server/NAME."
    prefix, slash, rest = name.partition("/")
    if slash and re.fullmatch(r"llama[-._]?cpp", prefix, re.IGNORECASE):
        return f"For llama.cpp, use --model llama-server/{rest}."
    close = difflib.get_close_matches(prefix.lower(), PROVIDERS, n=1, cutoff=0.8)
    if slash and close and close[0] != prefix.lower():
        return f"If '{prefix}' is meant as a provider, use --model {close[0]}/{rest}."
    return ""


def missing_model_advice(name: str) -> str:
    return other_provider_advice(name) or f"To get it: ollama pull {name}"
