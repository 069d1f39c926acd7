/* Red zones and poison for mapped variables, and that the map clauses still do what they say. */
#include "tests/scenarios/api.h"

enum { N = 1000 };

SCENARIO(section_is_one_short)
{
    // options mode=strict
    double *nodes = calloc(N + 1, sizeof *nodes);
    int mapped = fixed ? N + 1 : N;
#pragma omp target map(nodes [0:mapped]) // error out-of-bounds behind=0
    for (int i = 0; i <= N; i++)
        nodes[i] = i + 0.1;
}

SCENARIO(section_begins_one_late)
{
    // options mode=strict
    double *nodes = calloc(N, sizeof *nodes);
    int first = fixed ? 0 : 1;
#pragma omp target map(nodes [first:N - first]) // error out-of-bounds before=8
    for (int i = 0; i < N; i++)
        nodes[i] = i + 0.1;
}

SCENARIO(section_of_an_earlier_directive_is_short)
{
    // options mode=strict
    int *cells = calloc(N, sizeof *cells), *other = calloc(N, sizeof *other);
    int mapped = fixed ? N : N - 10;
#pragma omp target enter data map(to : cells [0:mapped], other [0:N]) // allocated
#pragma omp target                                                    // error out-of-bounds
    for (int i = 0; i < N; i++)
        cells[i] = other[i];
#pragma omp target exit data map(from : cells [0:mapped], other [0:N])
}

SCENARIO(section_is_longer_than_its_object)
{
    // options mode=strict
    float *values = calloc(N, sizeof *values);
    int mapped = fixed ? N : N * sizeof *values;
#pragma omp target map(to : values [0:mapped]) // error out-of-bounds reason=section excess=11992
    (void)values[0];
}

SCENARIO(data_that_looks_like_a_header_is_no_object)
{
    long *pool = malloc(N * sizeof *pool), *part = pool + 100;
    for (int i = 0; i < N; i++)
        pool[i] = 33;
#pragma omp target map(part [0:500])
    part[499]++;
}

SCENARIO(alloc_stands_for_to)
{
    // options mode=strict
    double *counts = calloc(N, sizeof *counts);
#pragma omp target enter data map(alloc : counts [0:N]) // allocated
#pragma omp target update to(counts [0:N]) if (fixed)
#pragma omp target // earlier
    for (int i = 0; i < N; i++)
        counts[i] += 1;
#pragma omp target exit data map(from : counts [0:N]) // warning uninitialized-read reason=computed
}

SCENARIO(from_stands_for_tofrom_with_integers)
{
    // options mode=strict
    int *counts = calloc(N, sizeof *counts);
#pragma omp target data map(counts [0:N]) if (fixed)
#pragma omp target map(from : counts [0:N]) // warning uninitialized-read reason=computed
    for (int i = 0; i < N; i++)
        counts[i] += i + 1;
}

SCENARIO(poison_reaches_a_sum_of_another_width)
{
    // options mode=strict
    float *input = calloc(N, sizeof *input);
    double total = 0;
#pragma omp target enter data map(alloc : input [0:N]) // allocated
#pragma omp target update to(input [0:N]) if (fixed)
#pragma omp target map(total) // warning uninitialized-read reason=computed
    for (int i = 0; i < N; i++)
        total -= 2 * input[i];
#pragma omp target exit data map(delete : input [0:N])
}

/* NVIDIA's GPUs give this NaN for any arithmetic on a float that is one. */
SCENARIO(poison_becomes_the_canonical_nan)
{
    // options mode=strict
    float *input = calloc(N, sizeof *input);
    int *bits = calloc(N, sizeof *bits);
#pragma omp target enter data map(alloc : input [0:N]) // allocated
#pragma omp target update to(input [0:N]) if (fixed)
#pragma omp target map(from : bits [0:N]) // warning uninitialized-read reason=computed
    for (int i = 0; i < N; i++)
        bits[i] = input[i] != input[i] ? 0x7fffffff : 0;
#pragma omp target exit data map(delete : input [0:N])
}

SCENARIO(outputs_may_look_like_poison_or_stay_partly_unwritten)
{
    int *distances = calloc(N, sizeof *distances);
    double *found = calloc(N, sizeof *found);
#pragma omp target map(from : distances [0:N], found [0:N])
    {
        for (int i = 0; i < N; i++)
            distances[i] = 0x7fffffff;
        found[0] = 1;
    }
    REQUIRE(distances[1] == 0x7fffffff && found[0] == 1);
}

