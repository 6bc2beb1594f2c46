"""Scores as the commands print them and the reports show them. A table starts with headings."""

from collections.abc import Mapping

from cascadec_trainer.evaluation import Confusion, Finding, LabelScore, Tradeoff

Table = list[tuple[str, ...]]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def diagnosis_lines(ap50: float | None, diagnosis: list[Finding]) -> list[str]:
    if not diagnosis:
        return []
    # A file's name must not be able to forge a line.
    findings = (f"- {finding.text}".replace("\n", "?") for finding in diagnosis)
    return [f"Why the model is weak (AP50 {percent(ap50)}):", *findings]


def label_table(labels: Mapping[str, LabelScore]) -> Table:
    def shares(point: Tradeoff | None) -> tuple[str, str]:
        return (percent(point.precision), percent(point.recall)) if point else ("-", "-")

    rows: Table = [
        ("label", "objects", "AP50", "precision", "recall", "best threshold", "precision", "recall")
    ]
    for label, each in labels.items():
        best = str(each.best.threshold) if each.best else "-"
        figures = str(each.objects), percent(each.ap50), *shares(each.default)
        rows.append((label, *figures, best, *shares(each.best)))
    return rows


def confusion_table(confusion: Confusion) -> Table:
    names = zip((*confusion.labels, "(no object)"), confusion.counts, strict=True)
    rows: Table = [(name, *map(str, counts)) for name, counts in names]
    rows[-1] = (*rows[-1][:-1], "-")
    return [("labelled \\ detected", *confusion.labels, "(missed)"), *rows]
