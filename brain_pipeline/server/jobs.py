"""Long work for one brain: one job at a time, each in a worker process, with its progress in view."""

import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from brain_pipeline import Brain
from brain_pipeline.core.errors import BrainError, UsageError, describe
from brain_pipeline.schema.memories import LearnReport
from brain_pipeline.schema.reports import CompileReport
from brain_pipeline.schema.server import Job, Step
from brain_pipeline.server.worker import JobRequest, Message, Task

Listener = Callable[[Step], Awaitable[None]]

MAX_MESSAGE_BYTES = 1 << 26
GRACE_S = 10


class Jobs:
    def __init__(self, brain: Brain) -> None:
        self._brain, self._turn = brain, anyio.Lock()
        self.running: Job | None = None
        self.last: Job | None = None
        self._scopes: set[anyio.CancelScope] = set()

    def stop(self) -> None:
        """Cancel the job that runs and those that wait, each with an error for its caller."""
        for scope in self._scopes:
            scope.cancel()

    async def compile(self, listener: Listener | None = None, **options: bool) -> CompileReport:
        return CompileReport.model_validate(await self._run("compile", options, listener))

    async def learn(self, listener: Listener | None = None, **options: bool) -> LearnReport:
        return LearnReport.model_validate(await self._run("learn", options, listener))

    async def _run(self, task: Task, options: dict[str, bool], listener: Listener | None) -> dict[str, Any]:
        with anyio.CancelScope() as scope:
            self._scopes.add(scope)
            try:
                return await self._run_in_turn(task, options, listener)
            finally:
                self._scopes.remove(scope)
        raise BrainError(f"the server was stopped during the {task}. The next one picks up its finished work.")

    async def _run_in_turn(self, task: Task, options: dict[str, bool], listener: Listener | None) -> dict[str, Any]:
        async with self._turn:
            job = self.running = Job(task=task, started_at=datetime.now(UTC), progress=Step(stage="Starting"))
            try:
                result = await _work(JobRequest(brain=str(self._brain.path), task=task, options=options), job, listener)
            except (BrainError, OSError) as error:
                job.error = describe(error)
                raise
            except anyio.get_cancelled_exc_class():
                job.warnings = [f"the {task} was cancelled. The next one picks up its finished work."]
                raise
            else:
                job.warnings = result["warnings"]
                return result
            finally:
                self.running, self.last = None, self.last if options.get("dry_run") else job
                job.finished_at, job.snapshot = datetime.now(UTC), self._brain.snapshot_id()


async def _work(request: JobRequest, job: Job, listener: Listener | None) -> dict[str, Any]:
    async with _worker() as process:
        assert process.stdin
        assert process.stdout
        await process.stdin.send(f"{request.model_dump_json()}\n".encode())
        lines = BufferedByteReceiveStream(process.stdout)
        while True:
            try:
                message = Message.model_validate_json(await lines.receive_until(b"\n", MAX_MESSAGE_BYTES))
            except anyio.IncompleteRead:
                raise BrainError(
                    f"the process of the {request.task} ended early, with status {await process.wait()}. The server's "
                    "standard error may say why. Run it again: finished work is kept."
                ) from None
            if message.result is not None:
                return message.result
            if message.step is None:
                raise (UsageError if message.is_usage_error else BrainError)(message.error)
            job.progress = message.step
            if listener:
                await listener(message.step)


@asynccontextmanager
async def _worker() -> AsyncIterator[Process]:
    # -P keeps the current folder, which may be anyone's project, off the import path.
    process = await anyio.open_process([sys.executable, "-P", "-m", JobRequest.__module__], stderr=None)
    try:
        yield process
    finally:
        assert process.stdin
        with anyio.move_on_after(GRACE_S, shield=True):
            await process.stdin.aclose()
            await process.wait()
        with anyio.CancelScope(shield=True):
            if process.returncode is None:
                process.kill()
            await process.aclose()
