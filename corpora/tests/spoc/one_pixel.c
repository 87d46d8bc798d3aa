/* A driver whose images have one pixel, with just the operations that the test's programs use. */
#include <stdio.h>
#include <stdlib.h>

#include "mapped.c"

#define PIXEL(image) (*(int32_t *)(image)->pixels)

static int calls, alive;

spoc_image *spoc_create(void) {
    spoc_image *image = calloc(1, sizeof *image);
    image->pixels = calloc(1, sizeof(int32_t));
    alive++;
    return image;
}

void spoc_destroy(spoc_image *image) {
    free(image->pixels);
    free(image);
    alive--;
}

void spoc_copy(spoc_image *out, const spoc_image *a) { PIXEL(out) = PIXEL(a); }

int32_t spoc_host_global_sad(const spoc_image *a, const spoc_image *b) { return abs(PIXEL(a) - PIXEL(b)); }

void spoc_call(const spoc_stage *stages, int count, const spoc_image *load0, const spoc_image *load1,
               spoc_image *store0, spoc_image *store1) {
    int32_t x[2] = {load0 ? PIXEL(load0) : 0, load1 ? PIXEL(load1) : 0};
    for (const spoc_stage *stage = stages; stage < stages + count; stage++) {
        int32_t a = x[stage->alu.sides[0]], b = x[stage->alu.sides[1]];
        int32_t taps[] = {0, x[0], x[1], stage->alu.operation == SPOC_SUB ? a - b : a + stage->alu.constant, 0};
        for (int side = 0; side < 2; side++) {
            if (stage->select[side] != SPOC_STRAIGHT) x[side] = taps[stage->select[side]];
            if (stage->measure[side]) *stage->measure[side] = (spoc_measures){.max = x[side], .volume = x[side]};
        }
    }
    if (store0) PIXEL(store0) = x[0];
    if (store1) PIXEL(store1) = x[1];
    calls++;
}

int main(void) {
    spoc_image *a = spoc_create(), *b = spoc_create(), *c = spoc_create();
    int32_t m[2] = {1, 2}, s = 3;
    PIXEL(a) = 10;
    PIXEL(b) = 100;
    spoc_run_test(a, b, a, b, c, m, &s);
    printf("%d %d %d, %d %d %d, %d %d", PIXEL(a), PIXEL(b), PIXEL(c), m[0], m[1], s, calls, alive);
    return 0;
}
