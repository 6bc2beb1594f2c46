import click

import cascadec
from cascadec.cli import shared
from cascadec.cli.firmware import verdict
from cascadec.text.terminal import columns


@click.command()
@click.option("-o", "--output", default="cascadec-demo", show_default=True, metavar="DIR")
@shared.force
def demo(output: str, force: bool) -> None:
    """Train, export and verify a small detector, offline."""
    made = cascadec.demo(output, progress=True, force=force)
    files = [
        (made.picture, "what the stock model `face` found"),
        (made.model, "the small detector that was trained"),
        (f"{made.model}.html", "its report"),
        (made.code, "its C"),
    ]
    shared.say(verdict(made.verified), "", *columns(files, left=2))
