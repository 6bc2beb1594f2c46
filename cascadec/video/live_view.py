"""A window that shows frames as they come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from warnings import warn

import numpy as np
from matplotlib import pyplot
from PIL import Image

from cascadec_core.errors import CascadecWarning


@contextmanager
def open_view(title: str) -> Iterator[Callable[[Image.Image], bool]]:
    """Gives what shows a frame, and returns whether the window is still open."""
    figure = pyplot.figure(title)
    has_screen = figure.canvas.required_interactive_framework is not None
    if has_screen:
        pyplot.show(block=False)
    else:
        warn("there is no live view, since Python has no screen or no Tk", CascadecWarning, 1)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()

    def show(image: Image.Image) -> bool:
        if has_screen and pyplot.fignum_exists(title):
            pixels = np.asarray(image)
            (axes.images or [axes.imshow(pixels, interpolation="nearest")])[0].set_data(pixels)
            figure.canvas.draw_idle()
            figure.canvas.flush_events()
        return pyplot.fignum_exists(title)

    try:
        yield show
    finally:
        pyplot.close(figure)
