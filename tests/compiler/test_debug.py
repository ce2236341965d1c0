"""`LONGODDS_DEBUG` shows what the compiler and the counter did, and changes no answer."""

import pytest

RULE = "def rule(deck):\n    return deck.draw().red and deck.draw().rank == 1\n"


@pytest.mark.parametrize(
    ("topic", "command", "text"),
    [
        ("ir", "exact", "read_card red"),
        ("llvm", "simulate --games 10 --seed 1", "@longodds_entry"),
        ("plan", "exact", "The rule tells more cards or numbers apart."),
        ("times", "simulate --games 10 --seed 1", "[times] playing: 0."),
    ],
)
def test_each_topic_is_shown_alone(topic, command, text, cli, write, monkeypatch):
    words = [*command.split(), write(RULE)]
    quiet = cli(*words)
    monkeypatch.setenv("LONGODDS_DEBUG", topic)
    run = cli(*words)
    assert (run.out, quiet.err) == (quiet.out, "") and text in run.err
    labels = {line.split()[0] for line in run.err.splitlines() if line.startswith("[")}
    assert labels == {f"[{topic}]"}


def test_an_unknown_topic_is_refused(cli, write, monkeypatch):
    monkeypatch.setenv("LONGODDS_DEBUG", "ir,plans")
    assert "but not 'plans'" in cli("exact", write(RULE)).err
