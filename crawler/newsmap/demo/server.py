"""Serving the paper on loopback."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from newsmap.demo.paper import File
from newsmap_pipelines.errors import NewsmapError


@contextmanager
def serve(site: Mapping[str, File]) -> Iterator[str]:
    """Serve whatever `site` holds at the time of each request, on a free port. Gives the origin."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if (file := site.get(self.path.partition("?")[0])) is None:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", file.media_type)
            self.send_header("Content-Length", str(len(file.content)))
            self.end_headers()
            self.wfile.write(file.content)

        def log_message(self, *_: object) -> None:
            """The crawl shows its own progress."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    except OSError as error:
        raise NewsmapError(f"The demo cannot listen on 127.0.0.1: {error.strerror}.") from None
    with server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
