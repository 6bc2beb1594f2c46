"""What this machine's own processor can run."""

from dataclasses import replace
from importlib import import_module

from cascadec_codegen.targets.table import Target, find_target
from cascadec_codegen.targets.tools import on_windows


def tuned_target(target: str | Target) -> Target:
    """The named target. The host's gets the flags that turn on its processor's vector paths."""
    if isinstance(target, Target):
        return target
    found = find_target(target)
    # numpy has asked the processor already, on every system that it runs on.
    features = import_module("numpy._core._multiarray_umath").__cpu_features__
    # On Windows, GCC spills AVX2's registers to a stack that it has not aligned for them.
    if target == "host" and features.get("AVX2") and not on_windows():
        return replace(found, flags=(*found.flags, "-mavx2"))
    return found
