/* A plug-in whose constructor, which holds the loader's lock, waits for a thread's GPU calls. */
#include <pthread.h>

void *use_gpu(void *unused);

__attribute__((constructor)) static void wait_for_worker(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, use_gpu, NULL);
    pthread_join(worker, NULL);
}
