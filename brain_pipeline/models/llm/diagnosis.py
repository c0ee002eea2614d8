"""Tells from a provider's error what went wrong. Status codes differ between providers, so the words count too."""

import os
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from brain_pipeline.models.llm.errors import CallFailed
from brain_pipeline.models.llm.prompts import Endpoint
from brain_pipeline.models.llm.replies import storable

LONGEST_WAIT_S = 300
"""A provider that asks for a longer wait is out of quota."""
MAX_DETAIL_CHARS = 300

ADVICE = {
    "bad_key": "{to} refused the API key, or got none. Put a valid key in the provider's environment variable{key}.",
    "unknown_model": "{to} is unknown. Check the model's name, with its provider's prefix, and the server's address.",
    "not_loaded": "{to} is not loaded. Load it in the server; if it does not fit, take a smaller model or context.",
    "no_quota": "the quota for {to} is used up. Add credit, raise the provider's limit, or wait for it to renew; "
    "finished work is kept.",
    "unreachable": "cannot reach {to}. Start the server, or correct its address.",
    "unavailable": "{to} stays unavailable. Run it again later; finished work is kept.",
    "rate_limited": "{to} keeps limiting the rate. Lower compiler.concurrency, or run it again later.",
    "timeout": "{to} did not answer in time. Raise compiler.llm_timeout_s, or lower compiler.concurrency.",
    "too_long": "the prompt is too long for {to}. Give the model a larger context, or lower "
    "compiler.llm_max_output_tokens.",
    "schema_refused": "{to} refused the reply's format.",
    "temperature_refused": "{to} refused the temperature.",
    "max_tokens_refused": "{to} refused the limit on the reply's length, under both its names.",
    "output_limit_refused": "{to} cannot write so long a reply. Lower compiler.llm_max_output_tokens.",
    "effort_refused": "{to} refused compiler.llm_reasoning_effort. Choose another level, or unset it.",
    "refused": "{to} refused the request. See the server's log, or try another model.",
    "server_error": "{to} failed. See the server's log, or run it again later.",
}

_WORDS = {
    "refused": r"moderation|flagged|content[_ ](management |filtering )?policy",
    "no_quota": r"insufficient[_ ](quota|credit|balance|funds)|current quota|credit[_ ]balance|billing[_ ]hard|"
    r"quota (is |has been )?(exceeded|exhausted)|(usage|spend(ing)?)[_ ](limit|cap)|credits are depleted",
    "bad_key": r"api[_ -]?key|credentials",
    "not_loaded": r"no models loaded|failed to load model|requires more system memory",
    "unknown_model": r"provider not provided|model_not_found|(unknown|invalid|no such) model|not a valid model|"
    r"model\b.{0,100}(not found|does not exist)",
    "too_long": r"context[_ ](length|size|window)|prompt is too long|request too large|input token count",
    "output_limit_refused": r"tokens'? is too large|maximum allowed number of output tokens",
    "max_tokens_refused": r"max_completion_tokens|(unsupported|unknown|unrecognized)[\w ]*:? .?max_tokens",
    "schema_refused": r"schema|response[_ ]format|json[_ ](object|mode)|structured output|grammar|"
    r"output_(config\.)?format|contains an invalid argument",  # The last is all that Gemini says of a complex schema.
    "temperature_refused": r"temperature",
    "effort_refused": r"reasoning[_. ]effort|support thinking|thinking[_. ](level|budget|type)|effort parameter",
}
"""By outcome; the first that matches decides."""
_LASTING_LIMIT = re.compile(r"PerDay|\blimit: 0\b|(?i:spend(ing)?[_ ](limit|cap)|credits are depleted)")
"""Gemini names a wait of seconds even where the quota is a day's, or none at all."""
_PASSING_LIMIT = re.compile(r"per.?minute|RESOURCE_EXHAUSTED|gemini-api/docs/rate-limits", re.IGNORECASE)
"""Gemini words its rate limit as OpenAI words an empty account."""
_OVERLOAD = re.compile(r"overloaded|server (is )?busy|high demand|loading model", re.IGNORECASE)
_BY_STATUS = {401: "bad_key", 402: "no_quota", 403: "bad_key", 404: "unknown_model", 408: "timeout", 413: "too_long"}
_UNAVAILABLE = (502, 503, 504, 529)
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_PREFIXES = re.compile(r"\A(\s*(litellm\.)?\w+(Error|Exception)\s*[:-])+\s*")
_WAIT_IN_WORDS = re.compile(
    r"(?:(?:try again|retry) (?:in|after) |retryDelay\W+)((?:[\d.]+ ?(?:ms|[hms]))+)", re.IGNORECASE
)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def diagnose(error: Exception, to: Endpoint) -> CallFailed:
    message = str(error).partition("Traceback (most")[0]
    for cause in _causes(error):
        # litellm's message leaves out an error that is a plain string, as LM Studio's are.
        if isinstance(body := getattr(cause, "body", None), str) and body not in message:
            message += f" {body}"
    detail = _PREFIXES.sub("", _without_secrets(message))
    wait_s = _retry_after_s(error, detail)
    outcome = _outcome(error, detail, wait_s)
    provider, slash, _ = to.model.partition("/")
    advice = ADVICE[outcome].format(to=to, key=f", such as {provider.upper()}_API_KEY" if slash else "")
    said = storable(" ".join(detail.split()))[:MAX_DETAIL_CHARS]
    return CallFailed(outcome, f"{advice} ({said})" if said else advice, wait_s)


