/* A bare-metal camera loop with no frame buffer: rows arrive one at a time, and a watchdog is fed
 * between short slices of work. Under QEMU, the camera and the serial port are the board's input
 * and output. On a real board, replace the three functions below. */
#include "board.h"
#include "detector.h"

enum { MOST_BOXES = 16 };

static uint8_t workspace[DETECTOR_WORKSPACE_BYTES(DETECTOR_FRAME_WIDTH, DETECTOR_FRAME_HEIGHT)];
static uint8_t row[2 * DETECTOR_FRAME_WIDTH];
static uint32_t instructions, longest_wait;

/* Returns 0 once the camera has stopped. */
static int camera_read_row(void)
{
    return board_read(row, sizeof row) == sizeof row;
}

static void serial_send(const void *data, size_t size)
{
    board_write(data, size);
}

/* This one only measures, in instructions, how long a watchdog would have had to wait. */
static void watchdog_feed(void)
{
    const uint32_t wait = (uint32_t)board_count_stop();
    instructions += wait;
    longest_wait = wait > longest_wait ? wait : longest_wait;
    board_count_start();
}

int main(void)
{
    const detector_image frame = {
        NULL, DETECTOR_FRAME_WIDTH, DETECTOR_FRAME_HEIGHT, 0, DETECTOR_RGB565_BE,
    };
    for (;;) {
        detector_scan *scan;
        instructions = longest_wait = 0;
        board_count_start();
        int32_t state = detector_begin(&scan, &frame, NULL, workspace, sizeof workspace);
        for (int32_t y = 0; state == 0 && y < frame.height; y++) {
            if (!camera_read_row()) {
                return 0; /* a scan may be abandoned at any time */
            }
            /* Once it is pushed, the row's buffer is free for the camera to fill again. */
            state = detector_push_row(scan, row);
            watchdog_feed();
            while (state > 0) {
                state = detector_drain(scan);
                watchdog_feed();
            }
        }
        detector_box boxes[MOST_BOXES];
        const int32_t count = state < 0 ? state : detector_finish(scan, boxes, MOST_BOXES, NULL);
        watchdog_feed();
        if (count < 0) {
            return 1;
        }
        const uint32_t summary[] = {(uint32_t)count, instructions, longest_wait};
        serial_send(summary, sizeof summary);
        serial_send(boxes, (size_t)count * sizeof boxes[0]);
    }
}
