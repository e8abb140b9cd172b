"""A real Gitea on loopback, seeded with known data.

with gitea() as server:
    Api(**server.api())  # and ask with credential=server.token
"""

import os
import re
import secrets
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from support.needs import free_port, program

PAGE_SIZE = 5
OPEN = {"acme/site": 12, "acme/api": 3, "ada/notes": 1, "ada/dotfiles": 0}
CLOSED = {"acme/site": 2, "acme/api": 1, "ada/notes": 0, "ada/dotfiles": 0}
BUGS = 4
"""The first of acme/site's open issues have the label "bug"."""
DUE = {"2030-01": 3, "2030-02": 4, "2030-03": 5}
"""How many of acme/site's open issues are due in each month, in their order."""

_SETTINGS = """
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = {size}
DEFAULT_PAGING_NUM = {size}
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
logger.access.MODE = access
ACCESS_LOG_TEMPLATE = {{{{.Ctx.Req.Method}}}} {{{{.Ctx.Req.RequestURI}}}}
[log.access]
MODE = file
LEVEL = Info
FLAGS = none
FILE_NAME = access.log
"""


@dataclass
class Gitea:
    url: str
    folder: Path
    token: str = ""
    """Of the user ada. It may write, so only Quoth stands in the way."""

    def api(self, **more):
        """An entry of [[apis]], with the description that this server serves."""
        return {"path": self.folder / "gitea.json", "base_url": f"{self.url}/api/v1", **more}

    def send(self, method, path, **body):
        headers = {"Authorization": f"token {self.token}"}
        reply = httpx2.request(
            method, f"{self.url}/api/v1{path}", json=body, headers=headers, timeout=60, trust_env=False, verify=False
        )
        return reply.raise_for_status().json()

    @contextmanager
    def watching(self):
        """Yields a list that ends up with the server's own log of the block, as `GET /api/v1/user`."""
        lines = []
        start = len(self._log())
        yield lines
        lines += self._log()[start:-1]

    def _log(self):
        """The log is written in the background, so this waits for a mark of its own."""
        mark = f"/api/v1/version?mark={secrets.token_hex(4)}"
        httpx2.get(self.url + mark, timeout=60, trust_env=False, verify=False)
        deadline = time.monotonic() + 60
        while mark not in (text := (self.folder / "log/access.log").read_text()):
            assert time.monotonic() < deadline, "Gitea logs no requests"
            time.sleep(0.02)
        return re.findall(r"[A-Z]+ /\S*", text)


@contextmanager
def gitea():
    binary, port = program("gitea"), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Gitea won't run as root, which is who runs tests in a container.
        user = "nobody" if os.getuid() == 0 else None
        (folder / "app.ini").write_text(_SETTINGS.format(port=port, size=PAGE_SIZE, user=user or ""))
        for path in (folder, folder / "app.ini") if user else ():
            shutil.chown(path, user)
        path = f"{Path(binary).parent}{os.pathsep}{os.environ['PATH']}"
        options = {"env": {"GITEA_WORK_DIR": name, "HOME": name, "PATH": path, "USER": user or ""}, "user": user}
        command = [binary, "-c", folder / "app.ini"]
        with (
            (folder / "out").open("wb") as log,
            subprocess.Popen([*command, "web"], stdout=log, stderr=log, cwd=folder, **options) as process,
        ):
            try:
                server = Gitea(f"http://127.0.0.1:{port}", folder)
                _wait(server, process)
                create = f"admin user create --username ada --email ada@example.com --password {secrets.token_hex(8)}"
                create += " --must-change-password=false --access-token --access-token-scopes all"
                said = subprocess.check_output([*command, *create.split()], text=True, cwd=folder, **options)
                server.token = re.search(r"\b[0-9a-f]{40}\b", said)[0]
                _seed(server)
                yield server
            finally:
                process.kill()


def _wait(server, process):
    deadline = time.monotonic() + 180
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            reply = httpx2.get(f"{server.url}/swagger.v1.json", timeout=60, trust_env=False, verify=False)
            (server.folder / "gitea.json").write_bytes(reply.raise_for_status().content)
            return
        time.sleep(0.2)
    raise RuntimeError(f"Gitea did not start:\n{(server.folder / 'out').read_text()[-2000:]}")


def _seed(server):
    server.send("POST", "/orgs", username="acme")
    for repo in OPEN:
        owner, name = repo.split("/")
        server.send("POST", "/user/repos" if owner == "ada" else f"/orgs/{owner}/repos", name=name)
    bug = server.send("POST", "/repos/acme/site/labels", name="bug", color="#ee0701")["id"]
    for repo, count in OPEN.items():
        for at in range(count + CLOSED[repo]):
            labels = [bug] if repo == "acme/site" and at < BUGS else []
            issue = {"title": f"Task {chr(65 + at)}", "closed": at >= count, "labels": labels}
            month = [*Counter(DUE).elements(), None, None][at] if repo == "acme/site" else None
            server.send("POST", f"/repos/{repo}/issues", **issue, due_date=month and f"{month}-15T12:00:00Z")
