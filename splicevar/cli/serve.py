from typing import TYPE_CHECKING

import click

from splicevar.cli import options

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice
    from splicevar.scoring.models import Models

LOOPBACK = ["127.0.0.1", "localhost"]


@click.command()
@click.option("--host", default=LOOPBACK[0], help="The address to listen on. The page has no login.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@options.scoring
@options.threads
@options.always_quiet
def serve(host: str, port: int, choice: "ReferenceChoice", models: "Models", threads: int) -> None:
    """Serve a local web page that explains variants and classifies exons.

    \b
    Example:
      splicevar serve --port 8000
    """
    from splicevar.report.server import create_app  # noqa: I001 - names the missing extra first
    from werkzeug.serving import WSGIRequestHandler, make_server

    from splicevar.scoring.scorer import Scorer

    class Silent(WSGIRequestHandler):
        """An address holds the variant, so no request is logged, not even a malformed one."""

        def log(self, *_: object) -> None:
            pass

    app = create_app(Scorer(choice.open(), models), LOOPBACK if host in LOOPBACK else None)
    server = make_server(host, port, app, threaded=True, request_handler=Silent)
    click.echo(f"splicevar is at http://{host}:{server.port}/ (Ctrl-C stops it)", err=True)
    server.serve_forever()
