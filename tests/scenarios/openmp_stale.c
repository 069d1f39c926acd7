/* One side uses its copy of a mapped variable, and only the other side's has changed. */
#include "tests/scenarios/api.h"

#include <unistd.h>

enum { N = 1 << 15, HALO = 100 };

static double *filled(double value)
{
    double *values = malloc(N * sizeof *values);
    for (int i = 0; i < N; i++)
        values[i] = value;
    return values;
}

SCENARIO(update_to_is_missing)
{
    // options mode=strict
    double *source = filled(0), total = 0;
#pragma omp target enter data map(to : source [0:N]) // earlier
    for (int i = 0; i < N; i++)
        source[i] = 1;
#pragma omp target update to(source [0:N]) if (fixed)
#pragma omp target map(total) // warning stale-data reason=device offset=0 changed=262144
    for (int i = 0; i < N; i++)
        total += source[i];
#pragma omp target exit data map(delete : source [0:N])
    REQUIRE(total == (fixed ? N : 0));
}

SCENARIO(update_to_is_missing_before_an_exec)
{
    // options mode=strict
    double *source = filled(0), total = 0;
#pragma omp target enter data map(to : source [0:N])
    for (int i = 0; i < N; i++)
        source[i] = 1;
#pragma omp target update to(source [0:N]) if (fixed)
#pragma omp target map(total) // warning stale-data reason=device
    for (int i = 0; i < N; i++)
        total += source[i];
    execlp("true", "true", NULL);
}

SCENARIO(update_to_is_missing_for_one_element)
{
    // options mode=strict
    double *source = filled(0), total = 0;
#pragma omp target data map(to : source [0:50])
    {
        source[7] = 1;
#pragma omp target update to(source [7:1]) if (fixed)
#pragma omp target map(total) // warning stale-data offset=56 changed=8
        for (int i = 0; i < 50; i++)
            total += source[i];
    }
}

SCENARIO(update_to_is_missing_before_a_change_in_place)
{
    // options mode=strict
    double *values = filled(1);
#pragma omp target data map(values [0:N])
    {
        for (int i = 0; i < N; i++)
            values[i] = i + 2;
#pragma omp target update to(values [0:N]) if (fixed)
#pragma omp target // warning stale-data rest_may_be_newer=None
        for (int i = 0; i < N; i++)
            values[i] = 2 * values[i];
    }
}

SCENARIO(map_to_finds_it_present)
{
    // options mode=strict
    double rate = 1, result = 0;
#pragma omp target data map(to : rate)
    {
        rate = 2;
#pragma omp target map(always, to : rate) if (fixed)
        (void)rate;
#pragma omp target map(to : rate) map(from : result) // warning stale-data reason=present
        result = rate;
    }
    REQUIRE(result == (fixed ? 2 : 1));
}

SCENARIO(host_array_is_freed_while_mapped)
{
    // options mode=strict
    double *first = calloc(100, sizeof *first), total = 0;
#pragma omp target enter data map(to : first [0:100])
#pragma omp target exit data map(delete : first [0:100]) if (fixed)
    free(first); // freed
    double *second = malloc(100 * sizeof *second);
    for (int i = 0; i < 100; i++)
        second[i] = 1;
#pragma omp target map(to : second [0:100]) map(total) // warning stale-data reason=reused
    for (int i = 0; i < 100; i++)
        total += second[i];
#pragma omp target exit data map(delete : second [0:100])
}

SCENARIO(update_from_is_missing)
{
    // options mode=strict
    double *field = filled(0), total = 0;
#pragma omp target enter data map(to : field [0:N]) // earlier
    for (int step = 0; step < 100; step++) {
#pragma omp target
        for (int i = 0; i < N; i++)
            field[i] += 1;
#pragma omp target update from(field [0:N]) if (fixed)
    }
    for (int i = 0; i < N; i++)
        total += field[i]; // warning stale-data rest_may_be_newer=None
#pragma omp target exit data map(delete : field [0:N])
    REQUIRE(total == (fixed ? 100 * N : 0));
}

