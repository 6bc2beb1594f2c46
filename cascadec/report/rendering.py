"""Writing a report: the scores and mistakes that every one shows, and its template's own parts."""

from pathlib import Path

import jinja2

from cascadec.report import crops, curve
from cascadec.report.results import Results
from cascadec.text.quantities import kibibytes
from cascadec.text.scores import confusion_table, label_table, percent
from cascadec_core.files import write_atomically


def write_page(path: Path, template: str, title: str, results: Results, **parts: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kibibytes": kibibytes, "percent": percent, "grouped": "{:,}".format}
    scores = results.scores
    page = environment.get_template(template).render(
        title=title,
        scores=scores,
        diagnosis=results.diagnosis,
        photos=results.photos,
        labels=label_table(scores.labels),
        confusion=confusion_table(scores.confusion),
        default=curve.choice(results, scores.threshold),
        choices=curve.choices(results, scores.threshold),
        plot=curve.plot(results, scores.threshold),
        area=(curve.WIDTH, curve.HEIGHT),
        misses=crops.worst(scores.misses, results.pictures, detected=False),
        false_hits=crops.worst(
            scores.false_hits + scores.false_below, results.pictures, detected=True
        ),
        **parts,
    )
    write_atomically(path, page.encode(errors="replace"))
