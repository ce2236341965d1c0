"""Full disks, closed pipes and Ctrl-C at a bad moment: one line, and no file half written."""

import errno
import io
import os
import pickle
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import longodds
from longodds.ui.cli import main

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


@pytest.fixture(autouse=True)
def buffered(monkeypatch):
    """As for most users, a write fails only when the buffer is flushed."""
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def finish(process):
    out, err = process.communicate(timeout=60)
    return process.returncode, out, err


@needs_full_device
@pytest.mark.parametrize(
    "words", ["odds memory --json", "flip 16", "games", "--help", "serve --port 0"]
)
def test_a_full_standard_output(spawn, words):
    with Path("/dev/full").open("w") as full:
        status, _, err = finish(spawn(*words.split(), stdout=full))
    assert (status, err) == (2, "error: cannot write to standard output: No space left on device\n")


@needs_full_device
def test_a_full_or_closed_standard_error_does_not_cost_the_answer(spawn):
    words = "simulate", "red-black", "--games", 5, "--backend", "python", "--json"
    with Path("/dev/full").open("w") as full:
        for how in ({"stderr": full}, {"preexec_fn": lambda: os.close(2)}):
            status, out, _ = finish(spawn(*words, **how))
            assert (status, out[0]) == (0, "{")


def test_a_closed_standard_output(spawn):
    status, _, err = finish(spawn("games", preexec_fn=lambda: os.close(1)))
    assert (status, err) == (2, "error: cannot write the answer: standard output is closed\n")


def test_a_reader_that_has_had_enough(spawn):
    process = spawn("flip", 22)
    process.stdout.read(1)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_closed_pipe_on_windows(monkeypatch, capsys):
    class Pipe(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "stdout", Pipe())
        status = main(["flip", "3"])
    assert (status, capsys.readouterr().err) == (0, "")


@pytest.mark.parametrize("platform, bar", [("win32", "█" * 22), ("linux", "#" * 22)])
def test_bars_in_an_old_code_page(monkeypatch, platform, bar):
    words = ["exact", "first-ace", "--ranks", "3"]
    main(words)  # so that nothing is imported under a false platform
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    with monkeypatch.context() as patch:
        patch.delenv("PYTHONIOENCODING", raising=False)
        patch.setattr(sys, "platform", platform)
        patch.setattr(sys, "stdout", pipe)
        assert main(words) == 0
    text = pipe.buffer.getvalue().decode()
    assert bar in text and "?" not in text


@pytest.mark.parametrize(
    "module, mishap, status, line",
    [
        ("longodds.engines.simulate.job", "press()", 130, "stopped before"),
        ("longodds.ui.cli.flags", "press()", 130, "stopped before"),
        ("llvmlite", "press()", 130, "stopped before"),
        ("llvmlite", "press_and_disguise()", 130, "stopped before"),
        ("llvmlite", "Finaliser(); linger()", 130, "stopped before"),
        (
            "llvmlite",
            "sys.excepthook(KeyboardInterrupt, KeyboardInterrupt(), None)",
            130,
            "stopped",
        ),
        ("longodds.ui.cli.output", "raise MemoryError", 2, "error: out of memory"),
        ("longodds.engines.simulate.job", "raise MemoryError", 2, "error: out of memory"),
    ],
)
@pytest.mark.parametrize("program", [["-m", "longodds"], ["bin/longodds"]])
def test_a_mishap_during_an_import(write, tmp_path, program, module, mishap, status, line):
    (tmp_path / "bin").mkdir()
    write("import sys\nfrom longodds.__main__ import main\nsys.exit(main())", "bin/longodds")
    write(
        f"""
        import signal, sys, time

        def press():
            signal.raise_signal(signal.SIGINT)

        def press_and_disguise():
            try:
                press()
            except KeyboardInterrupt:
                raise ImportError("pages\\nof advice") from None

        def linger():
            for _ in range(1000):
                time.sleep(0.05)

        class Finaliser:
            def __del__(self):
                press()

        def watch(event, arguments):
            if event == "import" and arguments[0] == "{module}":
                {mishap}

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(watch)
        """,
        "sitecustomize.py",
    )
    path = os.pathsep.join([str(tmp_path), *sys.path])
    command = [sys.executable, *program, "simulate", "clock"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
    assert done.stderr.startswith(line)


def test_importing_the_library_leaves_ctrl_c_and_errors_alone():
    script = (
        "import signal, sys\n"
        "before = signal.getsignal(signal.SIGINT), sys.excepthook\n"
        "from longodds import *\n"
        "assert before == (signal.getsignal(signal.SIGINT), sys.excepthook)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_unpickled_result_shows_itself_where_nothing_else_is_imported():
    result = longodds.exact("first-ace", ranks=2)
    script = "import pickle, sys\nprint(pickle.load(sys.stdin.buffer))"
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(result), capture_output=True
    )
    assert done.stdout.decode() == f"{result}\n", done.stderr


@pytest.mark.parametrize(
    "error, line",
    [
        (MemoryError(), "error: out of memory"),
        (KeyError("a\nb"), "error: longodds itself failed: KeyError"),
        (OSError(errno.EMFILE, "Too many open files"), "error: Too many open files"),
    ],
)
def test_any_other_error_is_one_line(cli, monkeypatch, error, line):
    def games():
        raise error

    monkeypatch.setattr("longodds.api.games.games", games)
    run = cli("games")
    assert (run.status, run.err.count("\n"), run.err.startswith(line)) == (2, 1, True)


def test_no_progress_goes_to_a_pipe(cli):
    assert cli("simulate", "clock", "--seconds", 1.3).err == ""


@pytest.fixture
def tiny_disk():
    """No file may grow past 100 bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    @contextmanager
    def tiny_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return tiny_disk


@pytest.mark.parametrize(
    "flag, file", [("--csv", "a.csv"), ("--plot", "a.png"), ("--plot", "a.svg")]
)
def test_a_failed_write_leaves_the_old_file_and_prints_the_answer(
    cli, write, tiny_disk, flag, file
):
    assert cli("exact", "first-ace", flag, file).status == 0
    write("old", file)
    with tiny_disk():
        run = cli("exact", "first-ace", flag, file)
    assert (run.status, f"cannot write {file}" in run.err, "Mean" in run.out) == (2, True, True)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(file, "old")]


def test_a_file_keeps_its_link_and_its_permissions(cli, write):
    Path(write("old", "real.csv")).chmod(0o600)
    Path("link.csv").symlink_to("real.csv")
    cli("exact", "first-ace", "--csv", "link.csv")
    assert Path("link.csv").is_symlink() and Path("real.csv").read_text().startswith("score")
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600


def test_a_new_file_has_the_usual_permissions(cli, write):
    usual = Path(write("")).stat().st_mode
    cli("exact", "first-ace", "--csv", "new.csv")
    assert Path("new.csv").stat().st_mode == usual


def test_csv_may_go_to_a_pipe(cli):
    reader, writer = os.pipe()
    status = cli("exact", "first-ace", "--ranks", 2, "--csv", f"/dev/fd/{writer}").status
    os.close(writer)
    with os.fdopen(reader) as pipe:
        assert (status, pipe.read()[:5]) == (0, "score")


def test_csv_may_go_to_a_device(spawn, tmp_path):
    with (tmp_path / "log").open("a") as log:
        finish(spawn("exact", "first-ace", "--csv", "/dev/stdout", stdout=log))
    text = (tmp_path / "log").read_text()
    assert text.startswith("score") and "Mean" in text
