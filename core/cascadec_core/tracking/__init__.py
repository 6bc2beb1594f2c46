"""Following objects from frame to frame.

`focus` says what a frame's scan looks at, `tracks` what is kept between frames, and `tracker` joins
the two.
"""
