/* Kernels with the instructions that the stand-in cannot run. The assembler must accept their
 * checks. */
#define KERNEL extern "C" __global__ void

static __device__ float doubled(const float *items, int index)
{
    return 2 * items[index];
}

KERNEL inlines(float *out, const float *in)
{
    out[threadIdx.x] = doubled(in, threadIdx.x);
}

#ifndef ONLY_FIRST /* which is quick to compile */
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/barrier>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

namespace groups = cooperative_groups;

KERNEL multiplies_tiles(float *out, const half *left, const half *right, int stride)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    load_matrix_sync(a, left, stride);
    load_matrix_sync(b, right, 16);
    mma_sync(sums, a, b, sums);
    store_matrix_sync(out, sums, stride, mem_row_major);
}

KERNEL stages_rows(unsigned *out, const uint4 *in, int zeroed)
{
    __shared__ uint4 rows[32];
    __pipeline_memcpy_async(&rows[threadIdx.x], &in[threadIdx.x], 16, zeroed);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    unsigned first, second, row = __cvta_generic_to_shared(&rows[threadIdx.x]);
    asm("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
        : "=r"(first), "=r"(second)
        : "r"(row));
    out[threadIdx.x] = first + second;
}

KERNEL waits_at_a_barrier(int *out)
{
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int tile[64];
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    tile[threadIdx.x] = threadIdx.x;
    barrier.arrive_and_wait();
    out[threadIdx.x] = tile[63 - threadIdx.x];
}

KERNEL __cluster_dims__(2) reads_its_neighbour(int *out)
{
    __shared__ int own;
    groups::cluster_group cluster = groups::this_cluster();
    own = blockIdx.x;
    cluster.sync();
    out[blockIdx.x] = *cluster.map_shared_rank(&own, cluster.block_rank() ^ 1);
    cluster.sync();
}

struct settings {
    float scales[8];
    half *halves;
};

KERNEL __launch_bounds__(128, 2)
    mixes(const __grid_constant__ settings given, cudaTextureObject_t texture, double *total,
          unsigned char *bytes)
{
    auto warp = groups::tiled_partition<32>(groups::this_thread_block());
    float value = tex1Dfetch<float>(texture, threadIdx.x) * given.scales[bytes[threadIdx.x] % 8];
    atomicAdd(given.halves + threadIdx.x, __float2half(value));
    atomicAdd(total, groups::reduce(warp, value, groups::plus<float>()));
    groups::this_grid().sync();
    switch (bytes[0]) {
    case 0:
        *total = sin(*total);
        break;
    case 1:
        assert(value > 0);
    }
}
#endif
