"""The phrases by which servers name the cause of an error. `refusals` decides when each counts."""


def _any_of(*phrases: str) -> str:
    """The pattern stays text, so that a run without errors never pays to compile it."""
    return "(?i)" + "|".join(phrases)


# What libraries and proxies put in front of the message of the server behind them.
WRAPPERS = _any_of(
    r"(?:\s*(?:[\w.]*(?:Error|Exception)(?::| -)|Error code: \d+ -|Upstream error from [^:]{1,40}:"
    r"|b?['\"]?\{['\"]error['\"]: ?(?:\{['\"]message['\"]: ?)?['\"]))*\s*",
)

# These name the model's output outright, so they also count in a 400.
UNPARSABLE_CALL = _any_of(
    "error parsing tool call",
    "failed to parse (tool call|input at pos)",
    "tool call (parsing|validation) failed",
    "tool_use_failed",
    "invalid sequence as part of ToolUse",
    "does not match the expected .{0,40}format",
)
# Each model family has its own parser in Ollama and llama.cpp. In a 400 the same words would be
# about our request, so they count only in a 500 or within a stream.
PARSER_FAILURE = _any_of(
    r"\b(pars\w+|invalid|malformed|incomplete|unterminated|unclosed|empty|missing|undeclared)"
    r" ([\w-]+ ){0,3}(tool[ _]?call|function[ _](call|name))s?\b(?! id)",
    "XML syntax error",
    "invalid diff: ",
    r"mismatched arg_key",
    r"^(tool|function) \S+ (not found|is not declared)",
    r"^(unknown|undeclared) (\w+ )?(tool|function)\b",
    r"^required argument \S+ is missing",
    r"^parse \w+ call\b",
    r"^\w+ recipient \S+ does not match",
    r"^(missing|malformed|unterminated) (\w+ ){0,2}(wrapper|invoke|parameter)",
    r"^invalid argument( format|: (expected|unterminated))",
    r"^expected (element|')",
    # Go's JSON and XML errors. After other words they are about the link to the model's process.
    r"^(EOF|invalid format)($|['\"]|\.? Received Model Group| Original exception)",
    r"^(invalid character|unexpected end of JSON input|json: cannot unmarshal|xml: )",
    r"^failed to (parse|unmarshal) (JSON|XML|arguments|value for)",
)
# Where one of these comes first, a parser's words after it describe a server that broke.
SERVER_FAILURE = _any_of(
    "error was encountered while running",
    "unexpectedly stopped",
    "process (has terminated|no longer running)",
    "error (reading|unmarshalling)",
    "out of memory",
    "connection (reset|refused|closed)",
    "template",
    "request body",
)
REPETITION = _any_of("token repeat limit")
CONTENT_FILTER = _any_of(
    # Azure's content_filter_error means that the filter itself is down.
    r"content_filter(ed)?\b",
    "content_?policy_?violation",
    "(prompt|input|content|message|request|output|response) was flagged",
    "blocked by content filtering",
    "content exists risk",  # DeepSeek
    "data_?inspection_?failed",  # Alibaba
)
CONTEXT_FULL = _any_of(
    "exceeds? the (available |model's )?(maximum )?context",
    "exceed_context_size",
    "context_?(length|window)_?exceeded",
    "maximum context length",
    "(input|prompt) (is )?too long",
    "longer than the maximum model length",
    "greater than the context length",
    "context length of only",
    "input token count .{0,20}exceeds the maximum",
    "input token count .{0,20}but model only supports",
    "input tokens exceed the configured limit",
    "range of input length",
    "context window exceeds limit",
    "prompt exceeds max length",
    "maximum prompt length is",
    "reduce the length of the messages",
    "sequence length is greater",
    "longer than the model's context length",  # Together
    "exceeded model token limit",  # Moonshot
    "model max length exceeded",  # Moonshot
    r"`inputs` must have less than \d+ tokens",  # TGI
    r"`inputs` tokens \+ `max_new_tokens` must be <=",  # TGI
)
NO_TOOLS = _any_of(
    "(not|n't) support (tool|function call)",
    "enable-auto-tool-choice",
    "requires --jinja",
    "no endpoints found that support tool",
    "(tools|tool use|tool calling|function calling) (is|are) not (supported|enabled)",
    r"support parameters: \['tools'\]",
    "unsupported parameter: 'tools'",
)
NO_VISION = _any_of(
    r"(not|n't) support (\w+ ){0,3}(image|vision|multimodal)",
    r"(image|vision|multimodal)\w*( \w+){0,2} (is|are) (not|only) (supported|enabled)",
    "not a (multimodal|vision|vlm)",
    "missing data required for image",
    "no endpoints found that support image",
    "unknown variant .image_url",
    "content must be a string",
    r"at most \d+ image",
    "only (supports )?one image",
    "too many images",
)
ABOUT_SCHEMA = _any_of(
    r"response_format|json.?schema|text\.?format|output_?config|structured.output|grammar",
    "invalid (schema|format)",
    "schema conversion",
    "required for format",
)
NO_CREDIT = _any_of("insufficient_quota", "credit balance is too low", "budget_exceeded")
BAD_KEY = _any_of(
    "api key (not valid|expired)",
    "(pass a valid|incorrect|invalid) api[ _]key",
    "key (was|has been) (flagged|reported|revoked)",
)
LARGER_THAN_RATE_LIMIT = _any_of("request too large for")
MODEL_TOO_LARGE = _any_of("requires more (system|gpu) memory", "model (is )?too large")
OUT_OF_MEMORY = _any_of(
    "out[ -]?of[ -]?(device ?|host ?)?memory",
    "(failed|unable) to allocate",
    "cudaMalloc failed",
    "(insufficient|not enough) memory",
)
UNKNOWN_MODEL = _any_of(
    "model_not_found",
    "invalid model (name|id)",
    "not a valid model",
    "model identifier is invalid",
)
NEEDS_INFERENCE_PROFILE = _any_of("on-demand throughput isn.t supported")
NOT_A_CHAT_MODEL = _any_of("does not support chat", "not a chat model")
BAD_SETTING = _any_of(
    "unsupported[_ ](parameter|value)",
    "(unrecognized|unknown) (request argument|parameter)",
    "does not support (thinking|parameters)",
    "invalid think value",
    r"option \S{1,40} must be",
    "extraneous key",
    "extra inputs are not permitted",
    "maximum tokens you requested exceeds",
    r"(?<!\+ )`max_new_tokens` must be <=",  # TGI
)
