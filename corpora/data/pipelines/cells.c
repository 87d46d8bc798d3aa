/* Measures the area of the cells in a micrograph: levels the background, picks a threshold from the
 * picture itself, and keeps only the blobs that survive an erosion. */
#include "freia.h"

#define CONNEXITY 8
#define LARGEST_CELL 9
#define SMALLEST_CORE 2

static freia_data2d *image_like(const freia_data2d *model)
{
    return freia_common_create_data(model->bpp, model->widthWa, model->heightWa);
}

/* An opening, then a closing, at growing sizes. */
static void denoise(freia_data2d *image, int sizes)
{
    for (int size = 1; size <= sizes; size++) {
        freia_cipo_open(image, image, CONNEXITY, size);
        freia_cipo_close(image, image, CONNEXITY, size);
    }
}

int32_t cell_area(freia_data2d *outlines, freia_data2d *micrograph)
{
    freia_data2d *level = image_like(micrograph), *blobs = image_like(micrograph);
    freia_data2d *cells = image_like(micrograph);
    int32_t darkest, brightest, volume;

    freia_cipo_open_tophat(level, micrograph, CONNEXITY, LARGEST_CELL);
    denoise(level, 2);
    freia_aipo_global_min(level, &darkest);
    freia_aipo_global_max(level, &brightest);
    freia_aipo_threshold(blobs, level, darkest + (brightest - darkest) / 3, brightest, true);

    freia_cipo_geodesic_reconstruct_open(cells, blobs, CONNEXITY, SMALLEST_CORE);
    freia_cipo_inner_gradient(outlines, cells, 4, 1);
    freia_aipo_and_const(cells, cells, 1);
    freia_aipo_global_vol(cells, &volume);

    freia_common_destruct_data(level);
    freia_common_destruct_data(blobs);
    freia_common_destruct_data(cells);
    return volume;
}
