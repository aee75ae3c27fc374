"""With the model at hand, the commands open no connection and write only to --out and the cache."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from conceptlink.course.example import write_example
from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.hub import model_folder

CALLS = "socket,connect,sendto,open,openat,creat,mkdir,mkdirat,rename,renameat,renameat2"
FEW_TAGGED = "text,concepts\nPush and pop.,stack\nEnqueue a key.,queue\nPop it.,\n"


@pytest.mark.skipif(not shutil.which("strace"), reason="only strace sees what compiled libraries do")
@pytest.mark.parametrize(
    "arguments", ["tag few.csv", "tag few.csv --method best", "prerequisites concepts.csv --known known.csv"]
)
def test_nothing_leaves_the_machine(tmp_path, arguments):
    model_folder(DEFAULT_MODEL)
    write_example(tmp_path)
    (tmp_path / "few.csv").write_text(FEW_TAGGED)
    (tmp_path / "home").mkdir()
    # Nothing of this process's own settings against telemetry is handed on.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "CONCEPTLINK_CACHE") if name in os.environ}
    environment |= {"HOME": str(tmp_path / "home"), "HF_HUB_CACHE": HF_HUB_CACHE, "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "conceptlink.cli", *arguments.split(), "--out", str(tmp_path / "out")]
    tracer = ["strace", "-f", "--seccomp-bpf", "-o", tmp_path / "calls", "-e", f"trace={CALLS}"]
    subprocess.run([*tracer, *command], cwd=tmp_path, env=environment, check=True, capture_output=True)

    calls = (tmp_path / "calls").read_text().splitlines()
    assert not [call for call in calls if re.search(r"(connect|sendto)\(.*AF_INET", call)]
    writes = [call for call in calls if re.search(r"O_CREAT|O_WRONLY|O_RDWR|mkdir|rename", call) and "= -1" not in call]
    paths = {path for call in writes for path in re.findall(r'"(/[^"]*)"', call)}
    ours = (str(tmp_path / "out"), os.environ["CONCEPTLINK_CACHE"])
    assert any(path.startswith(ours[0]) for path in paths)
    assert {path for path in paths if not path.startswith((*ours, "/dev/")) and os.path.exists(path)} == set()  # noqa: PTH110
