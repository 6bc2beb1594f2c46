"""Videos, animations, folders of frames and cameras, through the commands."""

import csv
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from skimage import data

import cascadec
from cascadec.video import decoding
from support.commands import refuse, run, succeed

COUNT = 12
PHOTO = np.asarray(Image.fromarray(data.astronaut()).resize((256, 256)))
FRAMES = [np.ascontiguousarray(PHOTO[:121, 3 * step :][:, :161]) for step in range(COUNT)]


def write_video(name, frames, codec="png", rotation=0):
    with av.open(name, "w") as video:
        stream = video.add_stream(codec, rate=10)
        context = stream.codec_context
        context.height, context.width, context.pix_fmt = *frames[0].shape[:2], "rgb24"
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in frames:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame))))
        video.mux(stream.encode())


@pytest.fixture(autouse=True)
def clips(tmp_path, monkeypatch):
    """The same frames, with no loss, in three forms."""
    monkeypatch.chdir(tmp_path)
    write_video("clip.mov", FRAMES)
    first, *rest = images = [Image.fromarray(frame) for frame in FRAMES]
    first.save("clip.png", save_all=True, append_images=rest, duration=100)
    Path("frames").mkdir()
    for number, image in enumerate(images):
        image.save(f"frames/shot{number}.png")


def rows(*arguments):
    succeed("detect", "face", *arguments, "--csv", "out.csv")
    with Path("out.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def boxes(table):
    return [{k: v for k, v in row.items() if k not in ("image", "frame")} for row in table]


def times_of(name):
    return [seconds for _, seconds in decoding.read_video(Path(name))]


@pytest.mark.parametrize("clip", ["clip.mov", "clip.png"])
def test_every_frame_is_searched(clip):
    table, detector = rows(clip), cascadec.load("face")
    wanted = [(n, box.x, box.score) for n, f in enumerate(FRAMES) for box in detector.detect(f)]
    assert [(int(r["frame"]), int(r["x"]), int(r["score"])) for r in table] == wanted
    assert len(wanted) >= COUNT and "id" not in table[0]


def test_each_form_is_tracked_alike_and_frames_go_by_their_numbers():
    video, folder = rows("clip.mov", "--track"), rows("frames", "--track")
    assert boxes(video) == boxes(rows("clip.png", "--track")) == boxes(folder)
    assert [f"frames/shot{row['frame']}.png" for row in video] == [row["image"] for row in folder]
    assert rows(*sorted(Path("frames").iterdir()), "--track") == folder
    assert {int(row["frame"]) for row in video if row["id"] == "1"} >= set(range(1, COUNT))


def test_each_video_has_its_own_tracker():
    both = rows("clip.mov", "clip.png", "--track")
    assert boxes(both) == 2 * boxes(rows("clip.mov", "--track"))


def test_a_phones_video_is_read_upright():
    write_video("phone.mov", [np.rot90(frame) for frame in FRAMES], rotation=-90)
    assert boxes(rows("phone.mov")) == boxes(rows("clip.mov"))


def test_drawing_writes_a_video_that_keeps_time_and_replaces_only_its_own():
    for _ in range(2):
        succeed("detect", "face", "clip.mov", "frames", "--track", "--draw", "drawn")
    assert times_of("drawn/clip.mp4") == pytest.approx(np.arange(COUNT) / 10, abs=0.002)
    *_, (last, _) = decoding.read_video(Path("drawn/frames.mp4"))
    assert (np.abs(last.astype(int) - (0x30, 0xE0, 0x60)).max(axis=2) < 40).sum() > 100
    succeed("detect", "face", "clip.png", "--draw", "one.mp4")
    assert len(times_of("one.mp4")) == COUNT
    assert "one of the inputs" in refuse("detect", "face", "one.mp4", "--draw", ".")
    Path("mine.mp4").write_bytes(Path("clip.mov").read_bytes())
    assert "--force" in refuse("detect", "face", "clip.png", "--draw", "mine.mp4")
    assert "only one clip" in refuse("detect", "face", "clip.png", "clip.mov", "--draw", "one.mp4")


def test_a_bad_video_is_named_and_can_be_passed_over():
    Path("bad.mp4").write_text("not a video")
    assert "bad.mp4 cannot be read as a video" in refuse("detect", "face", "bad.mp4", "--draw", "d")
    assert not list(Path().glob("d/*"))
    ran = run("detect", "face", "bad.mp4", "clip.mov", "--keep-going")
    assert ran.status == 1 and "clip.mov, frame 11: face at" in ran.out


def test_a_playlist_in_a_videos_name_opens_no_other_file():
    Path("list.mp4").write_text("ffconcat version 1.0\nfile clip.mov\n")
    assert "list.mp4" in refuse("detect", "face", "list.mp4")


def test_without_pyav_the_extra_is_named_and_animations_are_still_read(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert "cascadec[video]" in refuse("detect", "face", "clip.mov")
    assert rows("clip.png", "--track")


def test_a_budget_needs_tracking():
    assert "--track" in refuse("detect", "face", "clip.mov", "--budget", "20")


def test_verify_and_bench_take_a_clip():
    assert "0 differences" in succeed("verify", "face-tiny", "clip.mov", "--track", "--budget", 40)
    assert f"over {COUNT} frames" in succeed("bench", "face", "clip.png", "--track")


def test_a_camera_is_shown_until_its_window_is_closed(monkeypatch):
    shown = []

    def look(canvas):
        shown.append(np.array(canvas.figure.axes[0].images[0].get_array()))
        if len(shown) == 9:
            pyplot.close(canvas.figure)

    pyplot.switch_backend("agg")
    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "a stand-in")
    monkeypatch.setattr(FigureCanvasAgg, "flush_events", look)
    monkeypatch.setattr(pyplot, "show", lambda block: None)
    table = rows("--camera", "clip.mov")
    assert table == [row for row in rows("clip.mov", "--track") if int(row["frame"]) < 9]
    assert len(shown) == 9 and 0.5 < (shown[-1] == FRAMES[8]).mean() < 1


def test_ctrl_c_ends_a_camera_and_keeps_what_it_saw(monkeypatch):
    def camera(name):
        assert name == "0"
        yield from ((frame, number / 30) for number, frame in enumerate(FRAMES))
        raise KeyboardInterrupt

    pyplot.switch_backend("agg")
    monkeypatch.setattr("cascadec.video.clips.read_camera", camera)
    table = rows("--camera", "0", "--draw", "drawn")
    assert boxes(table) == boxes(rows("clip.mov", "--track"))
    assert len(times_of("drawn/camera.mp4")) == COUNT
