"""Machine code: LLVM IR written from a lowered rule or a kernel, then compiled by llvmlite."""
