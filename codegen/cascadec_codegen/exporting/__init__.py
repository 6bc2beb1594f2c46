"""Writing a model as a folder of C that fits a target's flash and RAM."""

from cascadec_codegen.exporting.budgets import Export, export, fit

__all__ = ["Export", "export", "fit"]
