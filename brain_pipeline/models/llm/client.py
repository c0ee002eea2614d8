"""`Llm`: what the rest of the pipeline calls."""

import math
import threading
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from queue import SimpleQueue
from typing import Any, TypeVar

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.llm import transport
from brain_pipeline.models.llm.budget import Booking, Budget
from brain_pipeline.models.llm.dialects import Dialect
from brain_pipeline.models.llm.errors import OVERRUN, BadReply, CallFailed, CapReached
from brain_pipeline.models.llm.prompts import EMBEDDING, CallInfo, Endpoint, Prompt, Size, estimate_tokens, most_tokens
from brain_pipeline.models.llm.replies import prose
from brain_pipeline.models.llm.retries import Retrier
from brain_pipeline.models.results import ResultStore
from brain_pipeline.schema.reports import LlmUsage

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MAX_FAILURES_IN_A_ROW = 8


class Llm:
    def __init__(
        self,
        brain: BrainFolder,
        *,
        yes: bool = False,
        budget_id: str | None = None,
        usage: LlmUsage | None = None,
        run_id: Callable[[], str] = str,
    ) -> None:
        """Without a `budget_id` the caps are this object's alone. `yes` accepts the estimate, and is remembered."""
        self._settings, self._replies = brain.config.compiler, ResultStore(brain.cache / "replies.sqlite")
        self.usage = usage or LlmUsage()
        self.budget = Budget(brain, budget_id or str(uuid.uuid4()), accepted=yes, usage=self.usage, run_id=run_id)
        self.problems: Counter[str] = Counter()
        """Why `each` left work undone, and how often. A compile reports these as warnings."""
        self.outcomes: Counter[str] = Counter()
        """The same by outcome, for logs: a provider's message may quote the prompt."""
        self.planned: set[str] = set()
        """The models that a dry run would call."""
        self._retriers: dict[Endpoint, Retrier] = {}

    @property
    def is_configured(self) -> bool:
        return self._settings.llm_model is not None

    @property
    def endpoint(self) -> Endpoint:
        if self._settings.llm_model is None:
            raise UsageError(
                "no LLM is named. Name one, as in `brain config set compiler.llm_model ollama_chat/qwen3.5:9b`."
            )
        return Endpoint(self._settings.llm_model, self._settings.llm_api_base)

    def ask(self, prompt: Prompt, parse: Callable[[str], Answer]) -> Answer:
        """The stored reply, or else a new one. `parse` raises `ValueError` for a reply that must not be kept."""
        if (reply := self.stored(prompt)) is not None:
            self.budget.count(LlmUsage(cache_hits=1))
            return parse(reply)
        self.require_consent([prompt])
        return self._send_and_store(prompt, parse)

    def ask_all(
        self, prompts: Sequence[Prompt], parse: Callable[[str], Answer], progress: Progress | None = None
    ) -> list[Answer | None]:
        """`ask` for many at once. None stands for a prompt that failed or met a cap, and `problems` says which."""
        held, due = self._split(prompts)
        self.budget.count(LlmUsage(cache_hits=len(held)))
        self.require_consent(due)
        answers = {key: parse(reply) for key, reply in held.items()}
        (progress := progress or Progress()).advance(len(held))
        for prompt, answer in self.each(lambda prompt: self._send_and_store(prompt, parse), due):
            progress.advance()
            if not isinstance(answer, CallFailed):
                answers[prompt.key] = answer
        return [answers.get(prompt.key) for prompt in prompts]

    def stored(self, prompt: Prompt) -> str | None:
        return self._split([prompt])[0].get(prompt.key)

    def send(self, prompt: Prompt, parse: Callable[[str], Answer], *, attempts: int = 2) -> Answer:
        """Ask, and store nothing. `attempts` is the number of bad replies after which it gives up.

        The prompt, or one that it was split from, must have gone through `require_consent`.
        """
        to, settings = self.endpoint, self._settings
        self.budget.require_consent(to.model, self._sizes([prompt]))
        if to.is_ollama and prompt.size.prompt_tokens + settings.llm_max_output_tokens > settings.ollama_context_tokens:
            raise CallFailed("too_long", "Ollama would cut the prompt short. Raise compiler.ollama_context_tokens.")

        def attempt(booking: Booking, dialect: Dialect, is_retry: bool) -> Answer:
            received = transport.chat(to, prompt, settings, dialect.parameters(to, prompt, settings, is_retry=is_retry))
            booking.size = received.size
            return _parsed(received, prompt, parse)

        most = Size(most_tokens(prompt.parts), settings.llm_max_output_tokens)
        return self._retrier(to).call(CallInfo(prompt.purpose, prompt.size, most, prompt.version), attempt, attempts)

    def embed(self, to: Endpoint, texts: Sequence[str]) -> list[list[float]]:
        """One request for the vectors of some texts. The caller stores them."""

        def attempt(booking: Booking, *_: object) -> list[list[float]]:
            received = transport.embed(to, texts, self._settings)
            booking.size, vectors = received.size, received.content
            if len(vectors) != len(texts) or not all(map(_is_vector, vectors)) or len(set(map(len, vectors))) > 1:
                raise BadReply("wrong_shape", f"{to} did not give one vector for each text. Is it an embedding model?")
            return vectors

        info = CallInfo(EMBEDDING, _embedding_size(texts), Size(most_tokens(texts), 0))
        with self.budget.ledger.kept_open():
            self.budget.require_consent(to.model, [info.guess])
            return self._retrier(to).call(info, attempt, bad_replies=2)

    def each(
        self,
        work: Callable[[Item], Answer],
        items: Iterable[Item],
        split: Callable[[Item], Sequence[Item]] = lambda item: (),
    ) -> Iterator[tuple[Item, Answer | CallFailed]]:
        """Run `work`, which calls a model, `compiler.concurrency` at a time, and yield each result as it arrives.

        An item that fails is replaced by the parts that `split` gives; with none, its failure is yielded. A cap, or
        many failures in a row, ends the loop early. Any other error is raised once the work under way is yielded.
        """
        waiting, running, failures = deque(items), 0, 0
        done: SimpleQueue[tuple[Item, Any]] = SimpleQueue()
        error: BaseException | None = None
        cause: CallFailed | None = None
        is_open = True
        try:
            while running or (waiting and is_open):
                while waiting and is_open and running < self._settings.concurrency:
                    # Not a pool, whose threads would hold up an interrupted program until their timeouts.
                    threading.Thread(target=_deliver, args=(work, waiting.popleft(), done), daemon=True).start()
                    running += 1
                item, result = done.get()
                running -= 1
                if isinstance(result, CapReached):
                    if not self.outcomes[result.outcome]:
                        self.problems[str(result)] += 1
                    self.outcomes[result.outcome] += 1
                    is_open = False
                elif isinstance(result, CallFailed) and (parts := split(item)):
                    cause = result
                    waiting.extendleft(reversed(parts))
                elif isinstance(result, CallFailed):
                    self.problems[str(result)] += 1
                    self.outcomes[result.outcome] += 1
                    if (failures := failures + 1) >= MAX_FAILURES_IN_A_ROW and waiting:
                        self.problems[f"{MAX_FAILURES_IN_A_ROW} prompts failed in a row, so no more were sent."] = 1
                        is_open = False
                    yield item, result
                elif isinstance(result, BaseException):
                    error, is_open = error or result, False
                else:
                    failures = 0
                    yield item, result
        finally:
            if running:
                for retrier in self._retriers.values():
                    retrier.stop("the run was interrupted. Run it again; finished work is kept.")
        if error:
            raise error
        if cause and self.outcomes[OVERRUN] and str(cause) not in self.problems:
            self.problems[str(cause)] += 1  # It is why the estimate ran out, though no item has ended on it.

    def require_consent(self, prompts: Sequence[Prompt]) -> None:
        """Add work to the run's estimate, or raise `ConsentNeeded` if the brain may not call its LLM yet."""
        if prompts:
            self.budget.expect(self.endpoint.model, self._sizes(prompts))

    def plan(self, prompts: Sequence[Prompt]) -> None:
        """For a dry run: add to `usage` what `ask_all` would."""
        held, due = self._split(prompts)
        self.budget.count(LlmUsage(cache_hits=len(held)))
        if due:
            self._plan(self.endpoint, self._sizes(due))

    def plan_embeddings(self, to: Endpoint, batches: Iterable[Sequence[str]]) -> None:
        """For a dry run: add to `usage` what one `embed` for each batch would."""
        self._plan(to, [self.budget.calibrated(to.model, EMBEDDING, _embedding_size(texts)) for texts in batches])

    def _plan(self, to: Endpoint, sizes: list[Size]) -> None:
        if sizes:
            self.budget.count(self.budget.estimate(to.model, sizes))
            self.planned.add(to.model)

    def _sizes(self, prompts: Sequence[Prompt]) -> list[Size]:
        return [self.budget.calibrated(self.endpoint.model, prompt.purpose, prompt.size) for prompt in prompts]

    def _send_and_store(self, prompt: Prompt, parse: Callable[[str], Answer]) -> Answer:
        reply, answer = self.send(prompt, lambda reply: (reply, parse(reply)))
        self._replies.put(self._shelf(prompt), {prompt.key: reply.encode()})
        return answer

    def _split(self, prompts: Sequence[Prompt]) -> tuple[dict[str, str], list[Prompt]]:
        """The stored replies by key, and the distinct prompts that have none."""
        distinct = {prompt.key: prompt for prompt in prompts}
        held: dict[str, str] = {}
        for shelf in set(map(self._shelf, prompts)):
            held |= {key: reply.decode() for key, reply in self._replies.get(shelf, distinct).items()}
        return held, [prompt for key, prompt in distinct.items() if key not in held]

    def _shelf(self, prompt: Prompt) -> str:
        return f"{prompt.purpose}:{self.endpoint.model}"

    def _retrier(self, to: Endpoint) -> Retrier:
        return self._retriers.setdefault(to, Retrier(to, self.budget))


