"""What a terminal shows while a model writes."""

import os
import pty
import select
import signal
import subprocess
import sys

from support.mock_http import HANG, MockServer, Response

PASSAGES = b"closest passages"


def test_the_passages_show_while_the_model_is_silent_and_ctrl_c_keeps_them(lexical_index, interruptible):
    main, terminal = pty.openpty()

    def shown_until(wanted):
        shown = b""
        while not wanted(shown):
            assert select.select([main], [], [], 60)[0], shown
            shown += os.read(main, 10**5)
        return shown

    with MockServer(then=Response([HANG])) as server:
        given = {"MODEL": "openai:any", "MODEL_URL": f"{server.url}/v1", "GATE_THIN": "9999"}
        environment = os.environ | {f"QUOTH_{name}": value for name, value in given.items()} | {"TERM": "xterm"}
        command = [sys.executable, "-m", "quoth", "ask", "--index", lexical_index, "How do I rotate an API key?"]
        child = subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment)
        try:
            assert b"Writing an answer" in shown_until(lambda shown: PASSAGES in shown)
            child.send_signal(signal.SIGINT)
            # The cursor comes back when the status is wiped.
            kept = shown_until(lambda shown: PASSAGES in shown.partition(b"\x1b[?25h")[2])
            assert b"Writing an answer" not in kept.partition(b"\x1b[?25h")[2]
        finally:
            child.kill()
            child.wait()
            os.close(main)
            os.close(terminal)
