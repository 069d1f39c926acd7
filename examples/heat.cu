/* A heat solver with two planted bugs: a leak in every step, and a download that is too long. */
#include <cstdio>

__global__ void diffuse(const float *now, float *next, int cells)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < cells)
        next[i] = (now[max(i - 1, 0)] + now[i] + now[min(i + 1, cells - 1)]) / 3;
}

static void step(float *temperature, int cells)
{
    float *next;
    cudaMalloc(&next, cells * sizeof(float));
    diffuse<<<cells / 256, 256>>>(temperature, next, cells);
    cudaMemcpy(temperature, next, cells * sizeof(float), cudaMemcpyDeviceToDevice);
}

int main()
{
    const int cells = 1 << 16;
    static float host[cells + 1] = {100};
    float *temperature;
    cudaMalloc(&temperature, cells * sizeof(float));
    cudaMemcpy(temperature, host, cells * sizeof(float), cudaMemcpyHostToDevice);
    for (int i = 0; i < 20; i++)
        step(temperature, cells);
    cudaMemcpy(host, temperature, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(temperature);
    printf("the first cell is at %g degrees\n", host[0]);
}
