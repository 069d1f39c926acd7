/* Eight threads allocate, copy and free at once, so that addresses pass from one to another. */
#include "tests/scenarios/api.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 2000 };

static void *work(void *unused)
{
    char host[100] = "";
    for (int i = 0; i < ROUNDS; i++) {
        void *block;
        cudaEvent_t event;
        cudaMalloc(&block, sizeof host);
        cudaEventCreate(&event);
        cudaMemcpy(block, host, sizeof host, cudaMemcpyHostToDevice);
        cudaEventDestroy(event);
        cudaFree(block);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
