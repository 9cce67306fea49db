"""Every command in a real terminal, from narrow to wide."""

import os
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress

import pytest

from penux_bench.cli.group import COMMANDS, main
from support import COMMAND, cohort, environment

termios = pytest.importorskip("termios")
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Helper processes keep the terminal open, so a command's end needs a mark.
END = "<the end>"
FLAGS = "--outcome severe --models logistic --imbalance none,scale_pos_weight --jobs 1 --folds 2"


@contextmanager
def terminal(width):
    """The screen's end and the program's end."""
    screen, program = os.openpty()
    termios.tcsetwinsize(program, (50, width))
    with (
        os.fdopen(screen, "rb", buffering=0) as shown,
        os.fdopen(program, "w", encoding="utf-8") as stream,
    ):
        yield shown, stream


def read(screen, until):
    text = b""
    # Reading fails once the program's end has closed.
    with suppress(OSError):
        while until.encode() not in text and (more := screen.read(65536)):
            text += more
    return ESCAPES.sub("", text.decode())


def typed(line, width):
    """Run in this process, which spares each command its imports."""
    with terminal(width) as (screen, stream), ThreadPoolExecutor(1) as reader:
        text = reader.submit(read, screen, END)
        with stream, redirect_stdout(stream), redirect_stderr(stream), ExitStack() as undo:
            for descriptor in (0, 1, 2):
                undo.callback(os.close, before := os.dup(descriptor))
                undo.callback(os.dup2, before, descriptor)
                os.dup2(stream.fileno(), descriptor)
            undo.callback(print, END, flush=True)
            with pytest.raises(SystemExit) as ended:
                main(line.split(), "penux-bench")
        return ended.value.code, text.result().partition(END)[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("terminal")
    cohort(120).to_csv(path / "cohort.csv", index=False)
    cohort(60, seed=1).assign(patient=range(60)).to_csv(path / "new.csv", index=False)
    return path


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("COLUMNS", raising=False)


def run_in(width):
    status, text = typed(f"run cohort.csv {FLAGS} --no-explain --out run", width)
    assert status == 0, text
    return text


@pytest.mark.parametrize("width", [40, 80, 113, 200])
def test_every_command_ends_well(width):
    text = run_in(width)
    assert text.split()[-1].endswith("leaderboard.html")
    assert ("Sens. (95% CI)" in text) == (width == 200)
    expected = {
        f"check cohort.csv {FLAGS}": (0, "Plan: 2 pipelines"),
        "plugins": (0, "svm"),
        "report run": (0, "leaderboard.html"),
        "score cohort.csv --outcome severe --score crp --threshold 1": (0, "120 rows"),
        f"validate run new.csv --out validation{width}": (0, "leaderboard.html"),
        "predict run new.csv": (0, "risk"),
        "publish run": (0, "Site: "),
        f"init necrosis --out {width}.toml": (0, f"Wrote {width}.toml"),
        "check cohort.csv --outcome absent": (2, "'absent'"),
        "--help": (0, "validate"),
        **{f"{command} --help": (0, f"penux-bench {command}") for command in COMMANDS},
    }
    for line, (status, words) in expected.items():
        ended, text = typed(line, width)
        assert ended == status and words in text, f"{line}\n{text}"
        assert "…" not in text, f"{line} cuts a cell short:\n{text}"


def test_the_calculator_starts():
    run_in(200)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    with terminal(200) as (screen, stream):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), stream)
        words = [*COMMAND, "serve", "run", "--port", port]
        with subprocess.Popen(words, env=environment(), **streams) as server:
            stream.close()
            try:
                assert f"127.0.0.1:{port}" in read(screen, until=f"127.0.0.1:{port}")
            finally:
                server.kill()
