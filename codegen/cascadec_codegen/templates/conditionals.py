"""Leaving the code for other processors out of C source, as `unifdef -U` would."""

import re
from dataclasses import dataclass

from cascadec_codegen.targets.table import InstructionSet

# The macros, the compiler's and those of rows/processor.h, that guard each one's tuned code.
_VECTOR_TREES = ("CC_BREADTH_FIRST", "CC_PARALLEL_TREES")
_MACROS: dict[InstructionSet, tuple[str, ...]] = {
    "arm32": ("__arm__", "__thumb__", "__ARM_FEATURE_SIMD32", "CC_THUMB1", "CC_ARM_DSP"),
    "helium": ("__ARM_FEATURE_MVE", "CC_HELIUM", *_VECTOR_TREES),
    "neon": ("__ARM_NEON", "CC_NEON"),
    "arm64": ("__aarch64__", "CC_OUT_OF_ORDER", *_VECTOR_TREES),
    "x86": ("__x86_64__", "__i386__", "__AVX2__", "CC_AVX2", "CC_OUT_OF_ORDER", *_VECTOR_TREES),
    "xtensa": ("__XTENSA__", "CC_ESP32"),
}
_DIRECTIVE = re.compile(r"#(if|elif|else|endif)(.*)")
_NEEDED_MACRO = re.compile(r" defined\((\w+)\) ?(&&|$)")


@dataclass
class _Conditional:
    """An #if whose #endif is still to come."""

    opened: bool = False  # an #if of it has been kept
    keeping: bool = False  # the lines of its present branch


def only_for(source: str, instruction_sets: frozenset[InstructionSet]) -> str:
    """The source without the branches that only other instruction sets could take.

    Such a branch starts `#if defined(MACRO)`, perhaps with `&& ...`, or has several of those
    joined by `||`. What is left falls back on plain C, so it still builds for any processor.
    """
    wanted = {macro for name in instruction_sets for macro in _MACROS[name]}
    undefined = {macro for macros in _MACROS.values() for macro in macros} - wanted
    kept = []
    nest: list[_Conditional] = []
    for line in source.splitlines(keepends=True):
        directive = _DIRECTIVE.match(line)
        if directive is None:
            if all(each.keeping for each in nest):
                kept.append(line)
            continue
        word, condition = directive.groups()
        if word == "if":  # or ifdef, or ifndef
            nest.append(_Conditional())
        inner, visible = nest[-1], all(each.keeping for each in nest[:-1])
        inner.keeping = not _is_false(condition, undefined)
        if inner.keeping and not inner.opened and word in ("if", "elif"):
            inner.opened, line = True, f"#if{condition}\n"
        if visible and inner.opened and inner.keeping:
            kept.append(line)
        if word == "endif":
            nest.pop()
    return re.sub(r"(\n\n)\n+|(\n)\n+\Z", r"\1\2", "".join(kept))  # the gaps that this leaves


def _is_false(condition: str, undefined: set[str]) -> bool:
    assert not condition.endswith("\\"), "a condition must be on one line"
    needs = (_NEEDED_MACRO.match(alternative) for alternative in condition.split("||"))
    return all(need is not None and need[1] in undefined for need in needs)