def _deliver(work: Callable[[Item], Answer], item: Item, done: "SimpleQueue[tuple[Item, Any]]") -> None:
    try:
        done.put((item, work(item)))
    except BaseException as error:
        done.put((item, error))


def _parsed(received: transport.RawReply[str], prompt: Prompt, parse: Callable[[str], Answer]) -> Answer:
    if received.finish_reason == "length":
        size = received.size
        was_thinking = size and 2 * size.reasoning_tokens > size.completion_tokens
        remedy = "Most was thought: lower compiler.llm_reasoning_effort" if was_thinking else "Try another model"
        raise BadReply("cut_off", f"the reply was cut off. {remedy}, or raise compiler.llm_max_output_tokens.")
    if received.finish_reason == "content_filter":
        raise BadReply("filtered", "the provider's content filter withheld the reply. Try another model.")
    if not received.content.strip():
        raise BadReply("empty", "the reply was empty. Run it again, or try another model.")
    try:
        return parse(received.content if prompt.schema else prose(received.content))
    except ValueError as error:
        # A subclass, such as pydantic's, quotes the reply, which no log may hold.
        why = f": {error}" if type(error) is ValueError else ""
    raise BadReply("wrong_shape", f"the reply was not what was asked for{why}. Run it again, or try another model.")


def _embedding_size(texts: Sequence[str]) -> Size:
    return Size(sum(map(estimate_tokens, texts)), 0)


def _is_vector(value: Any) -> bool:
    is_numbers = isinstance(value, list) and bool(value) and set(map(type, value)) <= {int, float}
    return is_numbers and all(map(math.isfinite, value))
