"""Checks on code that inference took to have no effects: cached helpers, and loops in any order."""

from longodds.compiler.frontend.functions import SOURCE
from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Unsupported
from longodds.compiler.ir.types import Shape, Type, is_plain, shape_of
from longodds.compiler.library.dicts import Parts
from longodds.compiler.library.sets import Unordered
from longodds.compiler.passes.inference.graph import RESULT, Context, Place
from longodds.model.source import Line


class Effects:
    def __init__(self, places: list[Place]) -> None:
        self._places = places
        self._contexts = list(dict.fromkeys(place.context for place in places))

    def lines_that_need_order(self) -> set[Line]:
        """Those of the generator expressions in which the order of a set or dict could show."""
        lines = set()
        for context in self._contexts:
            function = context.function
            if not function.resumes_generator or function.file is None:
                continue
            generator = shape_of(next(iter(context.sites.values())).args[0])
            iterators = _iterators_of(generator)
            if any(shape.cls is Unordered for shape in iterators):
                raises = context.exits.keys() - {None, StopIteration}
                effects = self._has_effects(context, [generator, *iterators])
                if raises or effects or not is_plain(_returned(context)):
                    lines.add(Line(function.file, function.entry.steps[0].line))
        return lines

    def check_cached_helpers(self) -> None:
        for context in self._contexts:
            if context.cache is None:
                continue
            given = {shape for shape in _returned(context).reach() if shape.has_identity}
            writes = (op for op in self._ops(context, inside=False) if isinstance(op, ops.Write))
            result_changes = any(shape_of(op.args[0]) in given for op in writes)
            args = (arg for site in context.sites.values() for arg in site.args)
            unhashable = any(kind.cls.__hash__ is None for arg in args for kind in arg.type)
            if result_changes or unhashable or self._has_effects(context, []):
                what = f"{context.function.name} is cached, but it or its result is not constant"
                raise Unsupported(context.line, what, "take the cache off")

    def _ops(self, context: Context, inside: bool) -> list[ops.Op]:
        family = set(context.family())
        places = (place for place in self._places if (place.context in family) == inside)
        return [op for place in places for op in place.block.ops]

    def _has_effects(self, context: Context, exempt: list[Shape]) -> bool:
        """Whether it does anything that could be seen from outside."""
        made = (op.dest for op in self._ops(context, inside=False) if isinstance(op, ops.New))
        outer = {shape_of(dest) for dest in made if dest} - set(exempt)
        for op in self._ops(context, inside=True):
            if isinstance(op, ops.Pause | ops.PutBack | ops.Stir | ops.Turn | ops.LeaveOut):
                return True
            if isinstance(op, ops.Write) and (shape := shape_of(op.args[0])) in outer:
                if shape.has_identity:
                    return True
        return False


def _iterators_of(generator: Shape) -> list[Shape]:
    found = generator.fields[SOURCE].type.shapes if SOURCE in generator.fields else []
    for shape in found:
        if shape.cls is Parts:
            found += [inner for inner in shape.fields["_entries"].type.shapes if inner not in found]
    return found


def _returned(context: Context) -> Type:
    edges = context.exits[None].incoming.values() if None in context.exits else ()
    return Type.of(kind for edge in edges for kind in edge.names[RESULT].type)
