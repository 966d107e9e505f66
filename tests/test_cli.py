import subprocess
import sys

import pytest

import ppu_core
from ppu_core.cli import main


def test_help_and_the_bare_import_do_not_load_torch():
    code = (
        "import sys, ppu_core, ppu_core.cli\n"
        "try: ppu_core.cli.main(['--help'])\n"
        "except SystemExit: print(sorted({'torch', 'streamlit', 'sklearn'} & set(sys.modules)))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert output.startswith("usage: ppu")
    assert output.endswith("[]\n")


def test_plain_ppu_takes_the_apps_options(capsys):
    assert main(["--port", "70000"]) == 2
    assert "65535" in capsys.readouterr().err


def test_the_version_is_the_librarys(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"ppu {ppu_core.__version__}\n"
