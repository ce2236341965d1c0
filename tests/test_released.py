"""What the first release printed and stored still holds. `released/` is its own output."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")
OUTPUTS = json.loads((RELEASED / "outputs.json").read_text(encoding="utf-8"))
# These say how an answer was reached, which may improve.
METHOD_KEYS = {"backend", "states", "symmetry", "remarks"}
CHECKPOINTS = {
    "accordion": "simulate accordion --prefer far",
    "golf_random": "simulate golf --player random",
    "best": "simulate red-black --player best",
    "plain": "simulate rules.py:plain --cards 3",
    "classy": "simulate rules.py:classy",
    "mulligan": "simulate rules.py:mulligan",
    "pick_lowest": "simulate rules.py:pick --player best --minimize",
    "solve_pick": "solve rules.py:pick",
    "solve_aces_up": "solve aces-up",
    "solve_klondike": "solve klondike --ranks 5 --columns 4",
}


@pytest.fixture(autouse=True)
def beside_the_rules(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def without_new_keys(answer, released):
    """Keys may be added to an answer, to its advice and to each of its deals."""
    kept = {key: answer.get(key) for key in released}
    if "advice" in released:
        kept["advice"] = without_new_keys(kept["advice"], released["advice"])
    if "deals" in released:
        pairs = zip(kept["deals"], released["deals"], strict=True)
        kept["deals"] = [without_new_keys(*pair) for pair in pairs]
    return kept


@pytest.mark.parametrize("command", OUTPUTS)
def test_a_released_command_prints_the_same(command, cli):
    run, released = cli(*shlex.split(command)), OUTPUTS[command]
    assert run.status == 0, run.err
    if command == "games --json":  # which lists later games after these
        del run.json["games"][len(released["games"]) :]
    if isinstance(released, str):
        assert run.out == released
    else:
        released = {key: released[key] for key in released.keys() - METHOD_KEYS}
        assert without_new_keys(run.json, released) == released


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_format_1_checkpoint_resumes(name, cli):
    words = [*CHECKPOINTS[name].split(), "--games", 150, "--json"]
    resumed = cli(*words, "--checkpoint", f"checkpoints/{name}.json")
    assert resumed.status == 0, resumed.err
    assert resumed.json["resumed_games"] == 100
    assert resumed.json["counts"] == cli(*words, "--seed", 3).json["counts"]
