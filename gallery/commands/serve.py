import os
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path

from gallery.commands.startup import collect_static, index_with_progress, start_django
from gallery.commands.terminal import tell
from grading.dataset import writer
from grading.records.errors import BadInputError, HostError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")
    add_address_arguments(parser)
    parser.add_argument("--no-worker", action="store_true", help="leave indexing and jobs to other processes")


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=8000, metavar="N", help="default 8000; 0 takes a free one"
    )
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default 127.0.0.1)")


def run(arguments: Namespace) -> None:
    if arguments.dataset.is_dir() and not any(arguments.dataset.iterdir()):
        writer.open_or_create(arguments.dataset)  # So that curators can start from nothing, in the admin.
    listener = listen(arguments.host, arguments.port)
    with serving(arguments.dataset, listener, worker=not arguments.no_worker) as site:
        site.wait()


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything slow, so that a port in use is reported at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise BadInputError(
            f"Cannot listen on {host}:{port}: {error}. Choose another with --port."
        ) from error


class Site:
    """gunicorn and a worker, as children of this process."""

    def __init__(self, web: subprocess.Popen[bytes]) -> None:
        self.web = web
        self.worker: subprocess.Popen[bytes] | None = None

    def start_worker(self) -> None:
        self.worker = _spawn(
            "celery", "--quiet", "--app", "simrepair_site.celery", "worker", "--without-gossip"
        )

    def wait(self) -> None:
        """Until Ctrl-C or SIGTERM. A worker that dies is replaced."""
        while self.web.poll() is None:
            time.sleep(1)
            if self.worker and self.worker.poll() is not None:
                tell("The worker stopped. Starting another.")
                self.start_worker()
        raise HostError(f"The web server stopped with exit code {self.web.returncode}.")

    def stop(self) -> None:
        children = [child for child in (self.web, self.worker) if child]
        for child in children:
            child.terminate()
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(timeout=3)
            child.kill()  # A job that is cut short is taken up again when its lease runs out.


@contextmanager
def serving(dataset: Path, listener: socket.socket, *, worker: bool = True) -> Iterator[Site]:
    start_django(dataset)
    index_with_progress()
    collect_static()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    options = f"--bind fd://{listener.fileno()} --config python:simrepair_site.gunicorn".split()
    site = Site(_spawn("gunicorn", *options, "simrepair_site.wsgi", inherit=(listener.fileno(),)))
    with ExitStack() as stack:
        stack.callback(site.stop)
        if worker:
            site.start_worker()
        announce(listener)
        tell("Serving. Press Ctrl-C to stop.")
        with suppress(KeyboardInterrupt):
            yield site


def announce(listener: socket.socket) -> None:
    """The site answers only to this machine's own names and to SIMREPAIR_URL, whatever it listens on."""
    host, port = listener.getsockname()[:2]
    address = ip_address(host)
    if address.is_unspecified:
        host = "127.0.0.1" if address.version == 4 else "::1"
    print(f"http://{host if address.version == 4 else f'[{host}]'}:{port}/", flush=True)
    if not address.is_loopback and not os.environ.get("SIMREPAIR_URL"):
        tell("Other machines are refused until SIMREPAIR_URL holds the address that they will use.")


def _spawn(module: str, *arguments: str, inherit: tuple[int, ...] = ()) -> subprocess.Popen[bytes]:
    # The child finds this very copy of the code, installed or not.
    search_path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(search_path), "C_FORCE_ROOT": "1"}
    command = [sys.executable, "-P", "-m", "gallery.commands.tethered", module, *arguments]
    return subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=sys.stderr, pass_fds=inherit
    )
