"""Runs a simulation's job on a GPU."""

from dataclasses import dataclass
from typing import Any

from longodds.compiler.gpu.driver import Gpu
from longodds.compiler.gpu.launches import GpuKernel
from longodds.compiler.gpu.rules import rule_on_gpu
from longodds.compiler.ir.program import Unsupported
from longodds.engines.compiled import CompiledRunner
from longodds.engines.simulate.gpu_runner import GpuRunner
from longodds.engines.simulate.job import Job, TunedForGpu
from longodds.errors import Refusal
from longodds.model.games import Setup
from longodds.results.sampled import SampledResult
from longodds.runtime.tally import Tally
from longodds.runtime.work import Runner
from longodds.stopping import interruptible


@dataclass(frozen=True)
class GpuJob:
    """A `GpuJob` plays a `Job` on a GPU.

    It has the job's identity, so one checkpoint serves both.
    """

    job: Job

    @property
    def setup(self) -> Setup:
        return self.job.setup

    def identity(self) -> dict[str, Any]:
        return self.job.identity()

    def result(self, seed: int, tally: Tally, stopped: str) -> SampledResult:
        return self.job.result(seed, tally, stopped)

    def with_step_factor(self, factor: int) -> "GpuJob | None":
        job = self.job.with_step_factor(factor)
        return GpuJob(job) if job else None

    def cpu_runner(self) -> Runner:
        return self.job.runner()

    def runner(self) -> GpuRunner:
        """Returns a runner on the GPU, once that has been checked against the CPU."""
        return interruptible(self._checked_runner)

    def _checked_runner(self) -> GpuRunner:
        kernel, cpu = self.kernel(), self.job.runner()
        assert isinstance(cpu, CompiledRunner)
        runner = GpuRunner(Gpu(), kernel, cpu)
        runner.check()
        return runner

    def kernel(self) -> GpuKernel:
        """Returns the game's tuned kernel or the rule's own, or else raises a `Refusal`."""
        job, setup = self.job, self.setup
        if job.backend == "python":
            raise Refusal("CPython does not run on a GPU; leave out --backend or --device")
        player = job.compiled_player
        if player is None:
            name = job.question.player.value
            raise Refusal(f"the player {name} runs only on the CPU here; leave out --device")
        tuned = setup.game.extra(TunedForGpu)
        if tuned and job.may_be_tuned and (kernel := tuned.write(setup)):
            return kernel
        try:
            return rule_on_gpu(job.program(), setup, job.step_limit, player)
        except Unsupported as reason:
            raise Refusal(f"a GPU cannot run {reason}") from None
