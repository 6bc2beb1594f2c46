/* What rp2040.mjs calls. It writes each frame into `pixels` first. */
#include "detector.h"

uint8_t pixels[320 * 240];
static uint8_t workspace[DETECTOR_WORKSPACE_BYTES(320, 240)];
static detector_box boxes[32];

int main(void)
{
    static const detector_image image = {pixels, 320, 240, 320, DETECTOR_GREY};
    return (int)detector_detect(&image, NULL, workspace, sizeof workspace, boxes, 32, NULL);
}
