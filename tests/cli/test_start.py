import ast
import io
import pydoc
import subprocess
import sys
from pathlib import Path

import pytest

import edrcore
from edrcore.cli import main

# Ctrl-C arrives while NumPy loads, and the module in hand turns it into another error, as compiled ones do.
INTERRUPTED_START = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)

class Interrupt:
    def find_spec(self, name, *_):
        if name == "numpy":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("initialisation failed")

sys.meta_path.insert(0, Interrupt())
from edrcore.cli import main
sys.exit(main(["fit", "train.csv", "test.csv", "--target", "y", "--out", "out"]))
"""


def test_ctrl_c_during_start_up_prints_nothing():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_START], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_narrow_console_gets_help_and_messages(encoding, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(sys, "stderr", console)
    with pytest.raises(SystemExit):
        main(["fit", "--help"])
    assert main(["fit", "Łódź.csv", "test.csv", "--target", "y", "--out", "out"]) == 2
    assert b"lambda" in console.buffer.getvalue()
    assert b"\\u0141" in console.buffer.getvalue()


def test_type_checkers_and_programs_see_the_same_public_names():
    nodes = ast.walk(ast.parse(Path(edrcore.__file__).read_text("utf-8")))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("edrcore")]
    checked = {alias.name: node.module for node in imports for alias in node.names}
    starred = {}
    exec("from edrcore import *", starred)
    assert {name: starred[name].__module__ for name in edrcore.__all__} == checked
    assert set(checked) <= set(dir(edrcore))
    assert "class EDRRegressor" in pydoc.plain(pydoc.render_doc(edrcore))
    assert not hasattr(edrcore, "EDRRegresor")
