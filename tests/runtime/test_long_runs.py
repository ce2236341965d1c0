"""Checkpoints and clusters give the counts of an unbroken run on threads."""

import errno
import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from helpers import DATA, define, wait_for

import longodds
from longodds import Refusal, RuleError
from longodds.catalogue import built_in
from longodds.reporting import Listener, listening
from longodds.runtime import cluster as clusters
from longodds.runtime.checkpoint import open_checkpoint

RULES = "BAR = 5\ndef rule(deck, *, extra=0):\n    return deck.draw().rank // BAR + extra\n"
FORMAT_1 = DATA / "checkpoint_format_1.json"


def games_in(file):
    return json.loads(Path(file).read_text())["ranges"][0][1] if Path(file).exists() else 0


@pytest.mark.slow
@pytest.mark.optimised
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_broken_run_goes_on_and_is_locked_meanwhile(spawn, tmp_path, how):
    file = tmp_path / "run.json"
    process = spawn(
        "simulate", "accordion", "--games", "1e12", "--threads", 1, "--checkpoint", file
    )
    wait_for(lambda: games_in(file))
    with pytest.raises(Refusal, match="in use"):
        longodds.simulate("accordion", games="1e12", checkpoint=file)
    process.send_signal(how)
    process.wait()
    done = games_in(file)
    resumed = longodds.simulate("accordion", games=done + 12_345, checkpoint=file)
    unbroken = longodds.simulate("accordion", games=resumed.games, seed=resumed.seed)
    assert (resumed.counts, resumed.examples) == (unbroken.counts, unbroken.examples)
    assert resumed.resumed_games == done
    assert not Path(f"{file}.lock").exists()


def test_runs_that_race_for_a_checkpoint_never_share_it_and_leave_no_lock(tmp_path):
    holders, crowds = [], []

    def contend():
        for _ in range(300):
            with suppress(Refusal), open_checkpoint(tmp_path / "run.json", built_in("clock"), {}):
                holders.append(1)
                time.sleep(0.0002)
                crowds.append(len(holders))
                holders.pop()

    with ThreadPoolExecutor(4) as pool:
        for racer in [pool.submit(contend) for _ in range(4)]:
            racer.result()
    contend()
    assert set(crowds) == {1}
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_loses_nothing(write, monkeypatch, capsys):
    rules = write(RULES)
    longodds.simulate(rules, games=100, seed=1, checkpoint="run.json")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        during = longodds.simulate(rules, games=500, checkpoint="run.json")
    assert "No space left" in capsys.readouterr().err
    after = longodds.simulate(rules, games=500, checkpoint="run.json")
    assert (after.resumed_games, after.counts) == (100, during.counts)


