/* workers WAY [fixed]: OpenMP's threads lose or keep one block in that way, or else free it. */
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fixed;

static void *allocate(void)
{
    return omp_target_alloc(1000, 0);
}

static void free_if_fixed(void *block)
{
    if (fixed)
        omp_target_free(block, 0);
}

/* Leaves copies of the address where the runtime's frames will lie once the worker waits. */
static void litter_stack(void *block)
{
    void *volatile copies[256];
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
        copies[i] = block;
    free_if_fixed(copies[0]);
}

static void lose_in_region(void)
{
#pragma omp parallel num_threads(4)
    if (omp_get_thread_num() == 2)
        litter_stack(allocate());
}

static void lose_in_task(void)
{
    void *block = allocate();
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task firstprivate(block)
    litter_stack(block);
}

static void lose_after_nowait(void)
{
    int *block = allocate();
#pragma omp target is_device_ptr(block) nowait
    block[0] = 1;
#pragma omp taskwait
    free_if_fixed(block);
}

static void *lose(void *unused)
{
    free_if_fixed(allocate());
    return unused;
}

static void lose_in_ended_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, lose, NULL);
    pthread_join(thread, NULL);
}

static void keep_in_threadprivate(void)
{
    static void *block;
#pragma omp threadprivate(block)
#pragma omp parallel num_threads(4)
    if (omp_get_thread_num() == 2)
        free_if_fixed(block = allocate());
}

static void keep_in_busy_worker(void)
{
    static atomic_bool is_ready;
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 2) {
        void *volatile block = allocate();
        free_if_fixed(block);
        for (is_ready = true;;)
            pause();
    } else if (omp_get_thread_num() == 0) {
        while (!is_ready)
            usleep(100);
        _exit(0);
    }
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {
        {"lost-in-region", lose_in_region},       {"lost-in-task", lose_in_task},
        {"lost-after-nowait", lose_after_nowait}, {"lost-in-ended-thread", lose_in_ended_thread},
        {"threadprivate", keep_in_threadprivate}, {"busy-worker", keep_in_busy_worker},
    };
    fixed = count > 2;
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(arguments[1], ways[i].name) == 0) {
            ways[i].run();
            return 0;
        }
    }
    return 2;
}
