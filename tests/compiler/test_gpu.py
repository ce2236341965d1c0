"""A GPU gives the CPU's counts. Without one, its kernels run on a stand-in."""

import json
import sys
from random import Random

import pytest
from helpers import DATA, define, job_of, setup_of
from marks import slow
from random_rules import random_rule
from stand_in_gpu import StandInGpu

import longodds
from longodds import Refusal, RuleError
from longodds.catalogue.accordion import gpu_kernel
from longodds.compiler.gpu import driver, ptx
from longodds.compiler.native.operations import Obstacle
from longodds.engines.simulate import gpu_job
from longodds.engines.simulate.gpu_runner import GpuRunner
from longodds.reference.referee import Referee

DRAFTS = DATA / "drafts"


def _has_gpu():
    try:
        driver.Gpu().close()
    except Refusal:
        return False
    return True


HAS_GPU = _has_gpu()
GAMES = 1_000_000 if HAS_GPU else 20_000


@pytest.fixture
def gpu(monkeypatch):
    if not HAS_GPU:
        monkeypatch.setattr(gpu_job, "Gpu", StandInGpu)


def assert_same(game, games=GAMES, **more):
    ours, theirs = (
        longodds.simulate(game, games=games, seed=2**64 - 5, device=device, **more)
        for device in ("gpu", "cpu")
    )
    assert ours.backend == "gpu"
    assert json.dumps(ours.to_json()).replace("gpu", theirs.backend) == json.dumps(theirs.to_json())
    return ours


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"options": {"prefer": "far", "reach": (1, 2, 5)}},
        {"options": {"reach": (2,)}, "ranks": 5, "suits": 3, "packs": 3},
        {"ranks": 40, "suits": 2},  # too many for the tuned kernel
        {"backend": "compiled"},
        {"max_steps": 150},
        {"options": {"prefer": "choose"}, "player": "random"},
    ],
)
def test_accordion(gpu, more):
    assert_same("accordion", **more)


@pytest.mark.parametrize(
    "game, more",
    [
        ("baccarat", {}),
        ("red-black", {"player": "best"}),
        ("golf", {"player": "random"}),
        ("first-ace", {"after": "2C 3D"}),
        (f"{DRAFTS}/table.py:until_pair", {}),
        (f"{DRAFTS}/table.py:second_ace", {}),
        (f"{DRAFTS}/table.py:roll_or_card", {"player": "random"}),
        (f"{DRAFTS}/ordinary.py:attacks", {}),
        slow(f"{DRAFTS}/ordinary.py:war_length", {"games": 5000}),
    ],
)
def test_a_rule(gpu, game, more):
    assert_same(game, **more)


@pytest.mark.parametrize(
    "body",
    [
        slow("return {'ratio': a.rank / b.rank + c.rank * 0.1, 'part': Fraction(-a.rank, b.rank)}"),
        "return f'{a.rank % 3} and {b.name[-1]}' if c.red else 'black'",
        "return math.sqrt(a.rank * b.rank)",
        "return (a.rank - 7) * 10**17 + b.rank",
        # These are more outcomes than the table holds.
        slow("return (a.rank * 13 + b.rank) * 10**6 + deck.roll(60_000)"),
        "return 3 ** (60 if a.rank == b.rank == 1 else 2) % 7",  # which the CPU must play
    ],
)
def test_every_sort_of_outcome(gpu, body):
    rule = define(f"""
        import math
        from fractions import Fraction
        def rule(deck):
            a, b, c = deck.deal(3)
            {body}
        """)
    assert_same(rule, games=100_000)


@pytest.mark.slow
@pytest.mark.optimised
def test_random_rules_equal_cpython(gpu):
    played = 0
    for number in range(40 if HAS_GPU else 4):
        setup = setup_of(define(random_rule(Random(f"gpu {number}"))), ranks=4, suits=3)
        job = job_of(setup, "random")
        runner = GpuRunner(gpu_job.Gpu(), gpu_job.GpuJob(job).kernel(), None)
        for deal, outcome in runner.outcomes(3, 0, 100).items():
            if not isinstance(outcome, Obstacle):
                assert outcome == Referee(setup).play_deal(3, deal, job.seat)
                played += 1
    assert played > 300


@pytest.mark.parametrize(
    "line, cause",
    [
        slow("return sum([deck.draw().rank] * 150_000)", "memory"),
        ("return 7 ** (deck.draw().rank + 30) % 5", "overflows 64 bits"),
        ("return ''.join(card.name for card in deck).count('CA')", "different texts"),
        ("return numpy.sum([deck.draw().rank])", "cannot run"),
        ("return len(RING[deck.draw().suit % 1])", "holds itself"),
    ],
)
def test_a_rule_that_does_not_fit_is_refused_at_its_line(gpu, write, cli, line, cause):
    rules = write(f"import numpy\nRING = []\nRING.append(RING)\ndef rule(deck):\n    {line}")
    run = cli("simulate", rules, "--device", "gpu", "--games", 10)
    assert (run.status, "rules.py, line 5" in run.err, cause in run.err) == (2, True, True)


def test_a_faulty_rule_fails_on_the_same_deal(gpu):
    rule = define("def rule(deck):\n    return 1 // (deck.draw().rank + deck.draw().rank - 2)")
    messages = []
    for device in ("gpu", "cpu"):
        with pytest.raises(RuleError) as error:
            longodds.simulate(rule, games=GAMES, seed=1, device=device)
        messages.append(str(error.value))
    assert messages[0] == messages[1]