@pytest.mark.parametrize(
    "rules, arguments, damage, cause",
    [
        (RULES.replace("5", "6"), {}, str, "rule is not the same"),
        (RULES.replace("+", "-"), {}, str, "rule is not the same"),
        (RULES, {"options": {"extra": 1}}, str, "options is"),
        (RULES, {"ranks": 9}, str, "deck is"),
        (RULES, {"seed": 2}, str, "seed is 1 there"),
        (RULES, {"games": 5}, str, "already holds 100"),
        (RULES, {}, lambda text: text[:-30], "damaged"),
        (RULES, {}, lambda text: text.replace("100\n", "101\n"), "checksum"),
        (RULES, {}, lambda text: text.replace('"format": 2', '"format": 3'), "format 3"),
        (RULES, {}, lambda text: "[]", "not a checkpoint"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused_untouched(
    write, rules, arguments, damage, cause
):
    longodds.simulate(write(RULES), games=100, seed=1, checkpoint="run.json")
    before = damage(Path("run.json").read_text())
    write(before, "run.json")
    with pytest.raises(Refusal, match=cause):
        longodds.simulate(write(rules), checkpoint="run.json", **{"games": 200} | arguments)
    assert Path("run.json").read_text() == before


def test_a_format_1_checkpoint_opens_whatever_the_comments_or_file_name(write):
    write(FORMAT_1.read_text(), "run.json")
    rules = write("# House rules\n" + RULES.replace("):\n", '):\n    """Doc."""\n'), "moved.py")
    result = longodds.simulate(rules, games=300, checkpoint="run.json")
    assert (result.resumed_games, result.counts) == (
        100,
        longodds.simulate(rules, games=300, seed=1).counts,
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_cluster(folder):
    """Runs a real scheduler and two worker processes on loopback, in the folder."""
    from distributed import Client

    processes, address = [], f"127.0.0.1:{free_port()}"
    env = os.environ | {"LONGODDS_OPTIMISE": "1"}  # The workers play many games.

    def start(*words):
        command = [
            sys.executable,
            "-m",
            "dask",
            *words,
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        processes.append(subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL))
        return processes[-1]

    def add_worker():
        return start("worker", address, "--nthreads", "1", "--no-nanny", "--host", "127.0.0.1")

    try:
        scheduler = start("scheduler", "--host", "127.0.0.1", "--port", address.partition(":")[2])
        workers = [add_worker(), add_worker()]
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, workers, add_worker, scheduler
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path_factory):
    """Gives a test a cluster of its own, whose processes it may kill."""
    with running_cluster(tmp_path_factory.mktemp("far")) as parts:
        yield parts


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Gives the client of a shared cluster, which a test must leave as it found it."""
    with running_cluster(tmp_path_factory.mktemp("far")) as (client, *_):
        yield client


@pytest.mark.slow
@pytest.mark.optimised
def test_a_rare_event_has_the_same_chance_and_deal_on_a_cluster(client):
    rule = define("def rule(deck): return sum(deck.roll(6) == 6 for _ in range(12))")
    run = {"at_least": 12, "seed": 2, "precision": "20%"}
    far, near = longodds.rare(rule, cluster=client, **run), longodds.rare(rule, **run)
    assert (far.probability, far.cards) == (near.probability, near.cards)
    assert far.probability.low < 6**-12 < far.probability.high


@pytest.mark.slow
@pytest.mark.optimised
def test_lookahead_and_a_policy_give_the_same_counts_on_a_cluster(client):
    policy = define("def rule(options, view): return options[-1]")
    for player in ({"player": "lookahead", "effort": 100}, {"player": policy}):
        run = {"games": 200, "seed": 1, **player}
        far = longodds.simulate("golf", cluster=client, **run)
        assert far.counts == longodds.simulate("golf", **run).counts


@pytest.mark.slow
@pytest.mark.optimised
def test_a_learned_table_gives_the_same_counts_on_a_cluster(client):
    run = {"games": 20_000, "seed": 1, "player": "learned", "effort": 50_000}
    far = longodds.simulate("blackjack", cluster=client, **run)
    assert (far.backend, far.counts) == ("compiled", longodds.simulate("blackjack", **run).counts)


@pytest.mark.slow
@pytest.mark.optimised
def test_workers_may_die_and_join(cluster):
    client, workers, add_worker, _ = cluster

    class Saboteur(Listener):
        def progress(self, text, done, total):
            if done > 0.05 and workers[0].poll() is None:
                workers[0].kill()
                workers[0].wait()
                add_worker()

    with listening(Saboteur()):
        far = longodds.simulate("accordion", games="40M", seed=1, cluster=client)
    near = longodds.simulate("accordion", games="40M", seed=1)
    assert workers[0].poll() is not None
    assert (far.counts, far.examples) == (near.counts, near.examples)


def test_rules_travel_and_versions_must_match(client, write, cli):
    address = client.scheduler.address
    write("BAR = 7\ndef high(card): return card.rank > BAR", "house.py")
    rules = write("import house\ndef rule(deck): return house.high(deck.draw())")
    words = "simulate", rules, "--games", 5000, "--seed", 1, "--backend", "compiled", "--json"
    assert cli(*words, "--cluster", address).json == cli(*words).json
    cell = define("def rule(deck):\n    return len(f'{deck.draw().rank}')")
    for game, more in ((cell, {}), ("red-black", {"player": "best", "ranks": 2})):
        runs = [
            longodds.simulate(game, games=300, seed=1, cluster=c, **more) for c in (client, None)
        ]
        assert runs[0].counts == runs[1].counts
    solved = [longodds.solve("accordion", games=200, seed=1, cluster=c) for c in (client, None)]
    assert solved[0].counts == solved[1].counts
    with pytest.raises(RuleError, match="line 2, in deal 0"):
        longodds.simulate(define("def rule(deck):\n    return [][0]"), games=9, cluster=client)
    client.run(exec, "import longodds; longodds.__version__ = '0.0.1'")
    try:
        with pytest.raises(Refusal, match="has longodds version 0.0.1"):
            longodds.simulate("accordion", games=9, cluster=client)
    finally:
        client.run(exec, f"import longodds; longodds.__version__ = {longodds.__version__!r}")


def test_a_limit_stops_the_game_on_the_workers_too(client):
    endless = define("""
        from longodds.stopping import current_flag
        def rule(deck):
            while True:
                current_flag().check()
    """)
    with pytest.raises(Refusal, match="first game had not finished"):
        longodds.simulate(endless, seconds=1, max_steps=2**62, backend="python", cluster=client)

    def busy(dask_worker):
        return len(dask_worker.active_threads)

    wait_for(lambda: not any(client.run(busy).values()))


# The rule kills the worker that plays it, for as long as there is a file to use up.
KILLER = """
    import os, pathlib
    def rule(deck, *, folder=""):
        for life in pathlib.Path(folder).glob("*.life"):
            if os.getpid() != int(life.read_text()):
                life.unlink()
                os._exit(1)
        return deck.draw().rank
"""


def killing(count, folder):
    for number in range(count):
        (folder / f"{number}.life").write_text(str(os.getpid()))
    return {"game": define(KILLER), "options": {"folder": str(folder)}, "games": 1, "seed": 1}


@pytest.mark.slow
def test_a_chunk_outlives_four_workers_and_a_rule_that_kills_them_all_is_named(
    cluster, tmp_path, monkeypatch
):
    client, workers, add_worker, _ = cluster
    workers += [add_worker() for _ in range(3)]
    client.wait_for_workers(5, timeout=60)
    run = killing(4, tmp_path)
    assert longodds.simulate(**run, cluster=client).counts == longodds.simulate(**run).counts
    assert not list(tmp_path.glob("*.life"))
    monkeypatch.setattr(clusters, "WORKER_WAIT_SECONDS", 1)
    with pytest.raises(Refusal, match=r"every worker has died.*The rule rule \(.*line 2\)"):
        longodds.simulate(**killing(9, tmp_path), cluster=client)


@pytest.mark.slow
def test_a_chunk_is_not_sent_again_for_ever(cluster, tmp_path):
    client = cluster[0]
    client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0))
    for _ in range(2):  # one to spare, so that the run does not end for want of workers
        cluster[2]()
    client.wait_for_workers(4, timeout=60)
    with pytest.raises(Refusal, match="3 workers died while playing deals 0 to 0 .* The rule rule"):
        longodds.simulate(**killing(9, tmp_path), cluster=client)


@pytest.mark.slow
@pytest.mark.optimised
def test_a_killed_scheduler_is_one_line_and_the_checkpoint_stands(cluster, spawn, tmp_path):
    client, _, _, scheduler = cluster
    file = tmp_path / "run.json"
    words = "--games", "1e13", "--cluster", client.scheduler.address, "--checkpoint", file
    process = spawn("simulate", "accordion", *words)
    wait_for(lambda: games_in(file))
    client.close()
    scheduler.kill()
    _, err = process.communicate(timeout=60)
    assert (process.returncode, err.count("\n")) == (2, 1), err
    assert err.startswith("error: lost the cluster") and games_in(file)


def test_an_unreachable_scheduler(cli, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.5)
    run = cli("simulate", "accordion", "--cluster", f"127.0.0.1:{free_port()}")
    assert (run.status, "cannot reach a Dask scheduler" in run.err) == (2, True)
