/* A plug-in whose constructor holds the loader's lock while it waits for a thread that offloads. */
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

static void *work(void *host)
{
    int value = 0;
    void *block = omp_target_alloc(8, 0);
#ifdef PLUGIN /* a call that the process has not made before */
    omp_target_memcpy(block, &value, 4, 0, 0, 0, *(int *)host);
#endif
    omp_target_free(block, 0);
#pragma omp target enter data map(to : value)
#pragma omp target update from(value)
#pragma omp target exit data map(delete : value)
    return host;
}

#ifdef PLUGIN
__attribute__((constructor)) static void wait_for_work(void)
{
    pthread_t worker;
    int host = omp_get_initial_device(); /* the runtime itself takes the lock for this */
    pthread_create(&worker, NULL, work, &host);
    pthread_join(worker, NULL);
}
#else
int main(int count, char **arguments)
{
    work(NULL);
    return !dlopen(arguments[count - 1], RTLD_NOW);
}
#endif
