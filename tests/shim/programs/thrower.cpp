/* A C++ plugin of a C program: it unwinds through destructors that use the GPU. */
#include <cstdio>
#include <pthread.h>
#include <stdexcept>
#include <thread>

struct Guard {
    void (*use_gpu)();
    ~Guard()
    {
        use_gpu();
        puts("destroyed");
    }
};

extern "C" void throw_through_threads(void (*use_gpu)())
{
    try {
        Guard guard{use_gpu};
        throw std::runtime_error("caught");
    } catch (const std::exception &error) {
        puts(error.what());
    }
    std::thread([=] {
        Guard guard{use_gpu};
        pthread_exit(nullptr);
    }).join();
}
