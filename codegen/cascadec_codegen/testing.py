"""For a firmware project's own tests: checking that the C it holds still equals its model."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from cascadec_codegen.verification.probe import Source
from cascadec_codegen.verification.verifying import Mismatch, Verified, verify
from cascadec_core.model.file import AnyModel, load_model


def assert_export_matches(
    model: AnyModel | Path | str,
    folder: Path | str,
    images: Iterable[Source] = (),
    target: str = "host",
    *,
    prefix: str | None = None,
    flags: Sequence[str] = (),
    library: Path | None = None,
) -> Verified:
    """Fails the test, naming the first difference, unless the export in `folder` equals the model.

    `model` may be a file. The other arguments are those of `verify`.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    loaded = load_model(Path(model)) if isinstance(model, Path | str) else model
    try:
        return verify(
            loaded, images, target, folder=Path(folder), prefix=prefix, flags=flags, library=library
        )
    except Mismatch as mismatch:
        raise AssertionError(str(mismatch)) from None
