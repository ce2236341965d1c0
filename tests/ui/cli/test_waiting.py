"""`odds` shows an estimate while it works, keeps it at Ctrl-C, and can watch a file."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from helpers import define

import longodds
from longodds.reporting import Listener, listening

TWO_CARDS = "def rule(deck): return deck.draw().rank + deck.draw().rank"


class Watching(Listener):
    shows_so_far = True

    def __init__(self):
        self.seen = []

    def so_far(self, answer):
        self.seen.append(answer())


def test_a_first_estimate_comes_before_the_count_and_changes_nothing():
    rule = define("def rule(deck, player): return player.choose([deck.roll(6), 3])")
    with listening(watching := Watching()):
        result = longodds.odds(rule, seed=5)
    (first,) = watching.seen
    assert (first.method, first.player, first.seed) == ("simulation", "random", 5)
    assert (
        first.counts == longodds.simulate(rule, player="random", seed=5, games=first.games).counts
    )
    assert first.mean.low < 3.25 < first.mean.high
    assert result.to_json() == longodds.odds(rule).to_json()


def test_ctrl_c_returns_the_estimate_that_is_on_show(monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("longodds.api.methods.counted_briefly", interrupted)
    with listening(Watching()):
        result = longodds.odds(define(TWO_CARDS), seed=1)
    assert (result.stopped, result.mean.low < 14 < result.mean.high) == ("interrupt", True)
    with pytest.raises(KeyboardInterrupt):
        longodds.odds(define(TWO_CARDS))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("flags, shows", [([], True), (["--json"], False)])
def test_a_terminal_shows_the_estimate_and_then_the_answer(flags, shows, write):
    ours, theirs = os.openpty()
    words = [sys.executable, "-m", "longodds", "odds", write(TWO_CARDS), *flags]
    process = subprocess.Popen(
        words, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    screen = b""
    with suppress(OSError):  # Linux raises this when the other end closes.
        while part := os.read(ours, 4096):
            screen += part
    os.close(ours)
    assert process.wait() == 0
    before, _, after = screen.decode().partition("exact" if flags else "Exact, from the rules")
    assert ("So far: Simulation of" in before and "95% interval" in before) == shows
    assert after and "So far" not in after


def test_piped_output_is_printed_once(write, cli):
    run = cli("odds", write(TWO_CARDS))
    assert ("So far" not in run.out + run.err, run.out.count("Mean score")) == (True, 1)


def test_watching_answers_each_save_beside_the_last_answer(write, spawn):
    write("SIDES = 6", "house.py")
    rules = write("import house\ndef rule(deck): return deck.roll(house.SIDES)")
    process = spawn("odds", rules, "--watch")

    def until(stream, text):
        lines = iter(stream.readline, "")
        return next(line for line in lines if text in line).split()

    assert until(process.stdout, "Mean score")[2] == "3.5"
    until(process.stderr, "Waiting")
    write("SIDES = 8", "house.py")
    until(process.stdout, "Before")
    assert until(process.stdout, "Mean score")[2:] == ["4.5", "3.5"]
    write("def rule(deck) return 1")
    assert "line" in until(process.stderr, "error:")
    write("def rule(deck): return 2")
    until(process.stdout, "Before")
    assert until(process.stdout, "Mean score")[2:] == ["2", "4.5"]
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0


def test_watching_needs_a_file(cli):
    assert "--watch needs a file" in cli("odds", "frustration", "--watch").err
