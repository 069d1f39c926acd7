/* Seven kinds of kernel, for kernels.py. Prints the name, milliseconds and a digest of each. */
#include <algorithm>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

enum { COUNT = 1 << 25, THREADS = 256, TILE = 16, ORDER = 2048, BODIES = 1 << 16 };

#define KERNEL(name) \
    __global__ void name(float *out, const float *in, const int *indices, int count)

static __device__ int place()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL(saxpy)
{
    if (int i = place(); i < count)
        out[i] = 2 * in[i] + 1;
}

KERNEL(stencil)
{
    const int row = 256, plane = row * row;
    if (int i = place(); i >= plane && i + plane < count)
        out[i] = in[i - plane] + in[i + plane] + in[i - row] + in[i + row] + in[i - 1] + in[i + 1] -
                 6 * in[i];
}

KERNEL(gather)
{
    const int per_row = 16, row = place();
    if (row >= count / per_row)
        return;
    float sum = 0;
    for (int k = row * per_row; k < (row + 1) * per_row; k++)
        sum += in[indices[k]];
    out[row] = sum;
}

KERNEL(histogram)
{
    if (int i = place(); i < count)
        atomicAdd(&out[indices[i] & 0xffff], 1.0F);
}

KERNEL(reduce)
{
    __shared__ float sums[THREADS];
    const unsigned own = threadIdx.x;
    sums[own] = in[place()];
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (own < half)
            sums[own] += sums[own + half];
    }
    if (own == 0)
        out[blockIdx.x] = sums[0];
}

KERNEL(tiled_matmul)
{
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    const int x = threadIdx.x % TILE, y = threadIdx.x / TILE, across = ORDER / TILE;
    const int row = blockIdx.x / across * TILE + y, column = blockIdx.x % across * TILE + x;
    if (row >= ORDER)
        return;
    float sum = 0;
    for (int start = 0; start < ORDER; start += TILE) {
        left[y][x] = in[row * ORDER + start + x];
        right[y][x] = in[(start + y) * ORDER + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * ORDER + column] = sum;
}

KERNEL(n_body)
{
    const float4 *bodies = (const float4 *)in;
    if (place() >= BODIES)
        return;
    const float4 own = bodies[place()];
    float pull = 0;
    for (int k = 0; k < 4096; k++) {
        const float4 other = bodies[k];
        const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        const float nearness = rsqrtf(x * x + y * y + z * z + 0.01F);
        pull += other.w * x * nearness * nearness * nearness;
    }
    out[place()] = pull;
}

__global__ void scatter_noise(float *in, int *indices)
{
    uint64_t noise = (place() + 1) * 0x9e3779b97f4a7c15U;
    noise = (noise ^ noise >> 31) * 0xbf58476d1ce4e5b9U;
    in[place()] = (noise >> 40) / (float)(1 << 24);
    indices[place()] = (noise >> 12) % COUNT;
}

__global__ void add_to_digest(unsigned *digest, const float *out)
{
    unsigned sum = 0;
    for (int i = place(); i < COUNT; i += gridDim.x * blockDim.x)
        sum += __float_as_uint(out[i]) * (2 * i + 1);
    atomicAdd(digest, sum);
}

int main(int argc, char **argv)
{
    const int rounds = argc > 1 ? atoi(argv[1]) : 15;
    float *out, *in;
    int *indices;
    unsigned *digest;
    cudaMalloc(&out, COUNT * sizeof *out), cudaMalloc(&in, COUNT * sizeof *in);
    cudaMalloc(&indices, COUNT * sizeof *indices), cudaMalloc(&digest, sizeof *digest);
    cudaEvent_t start, end;
    cudaEventCreate(&start), cudaEventCreate(&end);
    scatter_noise<<<COUNT / THREADS, THREADS>>>(in, indices);
#define ROW(name) std::pair(#name, name)
    for (auto [name, kernel] : {ROW(saxpy), ROW(stencil), ROW(gather), ROW(histogram), ROW(reduce),
                                ROW(tiled_matmul), ROW(n_body)}) {
        unsigned bits = 0;
        cudaMemset(out, 0, COUNT * sizeof *out), cudaMemset(digest, 0, sizeof *digest);
        kernel<<<COUNT / THREADS, THREADS>>>(out, in, indices, COUNT);
        add_to_digest<<<64, THREADS>>>(digest, out);
        cudaMemcpy(&bits, digest, sizeof bits, cudaMemcpyDeviceToHost);
        std::vector<float> times(rounds);
        for (float &time : times) {
            if (rounds > 1) /* this one keeps the GPU busy while the next is launched */
                kernel<<<COUNT / THREADS, THREADS>>>(out, in, indices, COUNT);
            cudaEventRecord(start);
            kernel<<<COUNT / THREADS, THREADS>>>(out, in, indices, COUNT);
            cudaEventRecord(end);
            cudaEventSynchronize(end);
            cudaEventElapsedTime(&time, start, end);
        }
        std::sort(times.begin(), times.end());
        printf("%s %f %x\n", name, times[rounds / 2], bits);
        fflush(stdout);
    }
    cudaEventDestroy(start), cudaEventDestroy(end);
    cudaFree(out), cudaFree(in), cudaFree(indices), cudaFree(digest);
    return cudaGetLastError() != cudaSuccess;
}