SCENARIO(update_from_is_missing_after_the_last_steps)
{
    // options mode=strict
    int *counts = calloc(N, sizeof *counts);
#pragma omp target enter data map(to : counts [0:N])
    for (int step = 1; step <= 95; step++) {
#pragma omp target
        for (int i = 0; i < N; i++)
            counts[i]++;
#pragma omp target update from(counts [0:N]) if (step % 10 == 0 || fixed)
    }
    printf("%d\n", counts[N / 2]); // warning stale-data reason=host
#pragma omp target exit data map(delete : counts [0:N])
}

SCENARIO(to_stands_for_tofrom)
{
    // options mode=strict
    static float result[N];
#pragma omp target data map(from : result) if (fixed)
#pragma omp target map(to : result)
    for (int i = 0; i < N; i++)
        result[i] = 1;
    printf("%g\n", result[N / 2]); // warning stale-data reason=unmapped label=result
}

SCENARIO(stale_array_is_written_to_a_file)
{
    // options mode=strict
    double *field = filled(0);
    FILE *file = tmpfile();
#pragma omp target data map(to : field [0:N])
    {
#pragma omp target
        for (int i = 0; i < N; i++)
            field[i] = 1;
#pragma omp target update from(field [0:N]) if (fixed)
        size_t count = fwrite(field, sizeof *field, N, file); // warning stale-data reason=host
        REQUIRE(count == N);
    }
}

SCENARIO(halo_does_not_go_back)
{
    // options mode=strict
    double *u = filled(0);
#pragma omp target data map(u [0:N])
    for (int step = 0; step < 5; step++) {
#pragma omp target // warning stale-data offset=0 changed=800 rest_may_be_newer=1
        for (int i = HALO; i < N; i++)
            u[i] += u[i % HALO] + 1;
#pragma omp target update from(u [N / 2:HALO])
        for (int i = 0; i < HALO; i++)
            u[i] = u[N / 2 + i];
#pragma omp target update to(u [0:HALO]) if (fixed)
    }
}

SCENARIO(half_of_the_device_does_not_come_back)
{
    // options mode=strict
    double *values = filled(0);
#pragma omp target data map(to : values [0:N])
    {
#pragma omp target
        for (int i = 0; i < N / 2; i++)
            values[i] = 1;
        for (int i = N / 2; i < N; i++)
            values[i] = 2;
#pragma omp target update from(values [0:N / 2]) if (fixed)
        printf("%g\n", values[N / 4]); // warning stale-data rest_may_be_newer=1
    }
}

SCENARIO(device_pointer_reads_the_old_copy)
{
    // options mode=strict
    double *source = filled(0), total = 0;
#pragma omp target data map(to : source [0:N])
    {
        for (int i = 0; i < N; i++)
            source[i] = 1;
#pragma omp target update to(source [0:N]) if (fixed)
#pragma omp target data use_device_ptr(source)
#pragma omp target is_device_ptr(source) map(total) // warning stale-data reason=device
        for (int i = 0; i < N; i++)
            total += source[i];
    }
    REQUIRE(total == (fixed ? N : 0));
}

static void fill_on_device(double *cells, int count, double value)
{
#pragma omp target is_device_ptr(cells)
    for (int i = 0; i < count; i++)
        cells[i] = value;
}

SCENARIO(device_pointer_writes_what_does_not_come_back)
{
    // options mode=strict
    double *field = filled(0);
#pragma omp target data map(to : field [0:N])
    {
#pragma omp target data use_device_ptr(field)
        fill_on_device(field + HALO, N - HALO, 1);
#pragma omp target update from(field [0:N]) if (fixed)
        printf("%g\n", field[N / 2]); // warning stale-data reason=host
    }
}

SCENARIO(device_pointer_overwrites_what_the_host_has_cleared)
{
    double *output = filled(0);
#pragma omp target data map(to : output [0:N])
    for (int trial = 0; trial < 3; trial++) {
        memset(output, trial, N * sizeof *output);
#pragma omp target data use_device_ptr(output)
        fill_on_device(output, N, 6);
#pragma omp target update from(output [0:N])
        REQUIRE(output[5] == 6);
    }
}

