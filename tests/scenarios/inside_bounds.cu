/* Accesses inside kernels that leave what their pointers derive from. */
#include "tests/scenarios/inside.h"

SCENARIO(thread_writes_one_past_the_end)
{
    int *items = zeros<int>(100), last = fixed ? 99 : 100;
    auto body = BODY
    {
        if (i <= last)
            items[i] = i; // inside
    };
    run<<<4, 32>>>(body); // error out-of-bounds behind=0 length=4 did=wrote size=400 count=1
    finish(items, 100);
}

SCENARIO(kernel_reads_before_the_start_and_goes_on)
{
    int *in = zeros<int>(32), *out = zeros<int>(32), shift = fixed ? 0 : -3, last = 0;
    auto body = BODY
    {
        out[i] = in[i + shift] + 7; // inside
    };
    run<<<1, 32>>>(body); // error out-of-bounds did=read
    cudaMemcpy(&last, out + 31, sizeof last, cudaMemcpyDeviceToHost);
    REQUIRE(last == 7);
    finish(in, 32), finish(out, 32);
}

SCENARIO(kernel_writes_into_a_live_neighbour)
{
    int *own = zeros<int>(64), *other = zeros<int>(32), first = 1;
    long index = fixed ? 0 : other - own;
    auto body = BODY
    {
        own[index + i] = 5; // inside
    };
    run<<<1, 1>>>(body); // error out-of-bounds size=256 neighbour_size=128
    cudaMemcpy(&first, other, sizeof first, cudaMemcpyDeviceToHost);
    REQUIRE(first == 0);
    finish(own, 64), finish(other, 32);
}

SCENARIO(pointer_into_the_middle_reaches_two_blocks)
{
    int *own = zeros<int>(64), *other = zeros<int>(32), *middle = own + 8;
    long step = fixed ? -8 : other - middle;
    auto body = BODY
    {
        middle[i * step] = 5; // inside
    };
    run<<<1, 2>>>(body); // error out-of-bounds size=256 neighbour_size=128
    finish(own, 64), finish(other, 32);
}

SCENARIO(shifted_pointer_lies_in_another_block)
{
    int *own = zeros<int>(64), *other = zeros<int>(32), *shifted = other + 4;
    long lower = own - shifted;
    auto body = BODY
    {
        shifted[lower + i] = i;
    };
    run<<<1, 64>>>(body);
    finish(own, 64), finish(other, 32);
}

__global__ void write_through_both(int *shifted, long lower, int *interior, long index)
{
#pragma unroll 1
    for (int turn = 0; turn < 2; turn++)
        (turn ? interior : shifted)[turn ? index * threadIdx.x : lower] = 1;
}

/* Its defect leaves the report incomplete, which test_rewriter.py checks. */
SCENARIO(shifted_pointer_shares_a_line_with_another)
{
    int *own = zeros<int>(64), *other = zeros<int>(64), *third = zeros<int>(64);
    write_through_both<<<1, 2>>>(other + 1, own - other, third + 1, fixed ? 1 : own - third);
    finish(own, 64), finish(other, 64), finish(third, 64);
}

SCENARIO(array_that_begins_at_one_is_overrun)
{
    int *items = zeros<int>(32), *shifted = items - 1, first = fixed ? 1 : 2;
    auto body = BODY
    {
        shifted[first + i] = i; // inside
    };
    run<<<1, 32>>>(body); // error out-of-bounds behind=0
    finish(items, 32);
}

SCENARIO(vector_reaches_across_the_end)
{
    float *in = zeros<float>(fixed ? 8 : 6), *out = zeros<float>(2);
    auto body = BODY
    {
        float4 four = ((const float4 *)in)[i]; // inside
        out[i] = four.x + four.y + four.z + four.w;
    };
    run<<<1, 2>>>(body); // error out-of-bounds offset=16 length=16
    finish(in, 6), finish(out, 2);
}

