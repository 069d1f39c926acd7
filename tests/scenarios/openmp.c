/* What only OpenMP has: map clauses, and their reference counts. */
#include "tests/scenarios/api.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { COUNT = 1000 };
static float values[COUNT];

static atomic_bool is_in_data_region;

static void *wait_in_data_region(void *unused)
{
#pragma omp target data map(to : values)
    {
        is_in_data_region = true;
        while (is_in_data_region)
            pause();
    }
    return unused;
}

SCENARIO(mapping_enters_twice_and_leaves_once)
{
    // totals allocations=1 frees=1 launches=1
    // traffic host>device=1/4000 device>host=1/4000
#pragma omp target enter data map(to : values) // error leak label=values bytes=4000
#pragma omp target enter data map(to : values)
#pragma omp target
    values[0]++;
#pragma omp target exit data map(from : values)
    if (fixed) {
#pragma omp target exit data map(from : values)
    }
}

SCENARIO(exit_leaves_a_data_region_open)
{
    static float results[COUNT];
#pragma omp target enter data map(to : results) if (!fixed) // error leak label=results
#pragma omp target data map(to : values)
    exit(0);
}

SCENARIO(main_returns_beside_an_open_data_region)
{
    static float results[COUNT];
#pragma omp target data map(tofrom : results) // error leak label=results
    {
#pragma omp target enter data map(alloc : results) if (!fixed)
    }
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, wait_in_data_region, NULL) == 0);
    while (!is_in_data_region)
        usleep(100);
}

SCENARIO(exit_follows_data_regions_that_kept_their_mappings)
{
    for (int step = 0; step < 20; step++) {
        float *part = &values[step * 10];
#pragma omp target data map(tofrom : part [0:10]) // error leak bytes=800
        {
#pragma omp target enter data map(alloc : part [0:10]) if (!fixed)
        }
    }
    exit(0);
}

SCENARIO(delete_ignores_the_count)
{
    // totals allocations=1 frees=1 copies=0
#pragma omp target enter data map(alloc : values) // error leak
#pragma omp target enter data map(alloc : values)
    if (fixed) {
#pragma omp target exit data map(delete : values)
    } else {
#pragma omp target exit data map(release : values)
    }
}

SCENARIO(inner_maps_copy_only_if_always)
{
    // totals allocations=2 frees=2 launches=3
    // traffic host>device=3/8400 device>host=3/4204
    // peak device0=4004
    int total = 0;
#pragma omp target data map(tofrom : values)
    {
#pragma omp target map(tofrom : values)
        values[0]++;
#pragma omp target map(always, to : values)
        values[1]++;
#pragma omp target update to(values [100:100])
#pragma omp target update from(values [950:50])
#pragma omp target map(from : total)
        total = 1;
    }
    (void)total;
}

SCENARIO(firstprivate_array_is_traffic)
{
    // traffic host>device=1/4000
#pragma omp target firstprivate(values)
    values[0]++;
}

SCENARIO(update_sticks_out_of_the_mapping)
{
    float *mass = values;
    int updated = fixed ? 500 : 600;
#pragma omp target enter data map(to : mass [0:500]) // allocated
#pragma omp target update to(mass [0:updated])       // error out-of-bounds excess=400
#pragma omp target exit data map(release : mass [0:500])
}

SCENARIO(deferred_constructs)
{
    // totals allocations=1 frees=1 copies=2 launches=1
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp target enter data map(to : values) nowait depend(out : values[0]) // error leak
#pragma omp target nowait depend(inout : values[0])
        values[0]++;
        if (fixed) {
#pragma omp target exit data map(from : values) nowait depend(inout : values[0])
        }
#pragma omp taskwait
    }
}

SCENARIO(threads_map_one_array)
{
    // totals launches=400
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 400; i++) {
#pragma omp target data map(to : values)
        {
#pragma omp target map(to : values)
            (void)values[0];
        }
    }
}

