"""rnadomains serve"""

import ipaddress
import socket

import click

from ..errors import InputError
from ..export.frontend import NO_VIEWER, has_viewer
from ..web.limits import Limits
from .terminal import say


@click.command("serve", context_settings={"show_default": True})
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one.")
@click.option(
    "--host", default="127.0.0.1", help="The address to listen on. 0.0.0.0 serves the network."
)
@click.option(
    "--allow-host", "hosts", multiple=True, metavar="NAME", help="A further name to answer to."
)
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Worker processes. Default: cores + 1."
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    default=Limits.job_seconds,
    help="Seconds for one job.",
)
@click.option(
    "--queue-length",
    type=click.IntRange(0),
    default=Limits.queue_length,
    help="Jobs that may wait.",
)
def command(
    port: int,
    host: str,
    hosts: tuple[str, ...],
    jobs: int | None,
    time_limit: float,
    queue_length: int,
) -> None:
    """Start the web app."""
    import uvicorn

    from ..web.app import create_app

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=256)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port} ({error.strerror}); try another --port"
        ) from error
    # Without this, small answers wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]
    exposed = not ipaddress.ip_address(address).is_loopback
    names = (*hosts, host, socket.gethostname()) if exposed else hosts
    app = create_app(
        Limits(job_seconds=time_limit, queue_length=queue_length), jobs, names, exposed
    )
    say(
        f"rnadomains is at http://{f'[{host}]' if ':' in host else host}:{port}/  (Ctrl-C stops it)"
    )
    if not has_viewer():
        say(f"note: only the API works: {NO_VIEWER}")
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])
