"""Serving the console from a thread, alone or beside the scheduler."""

import gc
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import uvicorn

from portfolio.errors import InputError
from portfolio.service.access.logins import first_link
from portfolio.service.registration import register_all
from rebalancer.web.app import create_app
from rebalancer.web.site import Site
from rebalancer.web.work import Work

_EVERY_ADDRESS = ("0.0.0.0", "::")
_SECONDS_TO_STOP = 5


@contextmanager
def serving_console(
    config: Path | None, host: str, port: int, url: str | None, announce: Callable[[str], None]
) -> Iterator[Site]:
    """`url` is the address under which people reach it, if that is not its own."""
    site = Site(config)
    workspace = site.fresh_workspace()
    register_all(site.database, workspace.config, workspace.config_path)
    shown_host = "127.0.0.1" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    own_url = f"http://{shown_host}:{port}"
    with _listening(host, port) as listener, closing(site.database), closing(Work(site)) as work:
        settings = uvicorn.Config(
            create_app(site, work, own_url, url),
            # The log of requests would hold the secrets of links.
            access_log=False,
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_STOP,
        )
        link, server = first_link(site.database), uvicorn.Server(settings)
        thread = threading.Thread(target=server.run, args=([listener],), name="console")
        # What was imported lasts, and searching it for garbage would hold up a page now and then.
        gc.freeze()
        thread.start()
        try:
            announce(f"Console:    {url or own_url}")
            if link is not None:
                announce("It has no user yet. Make the first with this link, which works once:")
                announce(f"  {url or own_url}/welcome?key={link}")
            yield site
        finally:
            server.should_exit = True
            thread.join()
            gc.unfreeze()


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"The console cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}. "
            "If it is already running, use that one; otherwise choose another port or --host."
        ) from None
    # Connections inherit it. Without it, the end of a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