SCENARIO(references_are_counted_as_the_runtime_would)
{
    int *values = calloc(N, sizeof *values), none = 0;
#pragma omp target enter data map(to : values [0:N])
#pragma omp target enter data map(to : values [0:N / 2])
#pragma omp target data use_device_ptr(values)
    {
#pragma omp target is_device_ptr(values)
        values[0] = 1;
    }
#pragma omp target map(values [0:none])
    values[1] = 2;
#pragma omp target exit data map(from : values [0:N])
    REQUIRE(omp_target_is_present(values, 0));
#pragma omp target exit data map(from : values [0:N])
    REQUIRE(!omp_target_is_present(values, 0) && values[0] == 1 && values[1] == 2);
}

SCENARIO(attached_pointer_comes_back_as_the_hosts)
{
    int *cells = calloc(N, sizeof *cells);
    struct {
        int *cells, sum;
    } grid = {cells};
#pragma omp target data map(grid)
#pragma omp target data map(grid.cells [0:N])
#pragma omp target
    grid.cells[3] = grid.sum = 7;
    REQUIRE(grid.cells == cells && cells[3] == 7 && grid.sum == 7);
}

SCENARIO(upload_waits_for_its_dependence)
{
    int input = 0, output = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : input) shared(input)
        for (double until = omp_get_wtime() + 0.05; !input;)
            input = omp_get_wtime() > until;
#pragma omp target map(to : input) map(from : output) depend(in : input) nowait
        output = input;
#pragma omp taskwait
    }
    REQUIRE(output == 1);
}

SCENARIO(threads_share_an_input_and_keep_their_outputs)
{
    static int input[N] = {5}, outputs[64][N];
#pragma omp parallel for num_threads(4) schedule(static, 1)
    for (int i = 0; i < 64; i++) {
        int *output = outputs[i];
#pragma omp target enter data map(to : input)
#pragma omp target map(output [0:N])
        output[0] = input[0] + i;
#pragma omp target exit data map(release : input)
    }
    for (int i = 0; i < 64; i++)
        REQUIRE(outputs[i][0] == 5 + i);
}

/* One thread's mapping often ends just as another thread's region begins. */
SCENARIO(threads_map_one_table_again_and_again)
{
    static int table[N];
    for (int i = 0; i < N; i++)
        table[i] = 1;
#pragma omp parallel for num_threads(4)
    for (int turn = 0; turn < 40000; turn++) {
        int last = 0;
#pragma omp target map(to : table) map(from : last)
        last = table[N - 1];
        REQUIRE(last == 1);
    }
}

/* The runtime gives the memory of one thread's mapping to the next thread that asks. */
SCENARIO(threads_map_sections_of_their_own_again_and_again)
{
#pragma omp parallel num_threads(4)
    {
        int *values = calloc(N, sizeof *values);
        for (int turn = 1; turn <= 2000; turn++) {
            void *scratch = omp_target_alloc(N * sizeof *values / 4 * 3, 0);
            omp_target_memcpy(scratch, values, sizeof *values, 0, 0, 0, omp_get_initial_device());
            omp_target_free(scratch, 0);
#pragma omp target data map(values [1:N - 1])
#pragma omp target map(values [1:N - 1])
            values[1]++;
            REQUIRE(values[1] == turn);
        }
        free(values);
    }
}

SCENARIO(threads_map_one_table_and_take_its_address)
{
    int *table = calloc(N, sizeof *table);
    table[0] = 1;
#pragma omp parallel for num_threads(4)
    for (int turn = 0; turn < 16000; turn++) {
        int first = 0, *cells = table;
        if (turn % 2) {
#pragma omp target map(to : cells [0:N]) map(from : first)
            first = cells[0];
        } else {
#pragma omp target data map(to : cells [0:N])
#pragma omp target data use_device_ptr(cells)
#pragma omp target is_device_ptr(cells) map(from : first)
            first = cells[0];
        }
        REQUIRE(first == 1);
    }
}

/* Only LLVM has devices that are the CPU. */
#ifdef __clang__

SCENARIO(region_crashes_on_a_worker)
{
    // options mode=strict
    bool is_cpu = true;
#pragma omp target map(is_cpu)
    {
#if defined(__NVPTX__) || defined(__AMDGCN__)
        is_cpu = false;
#endif
    }
    if (!is_cpu)
        exit(SKIPPED);
    double *values = calloc(N, sizeof *values);
    long last = fixed ? N - 1 : 1L << 27;
#pragma omp target parallel for map(values [0:N]) num_threads(2) // error kernel-fault reason=on-cpu label=values[0:N]
    for (int i = 0; i < N; i++)
        values[i < N - 1 ? i : last] = 1; // inside
}

#endif
