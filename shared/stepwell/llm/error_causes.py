"""The errors that OpenAI, Anthropic, Ollama, llama.cpp and vLLM give, each with its class of failure and remedy."""

from dataclasses import dataclass

from stepwell.llm.failures import LlmFailure


@dataclass(frozen=True)
class Cause:
    """A known cause. It is told by one of its `codes`, by `words` in the message, or else by one of its `statuses`."""

    kind: LlmFailure
    why: str
    remedy: str = ""
    codes: tuple[str, ...] = ()
    words: str = ""
    statuses: tuple[int, ...] = ()
    is_lasting: bool = False


# The first that fits is taken, so the narrower come first.
CAUSES = (
    Cause(LlmFailure.INVALID, "the server could not parse what the model wrote", words="^failed to parse input at"),
    Cause(
        LlmFailure.QUOTA,
        "the account has reached a limit on spending or use",
        "Raise the limit with the provider, or wait until it is reset.",
        codes=(
            "organization_spend_limit_exceeded",
            "project_spend_limit_exceeded",
            "organization_usage_limit_exceeded",
            "billing_hard_limit_reached",
            "enforced_spend_limit_reached",
        ),
        words=r"reached your [\w ]{0,30}usage limit",
    ),
    Cause(
        LlmFailure.QUOTA,
        "the account has no credit left, or cannot be billed",
        codes=("insufficient_quota", "credit_balance_exhausted", "billing_not_active", "billing_error"),
        words="credit balance is too low",
        statuses=(402,),
    ),
    Cause(
        LlmFailure.DENIED,
        "the provider does not serve this country or region",
        "Use a provider that does, or a model of your own.",
        codes=("unsupported_country_region_territory",),
        words="region, or territory not supported",
    ),
    Cause(
        LlmFailure.DENIED,
        "the account takes no requests from this IP address",
        "Add the address to the account's allowlist.",
        codes=("ip_not_authorized",),
        words=r"\bip (is )?not authorized",
    ),
    Cause(
        LlmFailure.DENIED,
        "the key lacks permission for this model",
        "Give the key's project that permission, or change STEPWELL_LLM_MODEL.",
        codes=("permission_error",),
        words="does not have access to model|missing scopes|must be verified|must be a member of an organization",
    ),
    Cause(
        LlmFailure.DENIED,
        "the account is disabled",
        "Ask the provider why.",
        codes=("account_deactivated",),
        words="organization has been disabled",
    ),
    Cause(LlmFailure.DENIED, "the key is missing or wrong", codes=("invalid_api_key",), statuses=(401,)),
    Cause(
        LlmFailure.DENIED,
        "the server, or a proxy before it, forbids the request",
        "Check what STEPWELL_LLM_KEY may do, and that the server takes requests from this machine and region.",
        statuses=(403, 407, 451),
    ),
    Cause(
        LlmFailure.CANNOT_RUN,
        "the server has too little memory for the model",
        "Use a smaller model or a smaller context, or free memory on the server.",
        words="requires more system memory|out.of.(device.)?memory|(not enough|insufficient) memory"
        "|malloc failed|(failed|unable) to allocate",
    ),
    Cause(
        LlmFailure.CANNOT_RUN,
        "the server could not load the model",
        "Read the server's log. The model's file may be damaged, or need a newer server.",
        words=r"(unable|failed) to load (\w+ )?model|model \S+ failed to load|error loading model"
        "|process has terminated",
    ),
    Cause(
        LlmFailure.CANNOT_RUN,
        "the model takes no chat with a system message",
        "Set STEPWELL_LLM_MODEL to a chat model, or give the server a chat template for this one.",
        words="not a chat model|does not support chat|only supported in v1/responses|must provide a chat template"
        "|system role not supported|does not support 'system'",
    ),
    Cause(
        LlmFailure.NOT_FOUND,
        "the model is not loaded",
        "Load it on the server, or let the server load models on demand.",
        words="model is not loaded",
    ),
    Cause(
        LlmFailure.NOT_FOUND,
        "the server has no such model",
        "Check STEPWELL_LLM_MODEL. With Ollama, fetch the model first with `ollama pull`.",
        codes=("model_not_found", "deploymentnotfound"),
        words=r"^model: |\bmodel (\S+ )?(not found|does not exist)|invalid model (id|name)",
        statuses=(410,),
    ),
    Cause(LlmFailure.NOT_FOUND, "the server has no such address or model", statuses=(404, 405)),
    Cause(
        LlmFailure.REFUSAL,
        "the server's content filter stopped the request",
        codes=("content_filter", "content_policy_violation", "invalid_prompt"),
        words="content (filtering|management) policy|violating our usage policy",
    ),
    Cause(
        LlmFailure.TRUNCATED,
        "the reply was cut off at the limit on tokens",
        words="could not finish the message because max_tokens",
    ),
    Cause(
        LlmFailure.REJECTED,
        "one request is more than the account's tokens for a minute",
        "Lower STEPWELL_LLM_THINKING_TOKENS, or have the provider raise the rate limit.",
        words="^request too large for",
    ),
    Cause(
        LlmFailure.RATE_LIMIT,
        "the account has used its requests or tokens for the day",
        "Wait, or have the provider raise the rate limit.",
        words=r"per day \([rt]pd\)",
        is_lasting=True,
    ),
    Cause(
        LlmFailure.SERVER,
        "the server is overloaded",
        "Try again later. If the server is yours, lower STEPWELL_LLM_CONCURRENCY.",
        codes=("overloaded_error", "server_is_overloaded"),
        words="overloaded|server busy",
        statuses=(529,),
    ),
    Cause(
        LlmFailure.RATE_LIMIT,
        "requests come faster than the account's rate limit",
        codes=("rate_limit_exceeded", "rate_limit_error", "slow_down"),
        statuses=(429,),
    ),
    Cause(
        LlmFailure.REJECTED,
        "the prompt and the reply do not fit in the model's context",
        "Raise the server's context size (OLLAMA_CONTEXT_LENGTH, llama.cpp's --ctx-size, vLLM's --max-model-len), "
        "or lower STEPWELL_LLM_THINKING_TOKENS.",
        codes=("context_length_exceeded", "exceed_context_size_error"),
        words="context[ _](length|size|window|limit)|(prompt|input) is too long|maximum model length"
        "|max_tokens must be at least 1, got -",
    ),
    Cause(
        LlmFailure.REJECTED,
        "the request is larger than the server takes",
        "Raise the limit on a request's size, in the server or in the proxy before it.",
        statuses=(413,),
    ),
    Cause(
        LlmFailure.REJECTED,
        "the limit on tokens is more than the model can write",
        "Lower STEPWELL_LLM_THINKING_TOKENS.",
        words=r"tokens is too large|^max_tokens: \d+ > \d+",
    ),
    Cause(
        LlmFailure.REJECTED,
        "the model does not reason in the way that was asked",
        "Change the reasoning option in STEPWELL_LLM_OPTIONS, or take it out.",
        words="does not support thinking|invalid (reasoning|think) value",
    ),
    Cause(LlmFailure.SERVER, "the server is still loading the model", "Wait until it has.", words="^loading model"),
    Cause(
        LlmFailure.SERVER,
        "the process that runs the model stopped",
        "Read the server's log. It may have too little memory.",
        words="runner has unexpectedly stopped|enginecore encountered an issue",
    ),
    Cause(
        LlmFailure.SERVER,
        "the server, or a proxy before it, gave up waiting",
        "Raise its time limit, or use a faster model.",
        statuses=(408, 504),
    ),
)