SCENARIO(atomic_leaves_its_bins)
{
    int *bins = zeros<int>(16), count = fixed ? 16 : 17;
    auto body = BODY
    {
        atomicAdd(bins + i % count, 1);
    };
    run<<<2, 32>>>(body); // error out-of-bounds did=updated
    finish(bins, 16);
}

SCENARIO(atomic_on_a_last_byte_takes_its_word)
{
    unsigned char *flags = zeros<unsigned char>(5);
    auto body = BODY
    {
        atomicOr((unsigned *)(flags + i / 4 * 4), 1U << i % 4 * 8);
    };
    run<<<1, 5>>>(body);
    finish(flags, 5);
}

SCENARIO(access_is_misaligned)
{
    char *bytes = zeros<char>(64);
    int offset = fixed ? 8 : 4;
    auto body = BODY
    {
        *(double *)(bytes + offset) = i; // inside
    };
    run<<<1, 1>>>(body); // error kernel-fault reason=misaligned offset=4
    finish(bytes, 64);
}

SCENARIO(row_of_a_table_of_pointers_is_overrun)
{
    int *rows[] = {zeros<int>(8), zeros<int>(fixed ? 8 : 7)}, **table = zeros<int *>(2);
    cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice);
    auto body = BODY
    {
        table[i / 8][i % 8] = i; // inside
    };
    run<<<1, 16>>>(body); // error out-of-bounds size=28 behind=0
    finish(rows[0], 8), finish(rows[1], 7), cudaFree(table);
}

SCENARIO(table_holds_a_freed_row)
{
    int *row = zeros<int>(8), **table = zeros<int *>(1);
    cudaMemcpy(table, &row, sizeof row, cudaMemcpyHostToDevice);
    if (!fixed)
        cudaFree(row); // freed
    auto body = BODY
    {
        table[0][i] = i; // inside
    };
    run<<<1, 8>>>(body); // error use-after-free reason=inside
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    if (fixed)
        finish(row, 8);
    cudaFree(table);
}

/* Its signature proves that the argument is a pointer, so its launch alone would get a warning. */
__global__ void numbers_items(int *items)
{
    items[threadIdx.x] = threadIdx.x;
}

SCENARIO(freed_argument_is_reported_once)
{
    int *items = zeros<int>(8);
    if (!fixed)
        cudaFree(items);            // freed
    numbers_items<<<1, 8>>>(items); // error use-after-free reason=inside
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    if (fixed)
        finish(items, 8);
}

SCENARIO(host_argument_is_reported_once)
{
    // options rules=portable
    int on_host[8], *items = fixed ? zeros<int>(8) : on_host;
    numbers_items<<<1, 8>>>(items); // error device-accessed-host reason=inside
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    if (fixed)
        finish(items, 8);
}

SCENARIO(member_points_to_the_host)
{
    // options rules=portable
    int *items = fixed ? zeros<int>(8) : (int *)calloc(8, sizeof(int));
    auto body = BODY
    {
        items[i] = i; // inside
    };
    run<<<1, 8>>>(body); // error device-accessed-host reason=inside
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    if (fixed)
        finish(items, 8);
}

SCENARIO(null_pointer_is_followed)
{
    int *items = fixed ? zeros<int>(8) : NULL;
    auto body = BODY
    {
        items[i] = i; // inside
    };
    run<<<1, 8>>>(body); // error out-of-bounds reason=inside-wild
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    cudaFree(items);
}

SCENARIO(wild_pointer_from_memory_faults)
{
    int *row = zeros<int>(8), *stored = fixed ? row : (int *)0x123456789000, **table = zeros<int *>(1);
    cudaMemcpy(table, &stored, sizeof stored, cudaMemcpyHostToDevice);
    auto body = BODY
    {
        table[0][i] = i; // inside
    };
    run<<<1, 1>>>(body); // error out-of-bounds reason=inside-wild address=0x123456789000
    cudaDeviceSynchronize();
    cudaFree(row), cudaFree(table);
}

