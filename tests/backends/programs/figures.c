/* Constructs of several variables each. Its argument says which. */
#include <omp.h>
#include <string.h>

static float grid[1 << 16], weights[4];

static void leak_many_at_once(void)
{
    int a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;
#pragma omp target enter data map(to : a, b, c, d, e, f)
}

static void leak_in_steps(void)
{
    for (int step = 0; step < 8; step++) {
        float *row = grid + 100 * step;
#pragma omp target enter data map(to : row [0:100])
    }
}

static void map_two(void)
{
#pragma omp target data map(to : grid) map(to : weights)
    {
#pragma omp target update from(weights)
    }
}

static void run_region(void)
{
    float *unmapped = weights;
#pragma omp target map(tofrom : grid)
    grid[0] = unmapped[0];
}

static void forget_halo(void)
{
#pragma omp target data map(grid)
    {
        grid[0] = 1;
#pragma omp target
        grid[1000] = grid[0] + 1;
    }
}

static void copy_to(int device)
{
    int host = omp_get_initial_device();
    void *copy = omp_target_alloc(sizeof weights, device);
    omp_target_memcpy(copy, weights, sizeof weights, 0, 0, device, host);
    omp_target_free(copy, device);
}

int main(int count, char **arguments)
{
    const char *which = arguments[count - 1];
    if (strcmp(which, "at-once") == 0)
        leak_many_at_once();
    if (strcmp(which, "in-steps") == 0)
        leak_in_steps();
    if (strcmp(which, "two") == 0)
        map_two();
    if (strcmp(which, "region") == 0)
        run_region();
    if (strcmp(which, "halo") == 0)
        forget_halo();
    if (strcmp(which, "copy-to-device") == 0)
        copy_to(0);
    if (strcmp(which, "copy-to-host") == 0)
        copy_to(omp_get_initial_device());
}
