/* Signal and matrix kernels, one step to a loop. */
#include <math.h>
#include <stddef.h>
#include <stdio.h>

#define AT(matrix, row, column) (matrix)[(row) * width + (column)]

void window_and_scale(int n, float gain, const float *restrict window, float *restrict samples)
{
    for (int i = 0; i < n; i++)
        samples[i] *= window[i];
    for (int k = 0; k < n; k++)
        samples[k] *= gain;
}

void mix(size_t n, const float *left, const float *right, float *middle, float *side)
{
    for (size_t i = 0; i < n; i++)
        middle[i] = left[i] + right[i];
    for (size_t i = 0; i < n; i++)
        side[i] = left[i] - right[i];
}

void smooth(int n, const double *restrict input, double *restrict squares, double *restrict output)
{
    for (int i = 1; i < n - 1; i++)
        squares[i] = input[i] * input[i];
    for (int i = 1; i < n - 1; i++)
        output[i] = (squares[i - 1] + squares[i] + squares[i + 1]) / 3;
}

double standardise(int n, double *restrict values)
{
    double sum = 0, squares = 0;
    for (int i = 0; i < n; i++)
        sum += values[i];
    for (int i = 0; i < n; i++)
        squares += values[i] * values[i];
    double spread = sqrt(squares / n - (sum / n) * (sum / n));
    for (int i = 0; i < n; i++)
        values[i] = (values[i] - sum / n) / spread;
    return spread;
}

void bias_and_clip(int height, int width, const float *restrict bias, float *restrict image)
{
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++)
            AT(image, y, x) += bias[x];
    }
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++)
            AT(image, y, x) = AT(image, y, x) < 0 ? 0 : AT(image, y, x);
    }
}

int report(int n, const int *counts)
{
    int i;
    for (i = 0; i < n; i++)
        printf("%8d", i);
    for (i = 0; i < n; i++)
        printf("%8d", counts[i]);
    for (i = 0; i < n; i++)
        if (counts[i] < 0)
            break;
    return i;
}