SCENARIO(device_pointer_reads_the_half_that_the_host_leaves_alone)
{
    double *values = filled(1), total = 0;
#pragma omp target data map(to : values [0:N])
    {
        for (int i = N / 2; i < N; i++)
            values[i] = 2;
#pragma omp target data use_device_ptr(values)
        {
            double *end = values + N / 2;
#pragma omp target is_device_ptr(values) map(total)
            for (int i = 0; i < N / 2; i++)
                total += values[i];
#pragma omp target is_device_ptr(values, end) map(total)
            for (int i = 0; i < end - values; i++)
                total += values[i];
        }
    }
    REQUIRE(total == N);
}

SCENARIO(device_pointer_restores_what_a_region_has_changed)
{
    enum { SIZE = (N - HALO) * sizeof(double) };
    double *values = filled(1), *backup = omp_target_alloc(SIZE, 0);
#pragma omp target data map(to : values [0:N])
    {
#pragma omp target data use_device_ptr(values)
        {
            omp_target_memcpy(backup, values + HALO, SIZE, 0, 0, 0, 0);
            fill_on_device(values + HALO, N - HALO, 2);
            omp_target_memcpy(values + HALO, backup, SIZE, 0, 0, 0, 0);
        }
        printf("%g\n", values[N / 2]);
    }
    omp_target_free(backup, 0);
}

SCENARIO(each_side_has_its_own_scratch)
{
    double *scratch = filled(0), on_host = 0, on_device = 0;
#pragma omp target data map(alloc : scratch [0:N])
    for (int step = 0; step < 4; step++) {
        for (int i = 0; i < N; i++)
            scratch[i] = i * step;
        on_host += scratch[N / 2];
#pragma omp target map(on_device)
        {
            for (int i = 0; i < N; i++)
                scratch[i] = 0.1 * i + step;
            on_device += scratch[N / 2];
        }
    }
    printf("%g %g\n", on_host, on_device);
}

SCENARIO(host_clears_an_output_that_the_region_overwrites)
{
    double *input = filled(3), *output = filled(0);
#pragma omp target data map(to : input [0:N], output [0:N])
    for (int trial = 0; trial < 3; trial++) {
        memset(output, trial, N * sizeof *output);
#pragma omp target
        for (int i = 0; i < N; i++)
            output[i] = 2 * input[i];
#pragma omp target update from(output [0:N])
        REQUIRE(output[5] == 6);
    }
}

SCENARIO(region_writes_the_same_output_again_and_adds_to_a_sum)
{
    double *output = filled(0), total = 0;
#pragma omp target data map(to : output [0:N])
    for (int trial = 0; trial < 3; trial++) {
        memset(output, trial, N * sizeof *output);
#pragma omp target map(total)
        for (int i = 0; i < N; i++) {
            output[i] = i;
            total += 1;
        }
#pragma omp target update from(output [0:N])
    }
    REQUIRE(total == 3 * N && output[5] == 5);
}

SCENARIO(host_prepares_the_next_input_meanwhile)
{
    double *input = filled(0), total = 0;
#pragma omp target data map(to : input [0:N])
    for (int step = 1; step <= 3; step++) {
#pragma omp target update to(input [0:N])
        for (int i = 0; i < N; i++)
            input[i] = step;
#pragma omp target map(total)
        total += input[0];
    }
    REQUIRE(total == 3);
}

SCENARIO(each_side_computes_one_half)
{
    double *values = filled(0);
#pragma omp target data map(to : values [0:N])
    {
        for (int step = 0; step < 3; step++) {
            for (int i = N / 2 + 1; i < N; i++)
                values[i] += 2;
#pragma omp target
            for (int i = 0; i <= N / 2; i++)
                values[i] += 1;
        }
#pragma omp target update from(values [0:N / 2 + 1])
    }
    REQUIRE(values[0] == 3 && values[N - 1] == 6);
}

SCENARIO(host_reads_a_member_that_the_device_leaves_alone)
{
    static struct particle {
        int id;
        float x;
    } particles[N];
    long ids = 0;
#pragma omp target data map(particles)
    {
#pragma omp target
        for (int i = 0; i < N; i++)
            particles[i].x = 1.1F;
        for (int i = 0; i < N; i++)
            ids += particles[i].id;
    }
    REQUIRE(ids == 0 && particles[9].x == 1.1F);
}

