/* Kernels that read what nothing wrote, and threads that race on shared memory. */
#include "tests/scenarios/inside.h"

static int *unwritten(size_t count)
{
    int *items = NULL;
    cudaMalloc(&items, count * sizeof *items);
    return items;
}

SCENARIO(kernel_reads_past_what_was_uploaded)
{
    int *in = unwritten(32), *out = zeros<int>(32), given[32] = {0};
    cudaMemcpy(in, given, (fixed ? 32 : 31) * sizeof(int), cudaMemcpyHostToDevice);
    auto body = BODY
    {
        out[i] = in[i] > 0; // inside
    };
    run<<<1, 32>>>(body); // warning uninitialized-read offset=124
    finish(out, 32), cudaFree(in);
}

SCENARIO(kernel_reads_what_another_left_out)
{
    int *middle = unwritten(32), *out = zeros<int>(32), step = fixed ? 1 : 2;
    auto writer = BODY
    {
        middle[i * step % 32] = i;
    };
    auto reader = BODY
    {
        out[i] = middle[i] > 0; // inside
    };
    run<<<1, 32>>>(writer);
    run<<<1, 32>>>(reader); // warning uninitialized-read reason=inside
    finish(out, 32), cudaFree(middle);
}

SCENARIO(atomic_adds_to_unwritten_memory)
{
    int *total = fixed ? zeros<int>(1) : unwritten(1);
    auto body = BODY
    {
        atomicAdd(total, i);
    };
    run<<<1, 32>>>(body); // warning uninitialized-read did=updated
    cudaDeviceSynchronize();
    cudaFree(total);
}

SCENARIO(data_happens_to_equal_the_poison)
{
    int *stored = unwritten(8), *uploaded = unwritten(2), *out = zeros<int>(8);
    int poison = (int)0xfff5fff5, given[2] = {poison, poison};
    char *letters = (char *)unwritten(2);
    cudaMemcpy(uploaded, given, sizeof given, cudaMemcpyHostToDevice);
    auto writer = BODY
    {
        stored[i] = poison;
        letters[i] = (char)(poison >> i % 2 * 8);
    };
    auto reader = BODY
    {
        out[i] = stored[i] + uploaded[i % 2] + letters[i];
    };
    run<<<1, 8>>>(writer);
    run<<<1, 8>>>(reader);
    finish(out, 8), cudaFree(stored), cudaFree(uploaded), cudaFree(letters);
}

SCENARIO(vector_is_loaded_with_its_padding)
{
    int4 *points = (int4 *)unwritten(4);
    int *out = zeros<int>(1);
    auto writer = BODY
    {
        points[i].z = 1;
    };
    auto reader = BODY
    {
        int4 whole;
        asm("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
            : "=r"(whole.x), "=r"(whole.y), "=r"(whole.z), "=r"(whole.w)
            : "l"(__cvta_generic_to_global(points + i)));
        out[i] = whole.z;
    };
    run<<<1, 1>>>(writer);
    run<<<1, 1>>>(reader);
    finish(out, 1), cudaFree(points);
}

__global__ void only_reads(int *out, const int *in, int *unused)
{
    out[threadIdx.x] = in ? in[threadIdx.x] : 0;
}

SCENARIO(download_of_what_a_kernel_did_not_touch)
{
    // options poison=0
    int *out = unwritten(8), *unused = unwritten(8), seen[8];
    only_reads<<<1, 8>>>(out, NULL, unused);
    cudaMemcpy(seen, fixed ? out : unused, 32, cudaMemcpyDeviceToHost); // warning uninitialized-read
    cudaFree(out), cudaFree(unused);
}

SCENARIO(shared_tile_is_summed_past_what_was_loaded)
{
    int *out = zeros<int>(32), loaded = fixed ? 32 : 20;
    auto body = BODY
    {
        __shared__ int tile[32];
        if (i < loaded)
            tile[i] = i;
        __syncthreads();
        out[i] += tile[31 - i]; // inside
    };
    run<<<1, 32>>>(body); // warning uninitialized-read reason=shared
    finish(out, 32);
}

SCENARIO(barrier_is_missing_after_a_write)
{
    int *out = zeros<int>(64);
    auto body = BODY
    {
        __shared__ volatile int tile[64];
        tile[i] = i;
        if (fixed)
            __syncthreads();
        out[i] = tile[63 - i];
    };
    run<<<1, 64>>>(body); // error kernel-race
    finish(out, 64);
}

SCENARIO(warp_barrier_is_missing_before_a_write)
{
    int *out = zeros<int>(32);
    auto body = BODY
    {
        __shared__ volatile int tile[32];
        tile[i] = i;
        __syncwarp();
        int next = tile[(i + 1) % 32]; // other_inside
        if (fixed)
            __syncwarp();
        tile[i] = next; // inside
        __syncwarp();
        out[i] = tile[31 - i];
    };
    run<<<1, 32>>>(body); // error kernel-race did=wrote other_did=read
    finish(out, 32);
}

