"""Real nginx on loopback.

    with nginx(f"location /docs/ {{ alias {folder}/; }}", http="gzip on;") as url:
        ...

The first argument is the inside of a `server` block, without `listen`; `http` is what stands beside that block.
"""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.needs import free_port, program
from support.waiting import accepts, until

# One process, which stays the user who owns the test's files.
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 2048; }}
http {{
    types {{
        text/html html; text/css css; text/javascript js mjs; application/json json; image/svg+xml svg;
    }}
    default_type application/octet-stream;
    access_log off;
    {folders}
    {http}
    server {{
        listen 127.0.0.1:{port};
        {server}
    }}
}}
"""
FOLDERS = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


@contextmanager
def nginx(server, *, http=""):
    """Yields its URL, with no slash at the end."""
    binary, port = program("nginx"), free_port()
    with tempfile.TemporaryDirectory() as folder:
        config, errors = Path(folder, "nginx.conf"), Path(folder, "error.log")
        config.write_text(CONFIG.format(folders=FOLDERS, http=http, port=port, server=server), encoding="utf-8")
        process = subprocess.Popen([binary, "-p", folder, "-c", config, "-e", errors])
        try:
            until(lambda: process.poll() is not None or accepts(port))
            assert process.poll() is None, errors.read_text()
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()
