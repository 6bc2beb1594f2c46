"""Draws images/faces.jpg: python docs/make_face_picture.py

The photo is NASA's, of Eileen Collins, and is in the public domain. It comes with scikit-image.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data

import cascadec
from cascadec.outputs.drawing import drawn

detector, photo, views = cascadec.load("face"), Image.fromarray(data.astronaut()), []
for degrees in (20, 0, -20):
    turned = photo.rotate(degrees, Image.Resampling.BICUBIC, center=(224, 125))
    pixels = np.asarray(turned.resize((300, 300), box=(136, 32, 312, 208)))
    views.append(drawn(pixels, detector.detect(pixels), detector.labels))
Image.fromarray(np.hstack(views)).save(Path(__file__).parent / "images" / "faces.jpg", quality=88)
