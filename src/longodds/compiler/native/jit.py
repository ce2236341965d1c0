"""Handing generated IR to Numba, with a cache that cannot go stale.

Numba's own cache misses changes to callees and constants. So each piece of IR gets a generated
module named by its hash: whatever changes the code changes the name.
"""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import platformdirs
from llvmlite import binding, ir
from numba.extending import intrinsic

from longodds.compiler.native.ir import ENTRY, Module

Entry = Callable[[int], int]  # takes the address of its arguments, and releases the GIL
_WRAPPER = "def entry(address):\n    return body(address)\n"
_compiled: dict[str, Entry] = {}
_lock = threading.Lock()


def cache_folder() -> Path:
    return Path(os.environ.get("LONGODDS_CACHE") or platformdirs.user_cache_path("longodds"))


def compile_module(module: Module) -> Entry:
    text = str(module)
    name = "rule_" + hashlib.sha256(text.encode()).hexdigest()[:32]
    with _lock:
        if name not in _compiled:
            try:
                _compiled[name] = _compile(name, text, _write_wrapper(name))
            except Exception:  # an unwritable or damaged cache costs time, never the answer
                _compiled[name] = _compile(name, text, None)
        return _compiled[name]


def _write_wrapper(name: str) -> Path:
    path = cache_folder().resolve() / f"{name}.py"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_WRAPPER)
    return path


def _compile(name: str, text: str, path: Path | None) -> Entry:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parsed = binding.parse_assembly(text.replace(f"@{ENTRY}(", f"@{name}("))
        parsed.triple = builder.module.triple
        parsed.verify()
        context.active_code_library.add_llvm_module(parsed)
        word = ir.IntType(64)
        return builder.call(
            ir.Function(builder.module, ir.FunctionType(word, [word]), name), arguments
        )

    def body(context: Any, address: Any) -> Any:
        return numba.int64(numba.int64), generate

    wrapper = sys.modules[f"longodds_{name}"] = ModuleType(f"longodds_{name}")
    vars(wrapper)["body"] = intrinsic(body)
    exec(compile(_WRAPPER, path or "<longodds>", "exec"), vars(wrapper))
    entry: Entry = numba.njit("int64(int64)", nogil=True, cache=path is not None)(wrapper.entry)
    return entry
