"""Where each head in a photo points, and the same for a box from elsewhere.

python examples/head_pose.py [PHOTO]
"""

import sys

from PIL import Image
from skimage import data

import cascadec

photo = Image.open(sys.argv[1]) if len(sys.argv) > 1 else Image.fromarray(data.astronaut())
detector = cascadec.load("face-max")
for face in detector.detect(photo):
    print(f"{face.x},{face.y}: yaw {face.yaw:.0f}, pitch {face.pitch:.0f}, roll {face.roll:.0f}")
    # Another detector could supply this box.
    (again,) = detector.pose(photo, [(face.x + 2, face.y - 1, face.w, face.h)])
    print(f"  in a supplied box: yaw {again.yaw:.0f}, pitch {again.pitch:.0f}")