SCENARIO(region_uses_an_unmapped_pointer)
{
    float *mass = values;
#pragma omp target enter data map(to : mass [0:COUNT]) if (fixed)
#pragma omp target // alarm device-accessed-host
    if (mass)      /* GCC 12 passes NULL */
        mass[1] = 2;
#pragma omp target exit data map(release : mass [0:COUNT]) if (fixed)
}

/* GCC's runtime translates only a pointer that points into a mapping. */
#ifdef __clang__
SCENARIO(region_uses_the_base_of_a_section)
{
    float *mass = values + 1, *before = values;
    float *used = fixed ? mass : before;
#pragma omp target data map(mass [1:500])
#pragma omp target // alarm device-accessed-host
    used[2] = 1;
}
#endif

SCENARIO(region_uses_an_unmapped_pointer_beside_a_section)
{
    float *mass = values, *other = values + 500;
    int n = 100;
#pragma omp target enter data map(to : other [0:n]) if (fixed)
#pragma omp target map(mass [0:n]) // alarm device-accessed-host
    mass[1] = other ? other[1] : 0;
#pragma omp target exit data map(release : other [0:n]) if (fixed)
}

SCENARIO(region_only_compares_a_pointer)
{
    float *mass = values, *other = values + 1;
    int same = 0;
    if (fixed) {
#pragma omp target map(from : same)
        if (mass && other != NULL) /* mass[0] */
            same = mass == other;
        else
            same = !mass;
    } else {
#pragma omp target map(from : same) // alarm device-accessed-host
        if (mass == NULL)
            same = 1;
        else
            same = *mass == 1;
    }
    (void)same;
}

SCENARIO(region_assigns_to_an_unmapped_pointer)
{
    float *mass = values;
    int is_null = 0;
    if (fixed) {
#pragma omp target map(from : is_null)
        {
            is_null = mass == NULL;
            mass = NULL;
        }
    } else {
#pragma omp target map(from : is_null) // alarm device-accessed-host
        {
            is_null = mass == NULL;
            *mass = 0;
        }
    }
    (void)is_null;
}

/* clang gives such a region a host pointer of its own, for each taskgroup that it joins. */
SCENARIO(region_joins_task_reductions)
{
    float *mass = values;
    int count = 0, sum = 0;
    values[1] = 5;
#pragma omp target enter data map(to : mass [0:COUNT]) if (fixed)
#pragma omp taskgroup task_reduction(+ : count)
#pragma omp taskgroup task_reduction(+ : sum)
#pragma omp target in_reduction(+ : count, sum) // alarm device-accessed-host
    {
        count++;
        sum += mass ? (int)mass[1] : 0; /* GCC 12 passes NULL */
    }
#pragma omp target exit data map(release : mass [0:COUNT]) if (fixed)
    REQUIRE(!fixed || (count == 1 && sum == 5));
}

SCENARIO(empty_sections_are_no_unmapped_pointers)
{
    // totals allocations=0 launches=2
    float *mass = values;
    char *bytes = (char *)values;
    volatile int none = 0;
    int n = none;
#pragma omp target map(mass [0:n])
    for (int i = 0; i < n; i++)
        mass[i]++;
#pragma omp target map(mass [0:n]) map(bytes [0:n])
    for (int i = 0; i < n; i++)
        mass[i] = bytes[i];
}

struct mesh {
    int size;
    float *cells;
};

SCENARIO(member_array_stays_behind)
{
    struct mesh mesh = {COUNT, values};
#pragma omp target enter data map(to : mesh)
#pragma omp target enter data map(to : mesh.cells [0:COUNT]) // error leak bytes=4000
    if (fixed) {
#pragma omp target exit data map(delete : mesh.cells [0:COUNT])
    }
#pragma omp target exit data map(delete : mesh)
}