SCENARIO(warp_barrier_does_not_order_two_warps)
{
    int *out = zeros<int>(64), mask = fixed ? 1 : 32;
    auto body = BODY
    {
        __shared__ volatile int tile[64];
        tile[i] = i;
        __syncwarp();
        out[i] = tile[i ^ mask];
    };
    run<<<1, 64>>>(body); // error kernel-race
    finish(out, 64);
}

SCENARIO(threads_write_different_values_to_one_word)
{
    int *out = zeros<int>(64), factor = fixed ? 0 : 1;
    auto body = BODY
    {
        __shared__ volatile int flag;
        flag = 1 + i * factor; // inside
        int own = fixed ? flag : 0;
        __syncthreads();
        out[i] = flag + own;
    };
    run<<<1, 64>>>(body); // error kernel-race other_did=wrote
    finish(out, 64);
}

SCENARIO(bins_are_read_while_atomics_go_on)
{
    int *out = zeros<int>(64);
    auto body = BODY
    {
        __shared__ int bins[64];
        bins[i] = 0;
        __syncthreads();
        atomicAdd(&bins[i * 7 % 64], i);
        if (fixed)
            __syncthreads();
        out[i] = bins[i];
    };
    run<<<1, 64>>>(body); // error kernel-race
    finish(out, 64);
}

SCENARIO(threads_share_a_word_by_bytes_and_lanes_meet_in_halves)
{
    int *out = zeros<int>(64);
    auto body = BODY
    {
        __shared__ volatile char letters[64];
        letters[i] = (char)i;
        __syncwarp(i % 32 < 16 ? 0xffff : 0xffff0000);
        out[i] = letters[i ^ 5] + __shfl_xor_sync(~0U, i, 1);
    };
    run<<<1, 64>>>(body);
    finish(out, 64);
}

SCENARIO(named_barriers_are_not_guessed_at)
{
    int *out = zeros<int>(64);
    auto body = BODY
    {
        __shared__ volatile int tile[32];
        if (i < 32) {
            tile[i] = i;
            asm volatile("bar.arrive 1, 64;");
        } else {
            asm volatile("bar.sync 1, 64;");
            out[i] = tile[i - 32];
        }
    };
    run<<<1, 64>>>(body);
    finish(out, 64);
}

__global__ void fill(int *items, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        items[i] = i;
}

__global__ void add_up(int *out, const int *in, int count)
{
    if (threadIdx.x < count)
        out[threadIdx.x] += in[threadIdx.x];
}

SCENARIO(kernels_on_two_streams_write_and_read_one_block)
{
    int *shared = zeros<int>(8), *out = zeros<int>(8);
    cudaStream_t first, second;
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    fill<<<1, 8, 0, first>>>(shared, 8); // earlier
    if (fixed)
        cudaStreamSynchronize(first);
    add_up<<<1, 8, 0, second>>>(out, shared, 8); // warning stream-race
    cudaStreamDestroy(first), cudaStreamDestroy(second);
    finish(shared, 8), finish(out, 8);
}

SCENARIO(fourth_member_is_loaded_and_not_used)
{
    float *out = zeros<float>(64);
    auto body = BODY
    {
        __shared__ float4 bodies[64];
        bodies[i] = make_float4(i, 1, 2, 0);
        __syncthreads();
        float4 other = bodies[63 - i];
        bodies[i].w = other.x + other.y + other.z;
        __syncthreads();
        out[i] = bodies[63 - i].w;
    };
    run<<<1, 64>>>(body);
    finish(out, 64);
}

struct particle {
    int place, not_yet_set, mass;
};

SCENARIO(struct_is_copied_with_a_member_unset)
{
    particle *from = (particle *)unwritten(24), *to = zeros<particle>(8);
    int count = fixed ? 8 : 7;
    auto writer = BODY
    {
        if (i < count)
            from[i].place = from[i].mass = i;
    };
    auto copier = BODY
    {
        to[7 - i] = from[i]; // inside
    };
    run<<<1, 8>>>(writer);
    run<<<1, 8>>>(copier); // warning uninitialized-read
    cudaFree(from), cudaFree(to);
}

SCENARIO(idle_threads_compute_on_a_ragged_tile)
{
    int *out = zeros<int>(32), count = 20, rounds = 3;
    auto body = BODY
    {
        __shared__ volatile int tile[32];
        if (i < count)
            tile[i] = i;
        __syncthreads();
        int sum = 0;
        for (int round = 0; round < rounds; round++)
            sum += tile[i];
        if (i < count)
            out[i] = sum;
    };
    run<<<1, 32>>>(body);
    finish(out, 32);
}

__global__ void fill_inner(int *items, int count)
{
    if (threadIdx.x > 0 && threadIdx.x < count)
        items[threadIdx.x] = 1;
}

