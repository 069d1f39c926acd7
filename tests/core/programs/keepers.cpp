/* What is kept until the end on purpose and, on request, a block that is dropped. */
#include <cuda_runtime_api.h>

#include <string>

#define FOUR(step) step, step, step, step

/* Known as a pool by this name alone, since it is linked into the program. */
namespace rmm::mr
{
void pool_memory_resource()
{
    void *segment;
    cudaMalloc(&segment, 1000);
}
} // namespace rmm::mr

cudaEvent_t events[4096];

cudaEvent_t *next_event()
{
    static int used;
    return &events[used++];
}

/* One note for each, which is as many as a report lists. */
void create_events()
{
    cudaSetDevice(0);
    FOUR(FOUR(FOUR(FOUR(FOUR(FOUR(cudaEventCreate(next_event())))))));
    cudaDeviceReset(); /* has them judged before anything later */
}

int main(int count, char **arguments)
{
    if (std::string(arguments[1]) == "pool")
        rmm::mr::pool_memory_resource();
    else
        create_events();
    void *dropped;
    if (count > 2)
        cudaMalloc(&dropped, 100);
}
