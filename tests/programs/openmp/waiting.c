/* A plug-in whose constructor holds the loader's lock while it waits for a thread that offloads. */
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

static void *work(void *unused)
{
    int value = 0;
    omp_target_free(omp_target_alloc(8, 0), 0);
#pragma omp target enter data map(to : value)
#pragma omp target update from(value)
#pragma omp target exit data map(delete : value)
    return unused;
}

#ifdef PLUGIN
__attribute__((constructor)) static void wait_for_work(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
}
#else
int main(int count, char **arguments)
{
    work(NULL);
    return !dlopen(arguments[count - 1], RTLD_NOW);
}
#endif
