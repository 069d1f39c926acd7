/* A heat solver with two planted bugs: a leak in every step, and an update that is too long. */
#include <stdio.h>
#include <stdlib.h>

static void step(float *temperature, int cells)
{
    float *next = malloc(cells * sizeof(float));
#pragma omp target enter data map(alloc : next [0:cells])
#pragma omp target teams distribute parallel for
    for (int i = 1; i < cells - 1; i++)
        next[i] = (temperature[i - 1] + temperature[i] + temperature[i + 1]) / 3;
#pragma omp target teams distribute parallel for
    for (int i = 1; i < cells - 1; i++)
        temperature[i] = next[i];
}

int main(void)
{
    const int cells = 1 << 16;
    float *temperature = calloc(cells + 1, sizeof(float));
    temperature[0] = 100;
#pragma omp target data map(to : temperature [0:cells])
    {
        for (int i = 0; i < 20; i++)
            step(temperature, cells);
#pragma omp target update from(temperature [0:cells + 1])
    }
    printf("the second cell is at %g degrees\n", temperature[1]);
}
