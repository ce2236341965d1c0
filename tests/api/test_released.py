"""What the first release printed and stored, which `data/released/` holds, is still true."""

import json
import math
import shlex
import shutil

import pytest
from helpers import DATA
from marks import slow_among

RELEASED = DATA / "released"
OUTPUTS = json.loads((RELEASED / "outputs.json").read_text(encoding="utf-8"))
# These say how an answer was reached, which may improve.
METHOD_KEYS = {"backend", "states", "symmetry", "remarks"}
# A better search may find a shorter line, or decide more deals within a limit.
LINES = [command for command in OUTPUTS if command.startswith("solve") and "--deal" in command]
LIMITED = [command for command in OUTPUTS if "--max-positions" in command]
SEARCHES = LINES + LIMITED
# These now print their tables, and give the rule's variables in JSON alone.
TABLES = [command for command in OUTPUTS if command.startswith(("replay clock", "replay aces-up"))]
UNCHANGED = [command for command in OUTPUTS if command not in SEARCHES + TABLES]
SLOW = [one for one in UNCHANGED if one.startswith(("exact golf", "exact aces-up"))]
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


def as_released(game, released):
    """A game may gain options, and a sentence about them."""
    options = {name: game["options"][name] for name in released["options"]}
    # Klondike's released text shares only its first sentence with the rules of today.
    rules = released["rules"] if game["name"] == "klondike" else game["rules"]
    assert game["rules"][:70] == rules[:70]
    return game | {"options": options, "rules": rules[: len(released["rules"])]}


@pytest.mark.parametrize("command", slow_among(UNCHANGED, *SLOW))
def test_a_released_command_prints_the_same(command, cli):
    run, released = cli(*shlex.split(command)), OUTPUTS[command]
    assert run.status == 0, run.err
    if command == "games --json":  # which lists later games after these
        run.json["games"] = [*map(as_released, run.json["games"], released["games"])]
    if isinstance(released, str):
        is_new = "Variance " not in released  # Simulations did not give one.
        lines = run.out.splitlines(keepends=True)
        assert "".join(one for one in lines if not (is_new and "Variance " in one)) == released
    else:
        released = {key: released[key] for key in released.keys() - METHOD_KEYS}
        if released.get("unfinished") and "mean" in released:  # which now widen its interval
            now, then = run.json["mean"], released.pop("mean")
            assert now["value"] == then["value"]
            assert now.get("high", math.inf) - now["low"] > then["high"] - then["low"]
        assert without_new_keys(run.json, released) == released


@pytest.mark.parametrize("command", TABLES)
def test_a_released_replay_has_the_same_cards_steps_and_ending(command, cli):
    head, steps, ending = OUTPUTS[command].split("\n\n")
    printed = cli(*shlex.split(command)).out.split("\n\n")
    assert (printed[0], printed[-1]) == (head, ending)
    told = cli(*shlex.split(command), "--json").json["steps"]
    for step, line in zip(told, steps.splitlines(), strict=True):
        changes = "; ".join(f"{name} = {text}" for name, text in step.get("changes", {}).items())
        assert f"{step['text']} {changes}".split() == line.split()


@pytest.mark.parametrize("command", LINES)
def test_a_released_deal_has_the_same_answer_by_a_line_no_longer(command, cli):
    answer, released = cli(*shlex.split(command)).json, OUTPUTS[command]
    (now,), (then,) = answer["deals"], released["deals"]
    assert len(now["moves"]) <= len(then["moves"])
    if "score" in then:
        choices = ",".join(map(str, now["moves"]))
        options = [f"--set=prefer={answer['options']['prefer']}"] if "accordion" in command else []
        replay = cli("replay", *shlex.split(command)[1:], *options, "--choices", choices)
        assert replay.json["score"] == then["score"]
    now |= {key: then[key] for key in ("moves", "positions")}
    assert without_new_keys(answer, released) == released


@pytest.mark.optimised
@pytest.mark.parametrize("command", LIMITED)
def test_a_released_limit_decides_no_fewer_deals(command, cli):
    answer, released = cli(*shlex.split(command)).json, OUTPUTS[command]
    assert all(answer["counts"][verdict] >= count for verdict, count in released["counts"].items())
    if answer["unfinished"] < released["unfinished"]:
        answer |= {
            key: released[key] for key in ("counts", "unfinished", "probability", "examples")
        }
    assert without_new_keys(answer, released) == released


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_format_1_checkpoint_resumes(name, cli):
    words = [*CHECKPOINTS[name].split(), "--games", 150, "--json"]
    resumed = cli(*words, "--checkpoint", f"checkpoints/{name}.json")
    assert resumed.status == 0, resumed.err
    assert resumed.json["resumed_games"] == 100
    assert resumed.json["counts"] == cli(*words, "--seed", 3).json["counts"]