SCENARIO(host_counts_in_a_mapped_struct)
{
    struct {
        double rate, limit;
        long steps;
    } settings = {2, 3};
    double total = 0;
#pragma omp target data map(to : settings)
    for (; settings.steps < 3; settings.steps++) {
#pragma omp target map(to : settings) map(total)
        total += settings.rate;
    }
    REQUIRE(total == 6);
}

SCENARIO(host_writes_the_old_values_again)
{
    double *sums = filled(0), total = 0;
#pragma omp target data map(to : sums [0:N])
    for (int step = 0; step < 3; step++) {
#pragma omp target
        for (int i = 0; i < (step ? 1 : N); i++)
            sums[i] += 1;
        for (int i = 0; i < (step ? 1 : N); i++)
            sums[i] = 0;
        total += sums[N / 2];
    }
    REQUIRE(total == 0);
}

SCENARIO(one_array_is_on_two_devices)
{
    if (omp_get_num_devices() < 2)
        exit(SKIPPED);
    double *values = filled(0);
#pragma omp target data map(to : values [0:N]) device(0)
#pragma omp target data map(to : values [0:N]) device(1)
    for (int turn = 0; turn < 4; turn++) {
        int first = turn % 2 * N / 2;
#pragma omp target device(turn % 2)
        for (int i = first; i < first + N / 2; i++)
            values[i] += 1;
#pragma omp target update from(values [first:N / 2]) device(turn % 2)
    }
    REQUIRE(values[0] == 2 && values[N - 1] == 2);
}

#ifdef __clang__

#pragma omp declare target
double viscosity = 1;
#pragma omp end declare target

SCENARIO(declared_variable_is_not_updated)
{
    // options mode=strict
    double result = 0;
    viscosity = 2;
#pragma omp target map(from : result)
    result = 5;
#pragma omp target update to(viscosity) if (fixed)
#pragma omp target map(result) // warning stale-data label=viscosity
    result *= viscosity;
}

SCENARIO(member_array_is_not_updated)
{
    // options mode=strict
    struct {
        double *cells;
    } grid = {filled(0)};
    double total = 0;
#pragma omp target data map(to : grid, grid.cells [0:N])
    {
        for (int i = 0; i < N; i++)
            grid.cells[i] = 1;
#pragma omp target update to(grid.cells [0:N]) if (fixed)
#pragma omp target map(total) // warning stale-data label=grid.cells[0:N]
        total += grid.cells[3];
    }
}

SCENARIO(two_stale_variables_make_one_finding)
{
    // options mode=strict
    double a = 0, b = 0, sum = 0;
#pragma omp target data map(to : a, b)
    {
        a = b = 1;
#pragma omp target update to(a, b) if (fixed)
#pragma omp target map(alloc : a, b) map(from : sum) // warning stale-data
        sum = a + b;
    }
}

#endif

SCENARIO(host_reads_only_the_first_element_of_a_large_array)
{
    // options mode=strict
    enum { LARGE = 5 << 20 }; /* which glibc always gives pages of its own */
    double *values = calloc(LARGE, sizeof *values);
#pragma omp target data map(values [0:LARGE]) if (fixed)
#pragma omp target map(to : values [0:LARGE])
    values[0] = 1;
    printf("%g\n", values[0]); // warning stale-data reason=unmapped
}

SCENARIO(to_stands_for_tofrom_on_a_large_aligned_array)
{
    // options mode=strict
    enum { LARGE = 5 << 20 };
    for (size_t alignment = 64; alignment <= 1 << 21; alignment *= 8) {
        double *values = aligned_alloc(alignment, LARGE * sizeof *values);
        values[0] = 0;
#pragma omp target data map(values [0:LARGE]) if (fixed)
#pragma omp target map(to : values [0:LARGE])
        values[0] = 1;
        printf("%g\n", values[0]); // warning stale-data reason=unmapped count=6
        free(values);
    }
}
