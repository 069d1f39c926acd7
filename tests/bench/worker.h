/* What compare.py asks of a program: for each name on standard input, nanoseconds a call. */
#pragma once

#include <chrono>
#include <cuda_runtime.h>
#include <functional>
#include <iostream>
#include <map>
#include <string>

struct Benchmark {
    int repeats;
    std::function<void()> call;
    int calls_each = 1;
};

inline int serve(const std::map<std::string, Benchmark> &benchmarks)
{
    for (std::string name; std::cin >> name;) {
        const Benchmark &benchmark = benchmarks.at(name);
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < benchmark.repeats; i++)
            benchmark.call();
        if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess)
            return 1;
        std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
        std::cout << time.count() / benchmark.repeats / benchmark.calls_each << std::endl;
    }
    return 0;
}
