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
    "no_quota": "the quota for {to} is used up. Add credit or wait for it to renew; finished work is kept.",
    "unreachable": "cannot reach {to}. Start the server, or correct its address.",
    "unavailable": "{to} stays unavailable. Run it again later; finished work is kept.",
    "rate_limited": "{to} keeps limiting the rate. Lower compiler.concurrency, or run it again later.",
    "timeout": "{to} did not answer in time. Raise compiler.llm_timeout_s, or lower compiler.concurrency.",
    "too_long": "the prompt is too long for {to}. Give the model a larger context, or lower "
    "compiler.llm_max_output_tokens.",
    "schema_refused": "{to} refused the reply's format.",
    "temperature_refused": "{to} refused the temperature.",
    "refused": "{to} refused the request. See the server's log, or try another model.",
    "server_error": "{to} failed. See the server's log, or run it again later.",
}

_WORDS = {
    "refused": r"moderation|flagged|content[_ ](management )?policy",
    "no_quota": r"insufficient[_ ](quota|credit|balance|funds)|current quota|credit balance|billing[_ ]hard|"
    r"quota (is |has been )?(exceeded|exhausted)",
    "bad_key": r"api[_ -]?key|credentials",
    "unknown_model": r"provider not provided|model_not_found|(unknown|invalid|no such) model|not a valid model|"
    r"model\b.{0,100}(not found|does not exist)",
    "too_long": r"context[_ ](length|size|window)|prompt is too long",
    "schema_refused": r"response[_ ]format|json[_ ](schema|object|mode)|response_schema|structured output|grammar",
    "temperature_refused": r"temperature",
}
_BY_STATUS = {401: "bad_key", 402: "no_quota", 403: "bad_key", 404: "unknown_model", 408: "timeout", 413: "too_long"}
_UNAVAILABLE = (502, 503, 504, 529)
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_PREFIXES = re.compile(r"\A(\s*(litellm\.)?\w+(Error|Exception)\s*[:-])+\s*")
_WAIT_IN_WORDS = re.compile(r"(?:try again|retry) (?:in|after) (\d+(?:\.\d+)?) ?(ms|s)", re.IGNORECASE)


def diagnose(error: Exception, to: Endpoint) -> CallFailed:
    detail = _PREFIXES.sub("", _without_secrets(str(error)).partition("Traceback (most")[0])
    wait_s = _retry_after_s(error, detail)
    outcome = _outcome(error, detail, wait_s)
    provider, slash, _ = to.model.partition("/")
    advice = ADVICE[outcome].format(to=to, key=f", such as {provider.upper()}_API_KEY" if slash else "")
    said = storable(" ".join(detail.split()))[:MAX_DETAIL_CHARS]
    return CallFailed(outcome, f"{advice} ({said})" if said else advice, wait_s)


def _outcome(error: Exception, detail: str, wait_s: float | None) -> str:
    status, kinds = getattr(error, "status_code", None), {type(cause).__name__ for cause in _causes(error)}
    if kinds & {"ConnectError", "ConnectTimeout", "UnsupportedProtocol"}:
        return "unreachable"
    if kinds & {"Timeout", "ReadTimeout", "WriteTimeout"} and status not in _UNAVAILABLE:
        return "timeout"
    said = [outcome for outcome, words in _WORDS.items() if re.search(words, detail, re.IGNORECASE)]
    if status == 429:
        is_spent = "no_quota" in said if wait_s is None else wait_s > LONGEST_WAIT_S
        return "no_quota" if is_spent else "rate_limited"
    if status in _UNAVAILABLE:
        return "unavailable"
    if status in _BY_STATUS and not {"no_quota", "refused"}.intersection(said):
        return _BY_STATUS[status]
    return said[0] if said else "refused" if status in range(400, 500) else "server_error"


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
    return float(found[1]) / (1000 if found[2].lower() == "ms" else 1) if found else None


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
