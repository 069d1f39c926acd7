/* The works that scale.py runs over a real OpenMP runtime, whose devices are in host memory. */
#include "tests/bench/turns.h"

#include <omp.h>

enum { SIZE = 1024 };

static void *make_block(void)
{
    return omp_target_alloc(SIZE, 0);
}

static void free_block(void *block)
{
    omp_target_free(block, 0);
}

static void allocate(long turn)
{
    free_block(*some_block(turn));
    *some_block(turn) = make_block();
}

static void *make_mapped(void)
{
    char *array = calloc(1, SIZE);
#pragma omp target enter data map(to : array [0:SIZE])
    return array;
}

static void free_mapped(void *block)
{
    char *array = block;
#pragma omp target exit data map(delete : array [0:SIZE])
    free(array);
}

static void map(long turn)
{
    free_mapped(*some_block(turn));
    *some_block(turn) = make_mapped();
}

static void region(long turn)
{
    char *array = *some_block(turn);
#pragma omp target map(array [0:SIZE])
    array[0]++;
}

int main(int argc, char **argv)
{
    static const struct work works[] = {
        {"allocate", allocate, make_block, free_block},
        {"map", map, make_mapped, free_mapped},
        {"region", region, make_mapped, free_mapped},
        {0},
    };
    if (omp_get_num_devices() == 0) {
        fputs("the OpenMP runtime has no device\n", stderr);
        return 2;
    }
    return take_turns(works, argc, argv);
}
