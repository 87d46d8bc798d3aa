/* What FREIA's composite operations mean, in terms of its atomic ones. The reader follows a call into
 * this file as it does into any helper. */

const int32_t freia_morpho_kernel_8c[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
const int32_t freia_morpho_kernel_6c[9] = {0, 1, 1, 1, 1, 1, 0, 1, 1};
const int32_t freia_morpho_kernel_4c[9] = {0, 1, 0, 1, 1, 1, 0, 1, 0};

typedef freia_data2d *image;

#define DEFINE(name, parameters, ...) int freia_cipo_##name parameters { __VA_ARGS__; return 0; }
#define FILTER(name, ...) DEFINE(name, (image out, image in, int connexity, int size), __VA_ARGS__)
#define APPLY(name, to, from) freia_cipo_##name(to, from, connexity, size)

#define REPEATED(name) FILTER(name, \
    const int32_t *kernel = connexity == 4 ? freia_morpho_kernel_4c : freia_morpho_kernel_8c; \
    freia_aipo_copy(out, in); \
    for (int done = 0; done < size; done++) \
        if (connexity == 6) freia_aipo_##name##_6c(out, out, freia_morpho_kernel_6c); \
        else freia_aipo_##name##_8c(out, out, kernel))

REPEATED(erode)
REPEATED(dilate)
FILTER(open, APPLY(erode, out, in); APPLY(dilate, out, out))
FILTER(close, APPLY(dilate, out, in); APPLY(erode, out, out))
FILTER(gradient,
    image dilated = freia_common_create_data(out->bpp, out->widthWa, out->heightWa);
    APPLY(dilate, dilated, in); APPLY(erode, out, in); freia_aipo_sub(out, dilated, out))

/* As in FREIA, these and the geodesic operations write `out` before their last read of another image. */
#define REMOVED_BY(name, filter) FILTER(name, APPLY(filter, out, in); freia_aipo_sub(out, in, out))
#define ADDED_BY(name, filter) FILTER(name, APPLY(filter, out, in); freia_aipo_sub(out, out, in))

REMOVED_BY(inner_gradient, erode)
REMOVED_BY(open_tophat, open)
ADDED_BY(outer_gradient, dilate)
ADDED_BY(close_tophat, close)

#define GEODESIC(name, bound) \
    DEFINE(geodesic_##name, (image out, image marker, image mask, int connexity, int size), \
        APPLY(name, out, marker); freia_aipo_##bound(out, out, mask)) \
    DEFINE(geodesic_reconstruct_##name, (image marker, image mask, int connexity), \
        int32_t volume, previous_volume; \
        freia_aipo_global_vol(marker, &volume); \
        do { \
            previous_volume = volume; \
            freia_cipo_geodesic_##name(marker, marker, mask, connexity, 1); \
            freia_aipo_global_vol(marker, &volume); \
        } while (volume != previous_volume))
#define RECONSTRUCT(name) freia_cipo_geodesic_reconstruct_##name(out, in, connexity)

GEODESIC(dilate, inf)
GEODESIC(erode, sup)
FILTER(geodesic_reconstruct_open, APPLY(erode, out, in); RECONSTRUCT(dilate))
FILTER(geodesic_reconstruct_close, APPLY(dilate, out, in); RECONSTRUCT(erode))
REMOVED_BY(geodesic_reconstruct_open_tophat, geodesic_reconstruct_open)
ADDED_BY(geodesic_reconstruct_close_tophat, geodesic_reconstruct_close)

DEFINE(regional_hminima, (image out, image in, int level, int connexity),
    freia_aipo_subsat_const(out, in, level); RECONSTRUCT(dilate))
DEFINE(regional_hmaxima, (image out, image in, int level, int connexity),
    freia_aipo_addsat_const(out, in, level); RECONSTRUCT(erode))

DEFINE(global_sad, (image first, image second, int32_t *sum),
    image difference = freia_common_create_data(first->bpp, first->widthWa, first->heightWa);
    freia_aipo_absdiff(difference, first, second); freia_aipo_global_vol(difference, sum))
DEFINE(fast_correlation, (image out, image in, image reference, int horizon),
    freia_aipo_fast_correlation(out, in, reference, horizon))
