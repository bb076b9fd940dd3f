"""A mail server and a webhook on loopback."""

import json
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.controller import Controller

from tests.support.servers import free_port

SECRET = "s3cret-t0ken"


@contextmanager
def mail_server():
    inbox = []

    class Handler:
        async def handle_DATA(self, _server, _session, envelope):
            inbox.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    server.start()
    try:
        query = "smtp=127.0.0.1&mode=insecure&from=job@example.com&to=desk@example.com"
        yield SimpleNamespace(address=f"mailto://127.0.0.1:{server.port}?{query}", inbox=inbox)
    finally:
        server.stop()


@contextmanager
def json_hook():
    """`status` is its answer, and with None it never ends one. `posts` are those that it accepted."""
    hook = SimpleNamespace(status=200, posts=[], called=threading.Event(), closing=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            post, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), hook.status
            hook.called.set()
            if status is None:
                self.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
                while not hook.closing.wait(0.5):
                    self.wfile.write(b"z")
                return
            if status == 200:
                hook.posts.append(post)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(self.path.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        hook.address = f"json://user:{SECRET}@127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield hook
        finally:
            hook.closing.set()
            server.shutdown()