def test_a_gpu_that_differs_is_refused(gpu, monkeypatch):
    play = gpu_kernel._play
    monkeypatch.setattr(gpu_kernel, "_play", lambda *given: play(*given).at_least(3))
    with pytest.raises(Refusal, match=r"differs from the CPU.*deal \d+ of seed \d+ gave 3"):
        longodds.simulate("accordion", device="gpu")


def test_a_checkpoint_passes_between_the_gpu_and_the_cpu(gpu, tmp_path):
    for games, device in (1000, "cpu"), (9000, "gpu"), (9500, "cpu"):
        result = longodds.simulate(
            "accordion", games=games, seed=1, device=device, checkpoint=tmp_path / "run.json"
        )
    assert result.counts == longodds.simulate("accordion", games=9500, seed=1).counts


def test_a_precision_ends_the_run_on_the_same_deal(gpu):
    assert assert_same("frustration", games=None, precision="10%").stopped == "precision"


@pytest.mark.skipif(not HAS_GPU, reason="needs an NVIDIA GPU")
def test_a_launch_is_stopped_in_the_middle_of_a_game():
    rule = define("""
        def rule(deck):
            total = 0
            if deck.roll(1000) == deck.roll(1000) == 1:
                while total >= 0:
                    total = (total + deck.roll(6)) % 7
            return total
        """)
    result = longodds.simulate(rule, seed=1, seconds=1, max_steps=10**15, device="gpu")
    assert result.stopped == "seconds"


@pytest.mark.parametrize("more", [{"player": "lookahead"}, {"backend": "python"}, {"cluster": "x"}])
def test_what_needs_the_cpu_is_refused(gpu, more):
    with pytest.raises(Refusal, match="leave out --"):
        longodds.simulate("golf", device="gpu", **more)


@pytest.mark.skipif(HAS_GPU, reason="needs a machine without a GPU")
def test_without_a_gpu_the_flag_says_so(cli):
    run = cli("simulate", "accordion", "--device", "gpu")
    assert (run.status, "leave out --device" in run.err) == (2, True)


def test_without_the_extra_the_flag_names_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cuda.bindings", None)
    run = cli("simulate", "accordion", "--device", "gpu")
    assert (run.status, "longodds[gpu]" in run.err) == (2, True)


def test_a_product_and_a_sum_are_rounded_apart_as_in_cpython():
    rule = define("def rule(deck):\n    return deck.draw().rank * 0.1 + deck.draw().rank")
    assembly = ptx.assemble(gpu_job.GpuJob(job_of(setup_of(rule))).kernel().native.module)
    assert (b"mul.rn.f64" in assembly, b"fma" in assembly) == (True, False)


def install_driver(monkeypatch, bindings, supported, capability):
    """Makes NVIDIA's real bindings answer as a machine with this driver and this GPU would."""
    cuda = pytest.importorskip("cuda.bindings.driver")
    kinds = cuda.CUdevice_attribute
    attributes = {
        kinds.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: capability[0],
        kinds.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: capability[1],
    }
    success = cuda.CUresult.CUDA_SUCCESS
    answers = dict.fromkeys(
        "cuInit cuDeviceGet cuDevicePrimaryCtxRetain cuCtxSetCurrent cuStreamCreate".split(), 0
    )
    answers |= {"cuDriverGetVersion": supported, "cuDeviceGetName": b"Test GPU\0  "}
    for function, answer in answers.items():
        monkeypatch.setattr(cuda, function, lambda *_, answer=answer: (success, answer))
    monkeypatch.setattr(cuda, "cuDeviceGetAttribute", lambda kind, _: (success, attributes[kind]))
    monkeypatch.setattr(cuda, "CUDA_VERSION", bindings)


@pytest.mark.parametrize(
    "bindings, supported, capability, cause",
    [
        (13000, 12040, (8, 6), r"CUDA 12\.4.* release 580 or later.*cuda-bindings==12\.\*"),
        (12090, 11080, (8, 6), r"CUDA 11\.8.* release 525 or later\. The CPU"),
        (14000, 13010, (8, 6), r"a release for CUDA 14.*cuda-bindings==13\.\*"),
        (12090, 12020, (6, 1), r"Test GPU has compute capability 6\.1.* 7\.0 or more"),
    ],
)
def test_an_old_driver_or_gpu_is_told_what_it_needs(
    monkeypatch, bindings, supported, capability, cause
):
    install_driver(monkeypatch, bindings, supported, capability)
    with pytest.raises(Refusal, match=cause):
        longodds.simulate("accordion", games=10, device="gpu")


@pytest.mark.parametrize("supported, capability", [(12000, (7, 0)), (13010, (12, 0))])
def test_the_oldest_and_newest_drivers_and_gpus_serve(monkeypatch, supported, capability):
    install_driver(monkeypatch, 12090, supported, capability)
    assert driver.Gpu().name == "Test GPU"


def test_a_learned_table_plays_alike(gpu):
    rule = define("""
    def rule(deck, player):
        card = deck.draw()
        move = player.choose(["keep", f"swap {card.rank % 2}"], view={"rank": card.rank})
        return card.rank if move == "keep" else deck.draw().rank
    """)
    assert assert_same(rule, player="learned", effort=20_000).mean.low > 8