SCENARIO(buffers_are_swapped_in_a_loop)
{
    int *a = zeros<int>(32), *b = zeros<int>(fixed ? 32 : 31), rounds = 3;
    auto body = BODY
    {
        int *from = a, *to = b;
        for (int round = 0; round < rounds; round++) {
            to[i] = i + round; // inside
            int *next = from;
            from = to, to = next;
        }
    };
    run<<<1, 32>>>(body); // error out-of-bounds size=124
    finish(a, 32), finish(b, 31);
}

__device__ int counters[8];
__constant__ int weights[4];

SCENARIO(variable_is_overrun_and_stays_the_programs)
{
    int given[4] = {1, 2, 3, 4}, seen[8];
    cudaMemcpyToSymbol(weights, given, sizeof given);
    auto body = BODY
    {
        counters[i] += weights[i % 4];
    };
    run<<<1, 8>>>(body);
    cudaMemcpyFromSymbol(seen, counters, sizeof seen);
    REQUIRE(seen[6] == 3);
    auto clear = BODY
    {
        counters[i] = 0; // inside
    };
    run<<<1, fixed ? 8 : 9>>>(clear); // error out-of-bounds label=counters array_size=32
    cudaDeviceSynchronize();
}

SCENARIO(constant_array_is_overrun)
{
    int *out = zeros<int>(8), count = fixed ? 4 : 5;
    auto body = BODY
    {
        out[i] = weights[i % count]; // inside
    };
    run<<<1, 8>>>(body); // error out-of-bounds label=weights behind=0
    finish(out, 8);
}

SCENARIO(shared_array_runs_into_the_next)
{
    int *out = zeros<int>(32), count = fixed ? 32 : 33;
    auto body = BODY
    {
        __shared__ int first[32], second[32];
        second[i] = 1;
        first[(i + 1) % count] = i; // inside
        __syncthreads();
        out[i] = first[i | 1] + second[31 - i];
    };
    run<<<1, 32>>>(body); // error out-of-bounds label=first memory=shared
    finish(out, 32);
}

SCENARIO(shared_read_lies_far_outside)
{
    int *out = zeros<int>(32), far = fixed ? 0 : 1 << 20;
    auto body = BODY
    {
        extern __shared__ int staged[];
        staged[i] = i;
        __syncthreads();
        out[i] = staged[31 - i + far]; // inside
    };
    run<<<1, 32, 128>>>(body); // error out-of-bounds label=staged array_size=128
    finish(out, 32);
}

SCENARIO(local_array_is_overrun)
{
    int *out = zeros<int>(4), step = fixed ? 1 : 4000;
    auto body = BODY
    {
        int own[16] = {0};
        own[i * step] = i; // inside
        out[i] = own[3 - i];
    };
    run<<<1, 4>>>(body); // error out-of-bounds memory=local
    finish(out, 4);
}

__device__ __noinline__ int sum_of(const int *items, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += items[i];
    return sum;
}

SCENARIO(function_that_is_not_inlined_overruns)
{
    int *in = zeros<int>(3), *out = zeros<int>(1), count = fixed ? 3 : 4;
    auto body = BODY
    {
        __shared__ int staged[2];
        int own[2] = {1, 2};
        staged[0] = staged[1] = 4;
        out[i] = sum_of(own, 2) + sum_of(staged, 2) + sum_of(in, count);
    };
    run<<<1, 1>>>(body); // error out-of-bounds size=12 behind=0
    finish(in, 3), finish(out, 1);
}

SCENARIO(device_heap_is_unknown_memory)
{
    int *out = zeros<int>(4);
    auto body = BODY
    {
        volatile int *own = (int *)malloc(8);
        own[1] = i;
        out[i] = own[1];
        free((void *)own);
        if (!i)
            printf("%s\n", "text");
    };
    run<<<1, 4>>>(body);
    finish(out, 4);
}

SCENARIO(three_floats_are_loaded_as_four)
{
    float *in = zeros<float>(3), *out = zeros<float>(1);
    auto body = BODY
    {
        const float *three = (const float *)__builtin_assume_aligned(in, 16);
        out[i] = three[0] + three[1] + three[2];
    };
    run<<<1, 1>>>(body);
    finish(in, 3), finish(out, 1);
}
