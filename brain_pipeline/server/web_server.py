"""Runs the web application with uvicorn."""

import socket

import uvicorn

from brain_pipeline import Brain
from brain_pipeline.core.errors import BrainError
from brain_pipeline.server.app import create_app
from brain_pipeline.server.brains import BrainPool
from brain_pipeline.server.guard import Access

SHUTDOWN_S = 30
KEEP_ALIVE_S = 75


class WebServer:
    """It listens from the moment that it is made, so a client that has the URL is never turned away."""

    def __init__(self, brain: Brain, access: Access, host: str, port: int) -> None:
        self._socket = _listen(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"
        self._pool = BrainPool(brain)
        # No access log: a query string holds the user's question.
        config = uvicorn.Config(
            create_app(self._pool, access),
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_S,
            timeout_graceful_shutdown=SHUTDOWN_S,
        )
        self._server = _Server(config, self._pool)

    def run(self) -> None:
        """Serve until `stop`, Ctrl-C or SIGTERM."""
        try:
            self._server.run([self._socket])
        finally:
            self._socket.close()
            self._pool.close()

    def stop(self) -> None:
        self._server.should_exit = True


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, pool: BrainPool) -> None:
        super().__init__(config)
        self._pool = pool

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """It waits for open requests, and one of those may be waiting for a compile."""
        self._pool.stop_jobs()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise BrainError(f"cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from error
    # Connections inherit it. Without it, each reply on a kept connection waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
