/* Times single CUDA calls. For each name on standard input, prints nanoseconds a call. */
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <string>

static __global__ void touch(float *out, float value, int count)
{
    if (count < 0)
        *out = value;
}

int main()
{
    float *device, *pinned;
    cudaStream_t stream;
    cudaMalloc(&device, 4096);
    cudaMallocHost(&pinned, 4096);
    cudaMemset(device, 0, 4096);
    cudaStreamCreate(&stream);
    std::map<std::string, std::function<void()>> calls = {
        {"launch", [&] { touch<<<1, 32, 0, stream>>>(device, 1, 0); }},
        {"copy", [&] { cudaMemcpyAsync(device, pinned, 4096, cudaMemcpyHostToDevice, stream); }},
        {"malloc",
         [] {
             void *block;
             cudaMalloc(&block, 1024);
             cudaFree(block);
         }},
    };
    for (std::string name; std::cin >> name;) {
        const int repeats = 2000;
        const auto &call = calls.at(name);
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < repeats; i++)
            call();
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 1;
        std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
        std::cout << time.count() / repeats << std::endl;
    }
    cudaStreamDestroy(stream);
    cudaFreeHost(pinned);
    cudaFree(device);
}
