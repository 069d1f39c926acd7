/*
 * A correct OpenMP program whose totals can be read off its source:
 *
 *   allocations and frees  grid, scratch, and sum in each of 5 steps   7
 *   uploads                grid, scratch, and sum in each step         7, 8000 + 400 + 5 * 8 bytes
 *   downloads              sum in each step, half of grid, grid        7, 5 * 8 + 4000 + 8000 bytes
 *   launches                                                           5
 */
#include <omp.h>
#include <stdio.h>

int main(void)
{
    static double grid[1000], weights[50] = {2};
    double total = 0, *scratch = omp_target_alloc(sizeof weights, 0);
    omp_target_memcpy(scratch, weights, sizeof weights, 0, 0, 0, omp_get_initial_device());
#pragma omp target enter data map(to : grid) nowait
#pragma omp taskwait
    for (int step = 0; step < 5; step++) {
        double sum = 0;
#pragma omp target map(tofrom : sum, grid) is_device_ptr(scratch)
        for (int i = 0; i < 1000; i++)
            sum += (grid[i] += scratch[0]) * !omp_is_initial_device();
        total += sum;
    }
#pragma omp target update from(grid [0:500])
#pragma omp target exit data map(from : grid)
    omp_target_free(scratch, 0);
    printf("%g %g\n", total, grid[999]);
}
