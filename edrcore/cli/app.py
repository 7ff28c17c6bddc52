"""`edr app`: serve the app from any folder."""

import argparse
from importlib import import_module


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "app",
        help="open the app in a browser",
        usage="edr app [streamlit flags]",
        description="Serve the app to this machine only. Flags go to `streamlit run`: --server.port 8600 changes the "
        "port, and --server.address 0.0.0.0 lets the whole network in.",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    # Loaded by name: this is the only command that needs Streamlit, which is slow to import.
    import_module("edrcore.ui.runtime.serve").serve(args.extra)
