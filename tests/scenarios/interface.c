/* spacesan.h. Without the library its calls do nothing, and the scenarios still run. */
#include "backends/api/spacesan.h"
#include "tests/scenarios/api.h"

static float host[256];

SCENARIO(interface_labels_a_leak)
{
    float *block;
    struct spacesan_record record;
    cudaMalloc(OUT(block), 1000); // error leak label=pressure
    REQUIRE(spacesan_label(block + 5, "pressure") == spacesan_is_active());
    if (spacesan_find_record(block + 9, &record)) {
        REQUIRE(record.address == block && record.size == 1000 && !record.is_freed);
        REQUIRE(record.space == SPACESAN_DEVICE && strcmp(record.label, "pressure") == 0);
    }
    REQUIRE(!spacesan_find_record(host, &record));
    if (fixed)
        cudaFree(block);
}

SCENARIO(interface_verifies_an_access)
{
    float *block;
    cudaMalloc(OUT(block), 1000);                                           // allocated
    spacesan_verify_access(fixed ? SPACESAN_DEVICE : SPACESAN_HOST, block); // error host-accessed-device
    REQUIRE(!spacesan_verify_access(SPACESAN_HOST, host));
    REQUIRE(!spacesan_space_allows(SPACESAN_HOST, SPACESAN_ACCESS, SPACESAN_DEVICE));
    REQUIRE(spacesan_space_allows(SPACESAN_HOST, SPACESAN_COPY, SPACESAN_DEVICE) == spacesan_is_active());
    cudaFree(block);
}

SCENARIO(interface_moves_data_between_spaces)
{
    if (!spacesan_is_active())
        return;
#ifdef HAS_CUDA_API
    const int spaces[] = {SPACESAN_HOST, SPACESAN_DEVICE, SPACESAN_PINNED, SPACESAN_DEVICE};
#else
    const int spaces[] = {SPACESAN_HOST, SPACESAN_DEVICE, SPACESAN_DEVICE, SPACESAN_HOST};
#endif
    void *blocks[4], *first;
    cudaMalloc(&first, 4); /* which says what runtime is meant */
    cudaFree(first);
    host[7] = 42;
    for (int i = 0; i < 4; i++) {
        REQUIRE(blocks[i] = spacesan_allocate(spaces[i], "stage", 64));
        REQUIRE(spacesan_deep_copy(blocks[i], i ? blocks[i - 1] : host, 64, i != 1));
        REQUIRE(blocks[i] = spacesan_reallocate(blocks[i], 128)); // error leak label=stage bytes=128
    }
    REQUIRE(spacesan_deep_copy(host + 100, blocks[3], 64, 1) && host[107] == 42);
    for (int i = 0; i < 4; i++)
        REQUIRE((i == 1 && !fixed) || spacesan_deallocate(blocks[i]));
}

static float *make_pool(void)
{
    float *pool;
    cudaMalloc(OUT(pool), 4096);
    cudaMemcpy(pool, host, sizeof host, cudaMemcpyHostToDevice);
    spacesan_pool_create(pool, 4096, "arena", 64);
    return pool;
}

static void end_pool(float *pool)
{
    spacesan_pool_destroy(pool);
    cudaFree(pool);
}

SCENARIO(interface_pool_part_leaks)
{
    float *pool = make_pool();
    spacesan_pool_allocate(pool + 64, 100, "cells"); // error leak label=cells bytes=100
    if (fixed)
        spacesan_pool_free(pool + 64);
    end_pool(pool);
}

SCENARIO(interface_pool_parts_end_with_their_block)
{
    float *pool = make_pool();
    spacesan_pool_allocate(pool + 64, 100, "cells"); // error leak label=cells
    spacesan_pool_allocate(pool + 128, 100, "faces");
    if (fixed)
        cudaFree(pool);
    spacesan_pool_free(pool + 128);
    if (!fixed)
        end_pool(pool);
}

SCENARIO(interface_pool_part_is_overrun_by_a_copy)
{
    float *pool = make_pool();
    spacesan_pool_allocate(pool + 64, 100, "cells");                        // allocated
    cudaMemcpy(pool + 64, host, fixed ? 100 : 104, cudaMemcpyHostToDevice); // error out-of-bounds label=cells
    spacesan_pool_free(pool + 64);
    end_pool(pool);
}

SCENARIO(interface_pool_part_is_overrun_by_a_kernel)
{
    // options mode=strict
    float *pool = make_pool();
    spacesan_pool_allocate(pool + 64, 100, "cells");
    LAUNCH(poke, 0, pool + 64, fixed ? 24 : 25); // error out-of-bounds label=cells
    cudaDeviceSynchronize();
    spacesan_pool_free(pool + 64);
    end_pool(pool);
}

SCENARIO(interface_pool_part_is_stale)
{
    float *pool = make_pool();
    spacesan_pool_allocate(pool + 64, 100, "cells");
    spacesan_pool_free(pool + 64); // freed
    if (fixed)
        spacesan_pool_allocate(pool + 64, 200, "faces");
    LAUNCH(poke, 0, pool + 64, 0); // alarm use-after-free label=cells
    cudaDeviceSynchronize();
    if (fixed)
        spacesan_pool_free(pool + 64);
    end_pool(pool);
}

SCENARIO(interface_expects_a_finding)
{
    float *block;
    spacesan_expect_begin("leak");
    cudaMalloc(OUT(block), 100);
    if (!fixed)
        cudaFree(block);
    long count = spacesan_expect_end("leak"); // error unmet-expectation
    REQUIRE(count == (fixed && spacesan_is_active()));
    REQUIRE(spacesan_count(NULL) == (!fixed && spacesan_is_active()));
}

SCENARIO(interface_finds_leaks_since_a_checkpoint)
{
    float *before, *after;
    cudaMalloc(OUT(before), 100);
    long checkpoint = spacesan_checkpoint();
    spacesan_region_begin("test 1");
    cudaMalloc(OUT(after), 200); // error leak bytes=200 reason=checkpoint
    spacesan_region_end();
    if (fixed)
        cudaFree(after);
    REQUIRE(spacesan_leaks_since(checkpoint) == (!fixed && spacesan_is_active()));
    if (!fixed)
        cudaFree(after);
    cudaFree(before);
}
