"""A real llama-server with a tiny model. It answers poorly, so it tests the protocol and the host's checks.

with llama_server() as url:
    chat = connect(ModelSettings(model="openai:smollm", model_url=url))
"""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from filelock import FileLock

from support.needs import ROOT, free_port, missing, program, shared

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def gguf():
    """The model as a GGUF file, converted on first use. In 8 bits it writes three times as fast."""
    target = ROOT / ".tools/models/smollm2-135m-instruct-q8.gguf"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            from huggingface_hub import hf_hub_download
            from huggingface_hub.errors import LocalEntryNotFoundError

            converter = shared("tools/smollm_to_gguf.py")
            wanted = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
            wide, partial = target.with_suffix(".wide"), target.with_suffix(".partial")
            try:
                files = [Path(hf_hub_download(MODEL, name)) for name in wanted]
            except LocalEntryNotFoundError:
                missing(f"{MODEL} could not be downloaded")
            subprocess.run([sys.executable, converter, files[0].parent, wide], check=True)
            subprocess.run([program("llama-quantize"), wide, partial, "Q8_0"], check=True, capture_output=True)
            wide.unlink()
            partial.replace(target)
    return target


@contextmanager
def llama_server(context=8192):
    """Yields the URL, up to and including /v1."""
    port = free_port()
    # One thread: on a busy machine, several spend their time waiting for each other.
    options = f"--host 127.0.0.1 --port {port} -c {context} -t 1 -np 1 --temp 0 --jinja --no-warmup".split()
    command = [program("llama-server"), "-m", gguf(), *options]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + 120
            while not _is_up(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"llama-server did not start:\n{log.read()[-2000:].decode(errors='replace')}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_up(port):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False, verify=False).is_success
    return False
