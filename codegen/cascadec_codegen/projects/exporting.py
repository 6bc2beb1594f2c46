"""Writing an export inside a project that builds as it is."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import jinja2

from cascadec_codegen.exporting import Export, fit
from cascadec_codegen.folder import SUFFIX, Contents, write_folders
from cascadec_codegen.projects.kinds import KINDS
from cascadec_codegen.projects.self_test import make_self_test
from cascadec_codegen.rendering import DEFAULT_FRAME, DEFAULT_PREFIX
from cascadec_codegen.sources import with_prefix
from cascadec_codegen.targets import Target
from cascadec_core.errors import CascadecError
from cascadec_core.model.parts import Model


def export_project(
    model: Model,
    directory: Path,
    kind: str,
    target: str | Target | None = None,
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
    force: bool = False,
) -> Export:
    """As `export`. The budgets are the detector's, without the example and the self-test.

    Exporting again renews the detector and its self-test, and leaves the build files and the
    example as the user has made them.
    """
    if kind not in KINDS:
        raise CascadecError(f"unknown project {kind!r}: choose from {', '.join(KINDS)}")
    made = fit(model, target, frame, prefix, flash_budget, ram_budget)
    library = with_prefix(KINDS[kind].library, prefix)
    generated = made.files | self_test_files(made.model, frame, prefix)
    starters = _render(_starters(kind), prefix)

    record = f"{prefix}.{kind}"
    again = (directory / f"{record}{SUFFIX}").exists()
    wanted = {n: t for n, t in starters.items() if not (again and os.path.lexists(directory / n))}
    # With a manifest of its own, the detector's folder can be verified as any export can.
    detector = Contents(directory / library, generated, prefix, made.dropped_nodes)
    write_folders([Contents(directory, wanted, record), detector], force)
    return replace(made, files=starters | {f"{library}/{n}": t for n, t in generated.items()})


def self_test_files(model: Model, frame: tuple[int, int], prefix: str) -> dict[str, str]:
    return _render(_shared("cc_self_test", ""), prefix, test=make_self_test(model, frame))


def _shared(stem: str, folder: str) -> dict[str, str]:
    return {f"{folder}{stem}.{end}": f"shared/{stem}.{end}.j2" for end in "hc"}


def _starters(kind: str) -> dict[str, str]:
    """The templates of the files that become the user's own, by those files' names."""
    own = {
        name.removeprefix(f"{kind}/").removesuffix(".j2"): name
        for name in _jinja().list_templates()
        if name.startswith(f"{kind}/")
    }
    example = KINDS[kind].example
    return own | (_shared("cc_example", f"{example}/") if example else {})


def _render(templates: dict[str, str], prefix: str, **context: object) -> dict[str, str]:
    # The prefix goes in last, so that one which itself starts with cc_ is not renamed again.
    return {
        with_prefix(name, prefix): with_prefix(
            _jinja().get_template(template).render(context), prefix
        ).replace("@PREFIX@", prefix)
        for name, template in templates.items()
    }


@cache
def _jinja() -> jinja2.Environment:
    loader = jinja2.PackageLoader("cascadec_codegen.projects")
    return jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
