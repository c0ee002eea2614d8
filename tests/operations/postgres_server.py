"""A Postgres server of the test's own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

USER, PASSWORD = "brain", "a p@ssword"
START_WITHIN_S = 60


def _programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    assert found, "Postgres is not installed. On Debian: apt-get install postgresql"
    return found[-1].parent


@contextmanager
def postgres_server():
    """Yield its port. Postgres refuses to run as root, so root runs it as the user `nobody`."""
    programs = _programs()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with TemporaryDirectory(prefix="postgres-") as folder:
        how = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
        if how["user"]:
            shutil.chown(folder, how["user"])
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        login = [f"--username={USER}", "--pwfile=password", "--auth=scram-sha-256"]
        subprocess.run(
            [programs / "initdb", "data", *login, "--encoding=UTF8", "--no-locale", "--no-sync"], check=True, **how
        )
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with subprocess.Popen([programs / "postgres", "-D", "data", *address, "-k", "", "-F"], **how) as server:
            try:
                deadline = time.monotonic() + START_WITHIN_S
                while subprocess.run([programs / "pg_isready", "--quiet", *address]).returncode:
                    assert server.poll() is None and time.monotonic() < deadline, "Postgres did not start"
                    time.sleep(0.1)
                yield port
            finally:
                server.send_signal(signal.SIGINT)  # Unlike SIGTERM, it does not wait for clients to leave.
