"""Exports for a board: what lies in its RAM, and the examples that read its camera."""

import re

import pytest

import cascadec
from cascadec import CascadecError, Detector
from cascadec_codegen.targets import build_object
from cascadec_codegen.targets.dev_boards import DEV_BOARDS
from cascadec_codegen.targets.tools import find_utility
from cascadec_codegen.verification.verifying import verify
from support.models import picture, stock_like
from support.programs import needs, run
from support.random_networks import hybrid_like, trained_like

# These declare only what the example uses of esp32-camera and ESP-IDF.
STAND_INS = {
    "esp_timer.h": "static int64_t now;\n#define esp_timer_get_time() (now += 7)",
    "esp_camera.h": """
        #include <stdint.h>
        typedef int esp_err_t;
        enum { ESP_OK, LEDC_TIMER_0, LEDC_CHANNEL_0, PIXFORMAT_RGB565, PIXFORMAT_GRAYSCALE,
               FRAMESIZE_96X96, CAMERA_FB_IN_PSRAM, CAMERA_GRAB_LATEST, OV3660_PID };
        typedef struct {
            int pin_pwdn, pin_reset, pin_xclk, pin_sccb_sda, pin_sccb_scl, pin_d7, pin_d6, pin_d5,
                pin_d4, pin_d3, pin_d2, pin_d1, pin_d0, pin_vsync, pin_href, pin_pclk, xclk_freq_hz,
                ledc_timer, ledc_channel, pixel_format, frame_size, jpeg_quality, fb_count,
                fb_location, grab_mode;
        } camera_config_t;
        typedef struct { uint8_t *buf; size_t width, height; } camera_fb_t;
        typedef struct sensor {
            struct { int PID; } id;
            int (*set_vflip)(struct sensor *, int);
        } sensor_t;
        static uint8_t pixels[96 * 96];
        static int flip(sensor_t *sensor, int on) { return sensor && on; }
        #define esp_camera_init(config) \\
            ((config)->pixel_format != PIXFORMAT_GRAYSCALE || \\
             !fread(pixels, 96, 96, fopen("in", "rb")))
        #define esp_camera_sensor_get() (&(sensor_t){{0}, flip})
        #define esp_camera_fb_get() (&(camera_fb_t){pixels, 96, 96})
        #define esp_camera_fb_return(frame) ((void)0)
    """,
    "main.c": """
        #include <stdio.h>
        #include "detector_camera.h"
        static void print(const char *text) { fputs(text, stdout); }
        int main(void) {
            if (detector_camera_start(print)) return 1;
            for (int i = 0; i < 3; i++) detector_camera_step(print);
            return 0;
        }
    """,
}


def section_names(board, folder):
    target = DEV_BOARDS[board]
    compiled = build_object(target, folder / "detector.c", [], {}, folder)
    return set(
        re.findall(r"^\.\S+", run(find_utility(target, "size"), "-A", compiled), re.MULTILINE)
    )


@pytest.mark.parametrize(
    ("board", "model", "sections"),
    [
        ("rp2040", hybrid_like, {".time_critical.detector_code", ".time_critical.detector_tables"}),
        (
            "rp2350",
            trained_like,
            {".time_critical.detector_code", ".time_critical.detector_tables"},
        ),
        ("esp32-cam", stock_like, {".iram1.detector_code", ".dram1.detector_tables"}),
    ],
)
def test_a_board_has_hot_code_in_its_sdks_sections_and_the_same_results(
    tmp_path, board, model, sections
):
    target = needs(DEV_BOARDS[board].name)
    made = cascadec.export(Detector.from_model(model()), tmp_path, board=board)
    assert made.target == target and made.footprint.static_bytes > 4000
    assert sections <= section_names(board, tmp_path)
    assert verify(model(), [picture(1)], target, folder=tmp_path, hard=False).boxes > 0


def test_a_ram_budget_limits_what_is_hot(tmp_path):
    needs("cortex-m0")
    usual = cascadec.export("face", tmp_path, board="rp2040").footprint
    tight = cascadec.export("face", tmp_path, board="rp2040", ram_budget="90K").footprint
    assert 20_000 < tight.static_bytes < usual.static_bytes
    assert tight.ram_bytes <= 90 << 10 < usual.ram_bytes <= 128 << 10


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"board": "uno"}, "choose from rp2040"),
        ({"board": "rp2040", "target": "xtensa"}, "has the target cortex-m0"),
        ({"board": "esp32-cam", "project": "arduino", "frame": "300x200"}, "no frame of 300x200"),
    ],
)
def test_what_a_board_cannot_have_is_refused(tmp_path, options, cause):
    with pytest.raises(CascadecError, match=cause):
        cascadec.export("face-tiny", tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_the_camera_example_prints_the_trackers_boxes_and_its_times(tmp_path):
    detector, image = Detector.from_model(stock_like()), picture(2, 96, 96)
    cascadec.export(detector, tmp_path / "p", board="esp32-cam", project="esp-idf", frame="96x96")
    for name, text in STAND_INS.items():
        (tmp_path / name).write_text(text + "\n")
    (tmp_path / "in").write_bytes(image.tobytes())
    sources = ["main.c", "p/main/detector_camera.c", *tmp_path.glob("p/components/*/*.c")]
    folders = ("-I.", "-Ip/main", "-Ip/components/detector_lib")
    run("gcc", "-Wall", "-Werror", *folders, *sources, "-o", "program", cwd=tmp_path)
    printed, tracker = run(tmp_path / "program", cwd=tmp_path), cascadec.Tracker(detector)
    wanted = [(*b[:5], b.id) for _ in range(3) for b in tracker.scan(image).detections]
    found = re.findall(r"x=(\S+) y=(\S+) width=(\d+) height=(\d+) score=(\S+) id=(\d+)", printed)
    assert [tuple(map(int, box)) for box in found] == wanted != []
    assert "for the self-test: 7" in printed and printed.count("; microseconds: 7\n") == 3
