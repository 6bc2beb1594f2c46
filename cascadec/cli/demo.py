import click

import cascadec
from cascadec.cli.firmware import verdict
from cascadec.cli.shared import say
from cascadec.text import columns


@click.command()
@click.option("-o", "--output", default="cascadec-demo", show_default=True, metavar="DIR")
def demo(output: str) -> None:
    """Train, export and verify a small detector, offline."""
    made = cascadec.demo(output, progress=True)
    files = [
        (made.picture, "what the stock model `face` found"),
        (made.model, "the small detector that was trained"),
        (f"{made.model}.html", "its report"),
        (made.code, "its C"),
    ]
    say(verdict(made.verified), "", *columns(files, left=2))
