/* Finds thin dark cracks in a photograph of concrete. A closing along a crack leaves it, and a closing
 * across it fills it, so the closings in four directions differ most on cracks. */
#include "freia.h"

enum { DIRECTIONS = 4, LENGTH = 3 };

static const int32_t segments[DIRECTIONS][9] = {
    {0, 0, 0, 1, 1, 1, 0, 0, 0},
    {0, 1, 0, 0, 1, 0, 0, 1, 0},
    {1, 0, 0, 0, 1, 0, 0, 0, 1},
    {0, 0, 1, 0, 1, 0, 1, 0, 0},
};

static freia_status close_along(freia_data2d *out, const freia_data2d *in, const int32_t *segment)
{
    freia_status status = freia_aipo_copy(out, in);
    for (int step = 0; step < LENGTH; step++) status |= freia_aipo_dilate_8c(out, out, segment);
    for (int step = 0; step < LENGTH; step++) status |= freia_aipo_erode_8c(out, out, segment);
    return status;
}

freia_status find_cracks(freia_data2d *cracks, const freia_data2d *photograph, int32_t contrast)
{
    freia_data2d *closed = freia_common_create_data(8, photograph->widthWa, photograph->heightWa);
    freia_status status = close_along(cracks, photograph, segments[0]);

    for (int direction = 1; direction < DIRECTIONS; direction++) {
        status |= close_along(closed, photograph, segments[direction]);
        if (status != FREIA_OK) goto done;
        status |= freia_aipo_sup(cracks, cracks, closed);
    }
    status |= freia_aipo_subsat(cracks, cracks, photograph);
    status |= freia_aipo_threshold(cracks, cracks, contrast, 255, true);
done:
    freia_common_destruct_data(closed);
    return status;
}
