"""Tidying a lowered program: unreachable blocks, needless checks, liveness, one name a value."""

from dataclasses import replace

from longodds.compiler.lowering.program import Block, Program


def tidy(program: Program) -> Program:
    blocks = _reachable(program.blocks)
    _drop_needless_checks(blocks)
    _find_live(blocks)
    _split_variables(blocks)
    _find_live(blocks)
    return Program(blocks)


def _reachable(blocks: list[Block]) -> list[Block]:
    kept, waiting = {0}, [0]
    while waiting:
        for target in set(blocks[waiting.pop()].exits) - kept:
            kept.add(target)
            waiting.append(target)
    numbers = {old: new for new, old in enumerate(sorted(kept))}
    return [
        Block(blocks[old].steps, tuple(numbers[to] for to in blocks[old].exits)) for old in numbers
    ]


def _drop_needless_checks(blocks: list[Block]) -> None:
    """Keep a `check` only where an `unset` can reach it."""
    maybe_unset: list[set[str]] = [set() for _ in blocks]
    needed: set[int] = set()
    waiting = set(range(len(blocks)))
    while waiting:
        number = min(waiting)
        waiting.remove(number)
        unset = set(maybe_unset[number])
        for step in blocks[number].steps:
            if step.kind == "check" and unset.intersection(step.reads):
                needed.add(id(step))
                unset.difference_update(step.reads)
            if step.dest:
                (unset.add if step.kind == "unset" else unset.discard)(step.dest)
        for target in blocks[number].exits:
            if not unset <= maybe_unset[target]:
                maybe_unset[target] |= unset
                waiting.add(target)
    for step in Program(blocks).steps():
        if step.kind == "check" and id(step) not in needed:
            step.kind = "copy"


def _find_live(blocks: list[Block]) -> None:
    """Set each block's `live`, and drop the copies that nothing reads."""
    live: list[set[str]] = [set() for _ in blocks]

    def sweep(block: Block) -> tuple[set[str], Block]:
        wanted = set[str]().union(*(live[target] for target in block.exits))
        kept = []
        for step in reversed(block.steps):
            if step.kind not in ("copy", "unset") or step.dest in wanted:
                wanted.discard(step.dest or "")
                wanted.update(step.reads)
                kept.append(step)
        return wanted, Block(kept[::-1], block.exits, tuple(sorted(wanted)))

    changed = True
    while changed:
        changed = False
        for number in reversed(range(len(blocks))):
            wanted = sweep(blocks[number])[0]
            changed |= wanted != live[number]
            live[number] = wanted
    blocks[:] = [sweep(block)[1] for block in blocks]


def _split_variables(blocks: list[Block]) -> None:
    """Give unrelated uses of one name different names, so that each may have its own type."""
    Version = tuple[str, int, int]  # a variable, the block that sets it and the step (-1: on entry)
    leaders: dict[Version, Version] = {}

    def leader(version: Version) -> Version:
        while leaders.setdefault(version, version) != version:
            leaders[version] = version = leaders[leaders[version]]
        return version

    for number, block in enumerate(blocks):
        set_at = {step.dest: place for place, step in enumerate(block.steps)}
        for target in block.exits:
            for name in blocks[target].live:
                leaders[leader((name, target, -1))] = leader((name, number, set_at.get(name, -1)))

    names: dict[Version, str] = {}

    def rename(version: Version) -> str:
        return names.setdefault(leader(version), f"{version[0].partition('@')[0]}@{len(names)}")

    for number, block in enumerate(blocks):
        set_at = {}
        for place, step in enumerate(block.steps):
            args = tuple(
                rename((arg, number, set_at.get(arg, -1))) if isinstance(arg, str) else arg
                for arg in step.args
            )
            set_at[step.dest] = place
            dest = step.dest and rename((step.dest, number, place))
            block.steps[place] = replace(step, args=args, dest=dest)
