"""Cached machine code is verified, and the worst that a cache can cost is a compile."""

import os
import pwd
import subprocess
import sys

import pytest

from longodds import cache
from longodds.compiler.llvm import jit


def adding(number):
    return f"define i64 @longodds_entry(i64 %x) {{\n%y = add i64 %x, {number}\nret i64 %y\n}}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LONGODDS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def start(monkeypatch):
    """Load some code as a new process would, check it, and say whether it was compiled."""

    def start(number=1):
        written, compile_ = [], jit._object_code
        with monkeypatch.context() as patched:
            patched.setattr(jit, "_entries", {})
            patched.setattr(jit, "_object_code", lambda *args: written.append(1) or compile_(*args))
            assert jit.compile_module(adding(number))(-(2**40)) == number - 2**40
        return bool(written)

    return start


def flip_a_bit(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[:-1],
    "lengthened": lambda data: data + b"\0",
    "zeroed": lambda data: data[:96] + bytes(64) + data[160:],
    "a bit of the checksum": lambda data: flip_a_bit(data, 0),
    "a bit of the code": lambda data: flip_a_bit(data, len(data) // 2),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_code_is_compiled_again_once(folder, start, damage):
    assert [start(), start()] == [True, False]
    (file,) = folder.iterdir()
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [start(), start()] == [True, False]


def test_sound_code_under_another_name_is_not_run(folder, start):
    start(1), start(2)
    one, other = folder.iterdir()
    first, second = one.read_bytes(), other.read_bytes()
    one.write_bytes(second)
    other.write_bytes(first)
    assert start(1) and start(2)


def test_code_for_another_cpu_is_not_run(folder, start, monkeypatch):
    start()
    triple, _, _ = jit._host()
    monkeypatch.setattr(jit, "_host", lambda: (triple, "generic", ""))
    assert start()


def test_code_that_was_compiled_quickly_is_kept_apart(folder, start, monkeypatch):
    for setting, is_new in (("0", True), ("1", True), ("0", False), ("1", False)):
        monkeypatch.setenv("LONGODDS_OPTIMISE", setting)
        assert start() == is_new


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to(path)])
def test_an_entry_that_is_no_file_costs_a_compile(folder, start, make):
    start()
    (file,) = folder.iterdir()
    file.unlink()
    make(file)
    assert start()
    assert list(folder.iterdir()) == [file]


def test_a_cache_that_cannot_be_written_costs_a_compile(folder, start):
    folder.write_text("a file, where the folder should be")
    assert start() and start()


def test_a_user_with_no_home_gets_no_stray_folder(start, tmp_path, monkeypatch):
    for name in ("LONGODDS_CACHE", "HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    assert start()
    assert not list(tmp_path.iterdir())


def test_a_full_cache_drops_the_code_used_longest_ago(folder, start, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 2 * 4096)
    start(1), start(2)
    (folder / "mine.code").write_bytes(bytes(10_000))
    for file in folder.iterdir():
        os.utime(file, (0, 0))
    assert [start(1), start(3), start(1), start(2)] == [False, True, False, True]
    assert len(list(folder.iterdir())) == 3 and (folder / "mine.code").exists()


def test_edits_take_effect_and_an_unchanged_rule_is_not_compiled_again(write, spawn, folder):
    def written():
        return {(file.name, file.stat().st_ino) for file in folder.glob("*")}

    def scores():
        before = written()
        out, _ = spawn("simulate", "rules.py", "--games", 5, "--csv").communicate()
        return out.splitlines()[-1].split(",")[0], written() != before

    write("BONUS = 1\ndef extra(): return 10 + BONUS", "house.py")
    write("import house\ndef rule(deck): return 100 + house.extra()")
    assert [scores(), scores()] == [("111", True), ("111", False)]
    write("BONUS = 2\ndef extra(): return 10 + BONUS", "house.py")
    assert scores() == ("112", True)


@pytest.mark.slow
def test_the_klondike_search_is_verified_too_and_starts_warm(folder):
    script = (
        "import longodds\n"
        "(found,) = longodds.solve('klondike', seed=1, deal=0).deals\n"
        "print(found.verdict, found.positions)"
    )

    def solve():
        command, watched = [sys.executable, "-c", script], os.environ | {"LONGODDS_DEBUG": "times"}
        run = subprocess.run(command, env=watched, capture_output=True, text=True, check=True)
        return *run.stdout.split(), "compiling with LLVM" in run.stderr

    assert solve() == ("won", "89458", True)
    assert solve() == ("won", "89458", False)
    for file in folder.iterdir():
        file.write_bytes(DAMAGE["zeroed"](file.read_bytes()))
    assert solve() == ("won", "89458", True)
