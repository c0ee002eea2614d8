"""`brain ui` for a test: the real web server and daemon."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from tests.support import PROGRAM


@contextmanager
def running_ui():
    """Yields the process, with the UI's address as its `url`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [PROGRAM, "ui", "--port", str(port), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            process.url = json.loads(process.stdout.readline())["url"]
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(1)
    return result