SCENARIO(streams_share_an_array_by_its_edge_and_the_rest)
{
    int *items = zeros<int>(8);
    cudaStream_t first, second;
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    fill<<<1, 8, 0, first>>>(items, 1);
    fill_inner<<<1, 8, 0, second>>>(items, 8);
    cudaStreamDestroy(first), cudaStreamDestroy(second);
    finish(items, 8);
}

SCENARIO(maximum_is_looked_at_before_its_atomic)
{
    int *out = zeros<int>(64);
    auto body = BODY
    {
        __shared__ int most;
        most = 0;
        __syncthreads();
        if (i > most)
            atomicMax(&most, i);
        __syncthreads();
        out[i] = most;
    };
    run<<<1, 64>>>(body);
    finish(out, 64);
}

SCENARIO(unwritten_value_is_loaded_and_masked)
{
    int *in = unwritten(8), *mask = zeros<int>(8);
    auto body = BODY
    {
        int value = ((volatile int *)in)[i];
        mask[i] = mask[i] ? value : 7;
    };
    run<<<1, 8>>>(body);
    finish(mask, 8), cudaFree(in);
}

SCENARIO(warp_scans_fewer_sums_than_it_has_lanes)
{
    int *out = zeros<int>(32);
    auto body = BODY
    {
        __shared__ int sums[32];
        if (i < 4)
            sums[i] = i;
        __syncthreads();
        int sum = sums[i];
        for (int step = 1; step < 32; step *= 2) {
            int before = __shfl_up_sync(~0U, sum, step);
            sum += i >= step ? before : 0;
        }
        sums[i] = sum;
        __syncthreads();
        out[i] = sums[i % 4];
    };
    run<<<1, 32>>>(body);
    finish(out, 32);
}

/* Neighbouring lanes share a word, and few of a warp's lanes work between two barriers. */
SCENARIO(block_scans_shorts_in_a_tree)
{
    enum { THREADS = 128, ROUNDS = 8 };
    int *out = zeros<int>(2 * THREADS);
    auto body = BODY
    {
        __shared__ unsigned short sums[2 * THREADS];
        for (int round = 1; round <= ROUNDS; round++) {
            sums[i] = sums[i + THREADS] = (unsigned short)(i * round % 7);
            for (int step = 1; step <= THREADS; step *= 2) {
                __barrier_sync(0);
                if (i < THREADS / step)
                    sums[step * (2 * i + 2) - 1] += sums[step * (2 * i + 1) - 1];
            }
            for (int step = THREADS; step > 1; step /= 2) {
                __barrier_sync(0);
                if (i < 2 * THREADS / step - 1)
                    sums[step * (i + 1) + step / 2 - 1] += sums[step * (i + 1) - 1];
            }
            __barrier_sync(0);
            out[i] += sums[i], out[i + THREADS] += sums[i + THREADS];
        }
    };
    run<<<1, THREADS>>>(body);
    finish(out, 2 * THREADS);
}

/* A lane that logs a finding must not fall behind its warp, or the others would miss its sum. */
SCENARIO(finding_between_two_barriers_leaves_the_sums_alone)
{
    enum { BLOCKS = 16, THREADS = 256, ITEMS = 32 };
    int *sums = zeros<int>(BLOCKS), *turns = zeros<int>(ITEMS), totals[BLOCKS];
    int forgetful = fixed ? -1 : 13, items = ITEMS;
    auto body = BODY
    {
        __shared__ int tree[ITEMS], taken[ITEMS];
        int own = (int)threadIdx.x;
        if (own < items)
            tree[own] = 1;
        if (own < items && own != forgetful)
            taken[own] = 0;
        for (int step = 1; step < items; step *= 2) {
            __barrier_sync(0);
            if (own < items / 2 / step) {
                taken[own] += 1; // inside
                tree[step * (2 * own + 2) - 1] += tree[step * (2 * own + 1) - 1];
            }
        }
        __barrier_sync(0);
        if (own == 0)
            sums[blockIdx.x] = tree[items - 1];
        if (i < items)
            turns[i] = taken[i];
    };
    run<<<BLOCKS, THREADS>>>(body); // warning uninitialized-read reason=shared
    cudaMemcpy(totals, sums, sizeof totals, cudaMemcpyDeviceToHost);
    for (int total : totals)
        if (total != ITEMS)
            abort();
    finish(turns, ITEMS), cudaFree(sums);
}

struct like_cooperative_groups {
    int size;
};

SCENARIO(function_that_takes_a_group_is_no_library)
{
    int *out = zeros<int>(32), loaded = fixed ? 32 : 31;
    auto body = BODY
    {
        __shared__ int items[32];
        if (i < loaded)
            items[i] = i;
        __syncthreads();
        auto last_of = [](const int *all, like_cooperative_groups team) {
            return all[team.size - 1]; // inside
        };
        out[i] = 1 + last_of(items, {(int)blockDim.x});
    };
    run<<<1, 32>>>(body); // warning uninitialized-read
    finish(out, 32);
}
