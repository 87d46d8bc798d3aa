/* Marks what moves in front of a fixed camera: pixels that differ both from the last frame and from a
 * slowly updated background. */
#include <stdio.h>

#include "freia.h"

#define NEW_FRAME() freia_common_create_data(16, camera.framewidth, camera.frameheight)
#define SWAP(a, b) do { freia_data2d *held = a; a = b; b = held; } while (0)

int main(void)
{
    freia_dataio camera, screen;
    freia_common_open_input(&camera, 0);
    freia_common_open_output(&screen, 0, camera.framewidth, camera.frameheight, 16);
    freia_data2d *frame = NEW_FRAME(), *last = NEW_FRAME(), *background = NEW_FRAME();
    freia_data2d *moving = NEW_FRAME(), *work = NEW_FRAME();

    freia_common_rx_image(last, &camera);
    freia_cipo_close(background, last, 8, 2);

    while (freia_common_rx_image(frame, &camera) == FREIA_OK) {
        int32_t strongest, x, y;
        freia_aipo_absdiff(moving, frame, last);
        freia_aipo_absdiff(work, frame, background);
        freia_aipo_inf(moving, moving, work);
        freia_cipo_open(moving, moving, 4, 1);
        freia_aipo_global_max_coord(moving, &strongest, &x, &y);

        int32_t cut = strongest / 2;
        if (cut < 12) cut = 12;
        freia_aipo_threshold(moving, moving, cut, 32767, true);
        freia_cipo_close(moving, moving, 8, 3);

        freia_aipo_mul_const(background, background, 15);
        freia_aipo_add(background, background, frame);
        freia_aipo_div_const(background, background, 16);

        printf("strongest motion at %d, %d\n", x, y);
        freia_common_tx_image(moving, &screen);
        SWAP(frame, last);
    }
    return 0;
}
