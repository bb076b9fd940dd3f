"""Sends every request of yfinance's HTTP client to the stand-in for Yahoo, or refuses it when there is none.

Python runs this file at start-up in any subprocess that has its folder on PYTHONPATH.
"""

import atexit
import gc
import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from urllib.parse import urlsplit

ADDRESS_VARIABLE = "YAHOO_STAND_IN"
_CLIENT_MODULE = "curl_cffi.requests.session"


def _redirect(client_module):
    send = client_module.Session.request

    def send_to_stand_in(session, method, url, *arguments, **options):
        address = os.environ.get(ADDRESS_VARIABLE)
        if not address:
            raise ConnectionRefusedError("tests may not reach Yahoo; use tests.support.yahoo.YahooStandIn")
        local_url = urlsplit(url)._replace(scheme="http", netloc=address).geturl()
        return send(session, method, local_url, *arguments, **options)

    client_module.Session.request = send_to_stand_in


class _RedirectOnImport(SourceFileLoader):
    """Waits for the client to be imported, so that processes that never use it start no slower."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name != _CLIENT_MODULE:
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module):
        super().exec_module(module)
        _redirect(module)


if _CLIENT_MODULE in sys.modules:
    _redirect(sys.modules[_CLIENT_MODULE])
else:
    sys.meta_path.insert(0, _RedirectOnImport)

# Only one such file runs, so this is here too: Prefect's own commands would spend a quarter of their time on
# searching their imports for garbage.
if any(os.path.basename(word).startswith("prefect") for word in sys.orig_argv[1:3]):  # noqa: PTH119
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
