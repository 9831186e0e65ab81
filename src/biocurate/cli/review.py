"""`biocurate review`."""

import argparse
import os


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a folder made by `biocurate project init`")
    parser.add_argument("--port", type=_port, metavar="P", help="default: 8421; 0 takes any free port")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="where to listen (default: this computer only). Any other address needs a token, which is"
        " made for you unless $BIOCURATE_TOKEN is set",
    )
    parser.add_argument("--curator", metavar="NAME", help="your name on decisions (default: your login)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    parser.set_defaults(run=_run, port=8421)


def _port(text: str) -> int:
    if not 0 <= int(text) <= 65_535:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 65535")
    return int(text)


def _run(args: argparse.Namespace) -> None:
    import webbrowser
    from threading import Thread

    from biocurate.web.server import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        if not args.no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    token = os.environ.get("BIOCURATE_TOKEN")
    serve(args.folder, host=args.host, port=args.port, token=token, curator=args.curator, on_ready=announce)