def _outcome(error: Exception, detail: str, wait_s: float | None) -> str:
    causes = list(_causes(error))
    kinds = {type(cause).__name__ for cause in causes}
    if kinds & {"ConnectError", "ConnectTimeout", "UnsupportedProtocol"}:
        return "unreachable"
    # litellm gives many errors the status 500, and keeps the provider's own beside it or in the cause.
    statuses = [getattr(cause, name, None) for cause in causes for name in ("provider_status_code", "status_code")]
    status = next((each for each in statuses if each not in (None, 500)), 500)
    if kinds & {"Timeout", "ReadTimeout", "WriteTimeout"} and status not in _UNAVAILABLE:
        return "timeout"
    # An error's code, which tells an empty account from a rate limit, is not in litellm's message.
    detail = " ".join([detail, *(str(getattr(cause, "code", None) or "") for cause in causes)])
    said = [outcome for outcome, words in _WORDS.items() if re.search(words, detail, re.IGNORECASE)]
    if status == 429:
        return "too_long" if "too_long" in said and wait_s is None else _limit(detail, "no_quota" in said, wait_s)
    if status in _UNAVAILABLE or (status == 500 and _OVERLOAD.search(detail)):
        return "unavailable"
    if status in _BY_STATUS and not {"no_quota", "refused", "not_loaded"}.intersection(said):
        return _BY_STATUS[status]
    return said[0] if said else "refused" if status in range(400, 500) else "server_error"


def _limit(detail: str, speaks_of_quota: bool, wait_s: float | None) -> str:
    """Whether a 429 is final, or passes."""
    if _LASTING_LIMIT.search(detail):
        return "no_quota"
    is_spent = speaks_of_quota and not _PASSING_LIMIT.search(detail) if wait_s is None else wait_s > LONGEST_WAIT_S
    return "no_quota" if is_spent else "rate_limited"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        yield error
        seen.add(id(error))
        error = error.__cause__ or error.__context__


def _retry_after_s(error: Exception, detail: str) -> float | None:
    for cause in _causes(error):
        response = getattr(cause, "response", None)
        for headers in (getattr(cause, "litellm_response_headers", None), getattr(response, "headers", None)):
            if isinstance(headers, Mapping) and (wait_s := _seconds(headers.get("retry-after"))) is not None:
                return wait_s
    found = _WAIT_IN_WORDS.search(detail)
    parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[hms])", found[1].lower()) if found else []
    return sum(float(number) * _SECONDS[unit] for number, unit in parts) if parts else None


def _seconds(header: str | None) -> float | None:
    """The header holds seconds or a date. One that holds neither leaves the wait to the back-off."""
    if header is None or re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header) if header else None
    try:
        moment = parsedate_to_datetime(header)
    except ValueError:
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def _without_secrets(message: str) -> str:
    """Providers and HTTP libraries repeat the key in their errors."""
    secrets = (value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name))
    for secret in sorted((secret for secret in secrets if len(secret) >= 6), key=len, reverse=True):
        message = message.replace(secret, "***")
    return re.sub(r"(?i)(bearer |key=)[^\s&\"']+", r"\1***", message)
