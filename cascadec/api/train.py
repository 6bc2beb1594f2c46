"""Training a detector or a pose estimator, from paths to a saved model."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from cascadec.api.convert import saved
from cascadec.api.detect import Paths, listed
from cascadec.detection.detector import Detector, ModelLike, file_of, opened
from cascadec.inspection.device import Device
from cascadec.outputs.checks import Output, check_folder, check_outputs, files_of, optional_path
from cascadec.text.quantities import Amount, byte_count, pair, plain_count
from cascadec.text.scores import diagnosis_lines
from cascadec.text.terminal import counted, printable
from cascadec.training.kinds import open_training
from cascadec_core.errors import CascadecError
from cascadec_core.networks.model import NetworkModel
from cascadec_core.threads import check_workers
from cascadec_trainer.datasets import Dataset, read_backgrounds, read_dataset
from cascadec_trainer.options.fields import about
from cascadec_trainer.options.kinds import kind_asked_for
from cascadec_trainer.options.reading import given_options, options_from, read_options
from cascadec_trainer.options.recipe import ABOUT_FRAME, DEFAULT_FRAME, Recipe, given_keys
from cascadec_trainer.parallel.progress import Progress
from cascadec_trainer.training.checkpoint import discard_checkpoints
from cascadec_trainer.training.resources import Resources

_MOST_PROBLEMS = 10  # that are printed


class Settings(Recipe, frozen=True):
    """All that a configuration file may hold: the recipe, and the device to train for."""

    target: Annotated[
        str | None,
        about(
            "The processor on which the budgets and the report's costs are measured.",
            change="Set it to your board's core.",
            default="`cortex-m4`. If its tools are missing and there is no budget, the report "
            "measures `portable`",
            values="the name of a [target](boards.md#targets)",
        ),
    ] = None
    frame: Annotated[tuple[int, int] | str, ABOUT_FRAME] = DEFAULT_FRAME  # type: ignore[assignment]
    flash_budget: Annotated[
        Amount | None,
        about(
            "The most flash that the detector may take. Networks are made narrower. Of trees, the "
            "last nodes are dropped, and the threshold is set again.",
            change="Set it if flash is short. It needs the target's compiler.",
            default="no limit",
            values='a number of bytes, or text such as `"48K"`, where K is 1,024',
        ),
    ] = None
    instruction_budget: Annotated[
        Amount | None,
        about(
            "The most instructions that the average frame may take. Networks are made narrower, "
            "and the root proposes less. Trees are trained again with a longer stride and a "
            "higher `boosting.haste` until they fit.",
            change="Set it if you must reach a frame rate. It needs the target's compiler and "
            "QEMU.",
            default="no limit",
            values='a count, or text such as `"3.6M"`, where M is a million',
        ),
    ] = None

    def recipe(self) -> Recipe:
        options = {name: getattr(self, name) for name in Recipe.__struct_fields__}
        options["frame"] = pair(self.frame, "a frame")
        return Recipe(**options)

    def device(self) -> Device:
        return Device(
            self.target,
            pair(self.frame, "a frame"),
            byte_count(self.flash_budget, "a flash budget"),
            plain_count(self.instruction_budget, "an instruction budget"),
        )


def train(
    data: str | Path,
    output: str | Path | None = None,
    *,
    backgrounds: Paths = (),
    config: str | Path | None = None,
    report: str | Path | bool = True,
    workers: int | None = None,
    cluster: str | None = None,
    memory: Amount | None = None,
    progress: bool = False,
    force: bool = False,
    **options: Any,
) -> Detector:
    """Trains a detector. `options` are the keys of the `config` file, and come before them.

    With an `output`, a run that was cut short resumes, and the report goes to OUTPUT.html.
    """
    model_file, config_file = optional_path(output), optional_path(config)
    if "merging" in options:  # its name in a file is a keyword here
        options["lambda"] = options.pop("merging")
    given = given_options(Settings, config_file, **options)
    settings, kind = options_from(Settings, given, config_file), kind_asked_for(given)
    device = settings.device()
    device.check()
    if isinstance(report, bool):
        page = _beside(model_file, ".html") if report else None
    else:
        page = Path(report)
    resources = _resources(model_file, workers, cluster, memory, progress)
    files = ([Output(model_file, "model"), Output(page, "report")], [config_file], force)

    # The datasets get no names here, so that training can let go of them.
    with open_training(
        *_read(data, backgrounds, *files, progress), kind, settings.recipe(), resources, device
    ) as outcome:
        model = outcome.model
        detector = saved(model, model_file)
        _tidy(resources)
        results = outcome.results
        if page is not None:
            from cascadec.report.page import write_report

            title = Path(output or data).name
            missed = outcome.missed_labels()
            write_report(page, title, model, outcome.validation, results, missed, device)
            listed = f", which lists {counted(len(missed), 'likely missed label')}" * bool(missed)
            Progress(progress).say(printable(f"Wrote the report {page}{listed}"))
        for line in diagnosis_lines(results.scores.ap50, results.diagnosis):
            Progress(progress).say(printable(line))
    return detector


def train_pose(
    data: str | Path,
    output: str | Path | None = None,
    *,
    detector: ModelLike | None = None,
    backgrounds: Paths = (),
    config: str | Path | None = None,
    grid: tuple[int, int] | str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    memory: Amount | None = None,
    progress: bool = False,
    force: bool = False,
    **options: Any,
) -> Detector:
    """Trains pose on a `detector`'s own boxes, and adds it; or else for boxes from elsewhere."""
    from cascadec_trainer.options.pose import PoseRecipe
    from cascadec_trainer.pose import training

    model_file, config_file = optional_path(output), optional_path(config)
    if grid is not None:
        options["array"] = given_keys(options.get("array") or {}) | {"grid": pair(grid, "a grid")}
        options["method"] = options.get("method") or "array"
    recipe = read_options(PoseRecipe, config_file, **options)
    base = None if detector is None else opened(detector).model
    if isinstance(base, NetworkModel):
        raise CascadecError(
            "pose cannot be added to a model of networks; `cascadec train` teaches it pose along "
            "with the objects, if their boxes have a yaw and a pitch"
        )
    resources = _resources(model_file, workers, cluster, memory, progress)
    inputs = [config_file, file_of(detector)]
    outputs = [Output(model_file, "model")]
    dataset, others = _read(data, backgrounds, outputs, inputs, force, progress)
    result = saved(training.train_pose(dataset, recipe, resources, base, others), model_file)
    _tidy(resources)
    return result


