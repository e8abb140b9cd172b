import subprocess
import sys

import pytest

from quoth.cli import COMMANDS, main

HEAVY = {
    *("numpy", "onnx", "onnxruntime", "tokenizers", "safetensors", "huggingface_hub"),
    *("fastapi", "starlette", "uvicorn", "httpx2", "pydantic"),
    *("sqlalchemy", "alembic", "sqlite3"),
}


@pytest.mark.parametrize("program", ["import quoth", "import quoth.cli; quoth.cli.main(['--help'])"])
def test_the_import_and_the_help_load_no_model_server_or_database_library(program):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = subprocess.run([sys.executable, "-c", f"{listing}\n{program}"], capture_output=True, text=True, check=True)
    loaded = set(done.stderr.split())
    assert "quoth" in loaded
    assert not loaded & HEAVY


def test_the_help_describes_every_command(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    shown = capsys.readouterr().out
    assert set(COMMANDS) <= set(shown.split())
    assert "Build or update an index." in shown
