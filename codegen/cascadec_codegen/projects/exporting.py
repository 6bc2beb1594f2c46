"""Writing an export inside a project that builds as it is."""

import os
from dataclasses import replace
from pathlib import Path

from cascadec_codegen.exporting import Export, fit
from cascadec_codegen.exporting.folder import SUFFIX, Contents, write_folders
from cascadec_codegen.projects.cameras import CAMERAS, frame_size
from cascadec_codegen.projects.kinds import KINDS
from cascadec_codegen.projects.self_test import make_self_test
from cascadec_codegen.targets import Target
from cascadec_codegen.templates.environment import environment
from cascadec_codegen.templates.rendering import DEFAULT_FRAME, DEFAULT_PREFIX
from cascadec_codegen.templates.sources import with_prefix
from cascadec_core.errors import CascadecError
from cascadec_core.model.file import AnyModel

_TEMPLATES = Path(__file__).with_name("templates")


def export_project(
    model: AnyModel,
    directory: Path,
    kind: str,
    target: str | Target | None = None,
    frame: tuple[int, int] = DEFAULT_FRAME,
    prefix: str = DEFAULT_PREFIX,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
    force: bool = False,
    name: str | None = None,
    board: str | None = None,
) -> Export:
    """As `export`. The budgets are the detector's, without the example and the self-test.

    Exporting again renews the detector and its self-test, and leaves the build files and the
    example as the user has made them. `board` names the board whose target this is.
    """
    if kind not in KINDS:
        raise CascadecError(f"unknown project {kind!r}: choose from {', '.join(KINDS)}")
    camera = CAMERAS.get(board or "") if KINDS[kind].has_camera else None
    context = {"board": board, "camera": camera, "frame_size": camera and frame_size(frame)}
    made = fit(model, target, frame, prefix, flash_budget, ram_budget, name)
    library = with_prefix(KINDS[kind].library, prefix)
    generated = made.files | self_test_files(made.model, frame, prefix)
    starters = _render(_starters(kind, "cc_camera" if camera else "cc_example"), prefix, **context)
    starters = {path: text for path, text in starters.items() if text}

    record = f"{prefix}.{kind}"
    again = (directory / f"{record}{SUFFIX}").exists()
    wanted = {n: t for n, t in starters.items() if not (again and os.path.lexists(directory / n))}
    # With a manifest of its own, the detector's folder can be verified as any export can.
    detector = Contents(directory / library, generated, prefix, made.dropped_nodes)
    write_folders([Contents(directory, wanted, record), detector], force)
    return replace(made, files=starters | {f"{library}/{n}": t for n, t in generated.items()})


def self_test_files(model: AnyModel, frame: tuple[int, int], prefix: str) -> dict[str, str]:
    return _render(
        _shared("cc_self_test", ""), prefix, model=model, test=make_self_test(model, frame)
    )


def _shared(stem: str, folder: str) -> dict[str, str]:
    return {f"{folder}{stem}.{end}": f"shared/{stem}.{end}.j2" for end in "hc"}


def _starters(kind: str, example_stem: str) -> dict[str, str]:
    """The templates of the files that become the user's own, by those files' names."""
    names = sorted(
        path.relative_to(_TEMPLATES / kind) for path in (_TEMPLATES / kind).rglob("*.j2")
    )
    own = {name.with_suffix("").as_posix(): f"{kind}/{name.as_posix()}" for name in names}
    example = KINDS[kind].example
    return own | (_shared(example_stem, f"{example}/") if example else {})


def _render(templates: dict[str, str], prefix: str, **context: object) -> dict[str, str]:
    jinja = environment(prefix, folder=_TEMPLATES)
    return {
        with_prefix(name, prefix): jinja.get_template(template).render(context)
        for name, template in templates.items()
    }