def _beside(model: Path | None, suffix: str) -> Path | None:
    return None if model is None else Path(f"{model}{suffix}")


def _resources(
    output: Path | None, workers: int | None, cluster: str | None, memory: Amount | None, show: bool
) -> Resources:
    check_workers(workers)
    if checkpoints := _beside(output, ".checkpoint"):
        check_outputs([Output(output, "model")], force=True)  # the rest once the inputs are known
        check_folder(checkpoints)
    return Resources(workers, cluster, byte_count(memory, "a memory cap"), checkpoints, show)


def _read(
    data: str | Path,
    backgrounds: Paths,
    outputs: Iterable[Output],
    inputs: Iterable[Path | None],
    force: bool,
    show: bool,
) -> tuple[Dataset, list[Dataset]]:
    """The datasets, once it is known that no output is a file of theirs."""
    names = listed(backgrounds)
    datasets = [read_dataset(data), *map(read_backgrounds, names)]
    files = [file for dataset in datasets for file in files_of(dataset)]
    check_outputs(outputs, [Path(data), *map(Path, names), *inputs, *files], force)
    problems, say = [p for dataset in datasets for p in dataset.problems], Progress(show).say
    for problem in problems[:_MOST_PROBLEMS]:
        say(printable(f"note: {problem}"))
    if rest := problems[_MOST_PROBLEMS:]:
        say(f"note: `cascadec inspect` lists {len(rest):,} more problems")
    return datasets[0], datasets[1:]


def _tidy(resources: Resources) -> None:
    if resources.checkpoints is not None:
        discard_checkpoints(resources.checkpoints)