SCENARIO(associated_memory_is_not_the_mappings)
{
    // totals allocations=1 frees=1 copies=1
    void *buffer = omp_target_alloc(sizeof values, 0); // allocated
    omp_target_associate_ptr(values, buffer, sizeof values, 0, 0);
    if (!fixed)
        omp_target_free(buffer, 0);  // freed
#pragma omp target update to(values) // error use-after-free
#pragma omp target exit data map(delete : values)
    omp_target_disassociate_ptr(values, 0);
    if (fixed)
        omp_target_free(buffer, 0);
}

SCENARIO(offset_leaves_the_block)
{
    int host = omp_get_initial_device();
    void *buffer = omp_target_alloc(4000, 0);
    omp_target_memcpy(buffer, values, 8, fixed ? 3992 : 4000, 0, 0, host); // error out-of-bounds
    omp_target_free(buffer, 0);
}

SCENARIO(rectangle_has_a_row_too_many)
{
    // traffic host>device=1/80
    int host = omp_get_initial_device();
    size_t part[] = {4, 5}, at[] = {fixed ? 6 : 7, 0}, at0[] = {0, 0}, all[] = {10, 10};
    void *to = omp_target_alloc(400, 0);
    omp_target_memcpy_rect(to, values, 4, 2, part, at, at0, all, all, 0, host); // error out-of-bounds
    omp_target_free(to, 0);
}

SCENARIO(freed_on_another_device)
{
    if (omp_get_num_devices() < 2)
        exit(SKIPPED);
    void *buffer = omp_target_alloc(400, 1);
    omp_target_free(buffer, fixed ? 1 : 0); // error mismatched-free reason=device
}

SCENARIO(the_host_is_no_device)
{
    // totals allocations=1 launches=0
    int host = omp_get_initial_device();
    omp_target_free(omp_target_alloc(400, 0), 0);
    (void)omp_target_alloc(400, host);
#pragma omp target enter data map(to : values) device(host)
#pragma omp target if (false)
    values[0]++;
}

#ifndef WITHOUT_IMAGES

#pragma omp declare target
float coefficients[100];
#pragma omp end declare target

SCENARIO(declared_variable_is_no_leak){
// totals allocations=0 copies=1
#pragma omp target enter data map(to : coefficients)
#pragma omp target update to(coefficients)
}

#endif

#ifdef __clang__

SCENARIO(section_has_its_name)
{
    float *mass = values;
    int n = COUNT;
#pragma omp target enter data map(to : mass [0:n]) // error leak label=mass[0:n]
    if (fixed) {
#pragma omp target exit data map(delete : mass [0:0])
    }
}

SCENARIO(region_compares_one_pointer_and_follows_another)
{
    float *mass = values, *other = values + 500;
    size_t address = 0;
#pragma omp target enter data map(to : other [0:10]) if (fixed)
#pragma omp target map(from : address) // alarm device-accessed-host label=other
    {
        address = (size_t)mass;
        if ((void *)mass != (void *)other)
            address += (size_t)other[1];
    }
#pragma omp target exit data map(release : other [0:10]) if (fixed)
}

SCENARIO(strided_update_counts_bytes)
{
    // traffic host>device=1/400 device>host=1/200
#pragma omp target data map(alloc : values)
    {
#pragma omp target update to(values [0:100:2])
#pragma omp target update from(values [0:50:4])
    }
}

#pragma omp declare mapper(deep : struct mesh m) map(m, m.cells [0:m.size])

SCENARIO(mapper_lists_the_parts)
{
    // peak device0=4016
    struct mesh mesh = {COUNT, values};
#pragma omp target map(mapper(deep), tofrom : mesh)
    mesh.cells[1] = 7;
    REQUIRE(values[1] == 7);
}

SCENARIO(asynchronous_copy_counts_once)
{
    // traffic host>device=1/400
    int host = omp_get_initial_device();
    void *to = omp_target_alloc(400, 0);
    size_t n = fixed ? 400 : 404;
    omp_target_memcpy_async(to, values, n, 0, 0, 0, host, 0, 0); // error out-of-bounds
#pragma omp taskwait
    omp_target_free(to, 0);
}

#endif
