/* The interface between a program that highwater mapped and a SPoC driver or simulator, which
 * defines the functions. Every name here starts with spoc_ or SPOC_. */
#ifndef SPOC_HIGHWATER_H
#define SPOC_HIGHWATER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The members are named as in FREIA, since parameters read them. Wa is the working area. */
typedef struct spoc_image {
    int32_t bpp, width, height;
    int32_t xStartWa, yStartWa, widthWa, heightWa;
    void *pixels;
} spoc_image;

typedef enum {
    SPOC_IDLE,
    /* On a POC. */
    SPOC_ERODE_6C, SPOC_DILATE_6C, SPOC_ERODE_8C, SPOC_DILATE_8C, SPOC_CONVOLUTION,
    /* On the ALU, with two images. */
    SPOC_ADD, SPOC_SUB, SPOC_MUL, SPOC_DIV, SPOC_ADDSAT, SPOC_SUBSAT, SPOC_ABSDIFF, SPOC_INF,
    SPOC_SUP, SPOC_AND, SPOC_OR, SPOC_XOR, SPOC_MASK, SPOC_REPLACE_CONST,
    /* On the ALU, with one image. */
    SPOC_NOT, SPOC_LOG2, SPOC_ADD_CONST, SPOC_INF_CONST, SPOC_SUP_CONST, SPOC_SUB_CONST,
    SPOC_CONST_SUB, SPOC_AND_CONST, SPOC_OR_CONST, SPOC_XOR_CONST, SPOC_ADDSAT_CONST,
    SPOC_SUBSAT_CONST, SPOC_CONST_SUBSAT, SPOC_ABSDIFF_CONST, SPOC_MUL_CONST, SPOC_DIV_CONST,
    SPOC_CONST_DIV,
    /* On the ALU, with none. */
    SPOC_SET_CONSTANT,
    /* On a thresholder. */
    SPOC_THRESHOLD
} spoc_operation;

/* What a multiplexer takes. SPOC_STRAIGHT is its own side's POC. */
typedef enum { SPOC_STRAIGHT, SPOC_P0, SPOC_P1, SPOC_ALU, SPOC_NOTHING } spoc_tap;

typedef struct {
    spoc_operation operation;
    const int32_t *kernel; /* Nine entries, row by row. */
} spoc_poc;

typedef struct {
    spoc_operation operation;
    int sides[2]; /* The side of each operand. */
    int32_t constant;
} spoc_alu;

typedef struct {
    spoc_operation operation;
    int32_t low, high;
    bool binarize;
} spoc_threshold;

typedef struct {
    int32_t min, min_x, min_y, max, max_x, max_y, volume;
} spoc_measures;

/* The units work in the order of the members. A stage of zeros is idle. */
typedef struct {
    spoc_poc poc[2];
    spoc_alu alu;
    spoc_tap select[2];
    spoc_threshold threshold[2];
    spoc_measures *measure[2]; /* Filled in when the call ends. */
} spoc_stage;

/* One pass through the pipeline, whose stages past `count` are idle. Any image may be NULL. */
void spoc_call(const spoc_stage *stages, int count, const spoc_image *load0, const spoc_image *load1,
               spoc_image *store0, spoc_image *store1);

/* All images of a program have one size and one pixel type, which the driver knows. */
spoc_image *spoc_create(void);
void spoc_destroy(spoc_image *image);
void spoc_copy(spoc_image *out, const spoc_image *a);

/* What SPoC lacks. */
void spoc_host_cast(spoc_image *out, const spoc_image *a);
void spoc_host_convolution(spoc_image *out, const spoc_image *a, const int32_t *kernel, int32_t width,
                           int32_t height);
void spoc_host_fast_correlation(spoc_image *out, const spoc_image *a, const spoc_image *b,
                                int32_t horizon);
void spoc_host_median_8c(spoc_image *out, const spoc_image *a, const int32_t *kernel);
int32_t spoc_host_global_sad(const spoc_image *a, const spoc_image *b);

#endif
