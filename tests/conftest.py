"""Holds the fixtures and settings that every test may use."""

import gc
import json
import os
import signal
import subprocess
import sys
import textwrap
from contextlib import suppress
from types import SimpleNamespace

import pytest
from browsing import browser, context, visit  # noqa: F401
from helpers import wait_for
from hypothesis import HealthCheck, settings

from longodds.compiler.remembering import Memo
from longodds.ui.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(100_000, 20, 20)  # By default, a fifth of the run goes on looking for cycles.


def pytest_collection_finish():
    gc.freeze()  # The modules and tests last for the whole run, so no collection need walk them.


HOUSE_RULES = """
def higher(deck, player, *, bar=7):
    '<img src=x onerror="document.title=1"> Keep the card or take another.'
    card = deck.draw()
    if player.choose(2):
        card = deck.draw()
    return card.rank > bar

def columns(deck, player):
    piles = [[deck.draw() for _ in range(2)] for _ in range(3)]
    waste = [deck.draw()]
    for _ in range(2):
        choice = player.choose(4)
        waste.append(piles[choice].pop() if choice < 3 else deck.draw())
    return sum(card.red for card in waste)

def blind(deck, player):
    row, piles = deck.deal(3, face_down=True), [[deck.draw()], [deck.draw()]]
    card = deck.turn(row.pop(player.choose(3)))
    piles[card.red].append(card)
    return len(piles[0])

def compass(deck, player):
    piles, kept = {"north": deck.deal(2), "south": deck.deal(2)}, []
    kept.append(piles[player.choose(list(piles))].pop())
    return kept[0].rank

def parking(deck, player):
    columns, cells = [deck.deal(2) for _ in range(2)], []
    while len(cells) < 2:
        cells.append(columns[player.choose(2)].pop())
    return cells[0].rank

def endless(deck):
    card = deck.draw()
    while card.rank:
        for _ in range(3):
            pass
    return True

def waiting(deck):
    rolls = 1
    while deck.roll(6) < 6:
        rolls += 1
    return rolls

def squared(deck):
    tosses = 1
    while deck.roll(2) == 1:
        tosses += 1
    return tosses * tosses

def bet(deck):
    stake = 1 + deck.draw().red
    return {"gain": stake if deck.draw().rank > 7 else -stake, "stake": stake}

def hand(deck):
    cards = deck.deal(3)
    reds = sum(card.red for card in cards)
    return {"colour": "red" if reds > 1 else "black", "aces": sum(c.rank == 1 for c in cards)}
"""


def _hear_ctrl_c():
    """A background shell passes on an ignored SIGINT, which would make Ctrl-C do nothing."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture(scope="session", autouse=True)
def compiler_settings(tmp_path_factory):
    """Gives the run one cache, which its workers share, and makes compiles quick."""
    own = tmp_path_factory.getbasetemp()
    run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ["LONGODDS_CACHE"] = str(run / "cache")
    os.environ["LONGODDS_OPTIMISE"] = "0"


@pytest.fixture(autouse=True)
def optimisation(request, monkeypatch):
    """Compiles as users do in a test that is marked `optimised`. The others compile quickly."""
    if request.node.get_closest_marker("optimised"):
        monkeypatch.delenv("LONGODDS_OPTIMISE")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Returns a function that writes a file in a fresh working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="rules.py"):
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    return write


@pytest.fixture
def cli(capsys):
    """Returns a function that runs the command line in this process."""

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in words and out else None
        return SimpleNamespace(status=status, out=out, err=err, json=parsed)

    return run


@pytest.fixture
def spawn():
    """Returns a function that starts the command line in a process of its own."""
    started = []

    def spawn(*words, **details):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, "-m", "longodds", *map(str, words)]
        details = pipes | {"preexec_fn": _hear_ctrl_c} | details
        started.append(subprocess.Popen(command, **details))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def terminal(monkeypatch):
    """Opens a terminal, which a process can be given as one of its streams."""
    monkeypatch.setenv("TERM", "xterm")
    screen, device = os.openpty()
    os.set_blocking(screen, False)
    shown = bytearray()

    def read():
        with suppress(BlockingIOError):
            shown.extend(os.read(screen, 1 << 20))
        return shown.decode(errors="replace")

    yield SimpleNamespace(
        device=device, read=read, wait_for=lambda text: wait_for(lambda: text in read())
    )
    os.close(screen)
    os.close(device)


@pytest.fixture(scope="module")
def site(tmp_path_factory, compiler_settings):
    """Runs `longodds serve` with a rule file of its own. It compiles with full optimisation."""
    rules = tmp_path_factory.mktemp("site") / "house.py"
    rules.write_text(HOUSE_RULES)
    command = [sys.executable, "-m", "longodds", "serve", rules, "--port", "0"]
    env = os.environ | {"LONGODDS_OPTIMISE": "1"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=env, preexec_fn=_hear_ctrl_c
    ) as server:
        try:
            yield SimpleNamespace(url=server.stdout.readline().split()[3], rules=rules)
        finally:
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 0


@pytest.fixture(autouse=True)
def _works_everything_out(request, monkeypatch):
    """Keeps a test from comparing a result with itself, which it would do if that were recalled."""
    if not request.node.get_closest_marker("remembers"):
        monkeypatch.setattr(Memo, "recall", lambda self: None)
        monkeypatch.setattr(Memo, "keep", lambda self, value: value)
