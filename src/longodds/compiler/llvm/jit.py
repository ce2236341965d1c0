"""Turns LLVM IR into a function that Python can call.

With `LONGODDS_OPTIMISE=0` in the environment, code compiles about ten times as fast and runs more
slowly. Its results are the same. Most of the tests run so, because they play few games.
"""

import ctypes
import functools
import hashlib
import os
import threading
from collections.abc import Callable

import llvmlite
from llvmlite import binding

from longodds import cache
from longodds.compiler.llvm.builder import ENTRY, LONG
from longodds.debug import show_debug, timing
from longodds.stopping import interruptible
from longodds.version import __version__

# An entry takes the address of its arguments, and releases the GIL while it runs.
Entry = Callable[[int], int]

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_SPEED_LEVEL = 3
_entries: dict[str, Entry] = {}
_lock = threading.Lock()


def optimises_fully() -> bool:
    """Returns whether code gets full optimisation. Any cache of compiled code is keyed by this."""
    return os.environ.get("LONGODDS_OPTIMISE") != "0"


def compile_module(module: object) -> Entry:
    """Returns the function `i64 @longodds_entry(i64)` that the IR in `str(module)` defines."""
    text = str(module)
    show_debug("llvm", text)
    fully = optimises_fully()
    key = _key(text, fully)
    if key not in _entries:
        interruptible(lambda: _prepare(key, text, fully))
    return _entries[key]


def _prepare(key: str, text: str, fully: bool) -> None:
    with _lock:
        if key in _entries:
            return
        code = cache.fetch(key)
        if code is None:
            with timing("compiling with LLVM"):
                code = _object_code(text, fully)
            cache.store(key, code)
        _entries[key] = _load(code)


def _key(source: str, fully: bool) -> str:
    versions = __version__, llvmlite.__version__, binding.llvm_version_info
    level = _SPEED_LEVEL if fully else 0
    return hashlib.sha256(repr((versions, _host(), level, source)).encode()).hexdigest()


@functools.cache
def _host() -> tuple[str, str, str]:
    """Returns this machine's triple, CPU and features."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system.
        features = ""
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def has_feature(name: str) -> bool:
    """Returns whether this machine's processor has a feature, as LLVM names it."""
    return f"+{name}" in _host()[2].split(",")


def _target_machine(level: int = _SPEED_LEVEL) -> binding.TargetMachine:
    triple, cpu, features = _host()
    target = binding.Target.from_triple(triple)
    # These are the relocation models that LLVM's loader of machine code supports.
    relocation = "default"
    if target.name.startswith("x86"):
        relocation = "static"
    elif target.name.startswith("ppc"):
        relocation = "pic"
    return target.create_target_machine(cpu, features, level, relocation, jit=True)


def _object_code(text: str, fully: bool) -> bytes:
    machine = _target_machine(_SPEED_LEVEL if fully and not text.startswith(LONG) else 0)
    code: bytes = machine.emit_object(optimised(text, machine, fully))
    return code


def optimised(text: str, machine: binding.TargetMachine, fully: bool = True) -> binding.ModuleRef:
    """Returns the IR, verified and optimised for the machine.

    Only a few cheap passes run if `fully` is false, or if the IR is marked as too long for more.
    """
    module = binding.parse_assembly(text)
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    module.verify()
    tuning = binding.create_pipeline_tuning_options(speed_level=_SPEED_LEVEL)
    passes = binding.create_pass_builder(machine, tuning)
    every_pass = fully and not text.startswith(LONG)
    manager = passes.getModulePassManager() if every_pass else _few_passes()
    manager.run(module, passes)
    return module


def _few_passes() -> binding.ModulePassManager:
    """Returns the passes that gain the most, of those that take linear time."""
    manager = binding.create_new_module_pass_manager()
    manager.add_always_inliner_pass()
    manager.add_simplify_cfg_pass()
    manager.add_sroa_pass()
    manager.add_aggressive_dce_pass()
    manager.add_simplify_cfg_pass()
    return manager


def _load(code: bytes) -> Entry:
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _target_machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(ENTRY)
    if not address:
        raise LookupError(f"the IR defines no {ENTRY}")
    # The engine owns the code's memory. It is never freed, since any thread may be running it.
    engine.detach()
    entry: Entry = _SIGNATURE(address)
    return entry
