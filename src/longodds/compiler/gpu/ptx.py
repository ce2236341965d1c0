"""Turns LLVM IR into PTX, the assembly that NVIDIA's driver finishes for the GPU at hand."""

import hashlib

import llvmlite
from llvmlite import binding

from longodds import cache
from longodds.compiler.gpu.launches import KernelArguments
from longodds.compiler.llvm.builder import ENTRY, Module
from longodds.compiler.llvm.jit import optimised
from longodds.version import __version__

KERNEL = "longodds_kernel"
LEAST_CAPABILITY = 7, 0  # This is the Volta generation.
_OLDEST_GPU = "sm_{}{}".format(*LEAST_CAPABILITY)


def assemble(module: Module) -> bytes:
    """Returns a module's PTX, with an entry named `KERNEL`, from the cache if it is there."""
    parameters = ", ".join(f"i64 %{name}" for name in KernelArguments._fields)
    text = str(module).replace(f"define i64 @{ENTRY}", f"define internal i64 @{ENTRY}", 1)
    text += f"""
define ptx_kernel void @{KERNEL}({parameters}) {{
call i64 @{ENTRY}({parameters}) alwaysinline
ret void
}}"""
    versions = __version__, llvmlite.__version__, _OLDEST_GPU
    key = hashlib.sha256(repr((versions, text)).encode()).hexdigest()
    assembly = cache.fetch(key)
    if assembly is None:
        binding.initialize_all_targets()
        binding.initialize_all_asmprinters()
        target = binding.Target.from_triple("nvptx64-nvidia-cuda")
        machine = target.create_target_machine(_OLDEST_GPU, opt=3)
        assembly = str(machine.emit_assembly(optimised(text, machine))).encode()
        cache.store(key, assembly)
    return assembly
