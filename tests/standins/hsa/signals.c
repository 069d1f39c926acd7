/* Signals, and the thread that calls their handlers. */
#include "tests/standins/hsa/standin.h"

#include <pthread.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 50 };

static struct handler {
    struct handler *next;
    hsa_signal_t signal;
    hsa_signal_condition_t condition;
    int64_t value;
    hsa_amd_signal_handler function;
    void *data;
} * handlers;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

hsa_signal_t signal_new(int64_t value)
{
    struct signal *signal = calloc(1, 64);
    signal->value = value;
    return (hsa_signal_t){(uint64_t)signal};
}

bool signal_meets(int64_t value, hsa_signal_condition_t condition, int64_t other)
{
    const bool outcomes[] = {[HSA_SIGNAL_CONDITION_EQ] = value == other,
                             [HSA_SIGNAL_CONDITION_NE] = value != other,
                             [HSA_SIGNAL_CONDITION_LT] = value < other,
                             [HSA_SIGNAL_CONDITION_GTE] = value >= other};
    return outcomes[condition];
}

void signal_complete(hsa_signal_t signal)
{
    if (signal.handle)
        SIGNAL(signal)->value--;
}

hsa_status_t hsa_signal_create(int64_t initial, uint32_t count, const hsa_agent_t *agents,
                               hsa_signal_t *signal)
{
    *signal = signal_new(initial);
    return DONE;
}

hsa_status_t hsa_amd_signal_create(int64_t initial, uint32_t count, const hsa_agent_t *agents,
                                   uint64_t attributes, hsa_signal_t *signal)
{
    return hsa_signal_create(initial, count, agents, signal);
}

int64_t hsa_signal_load_relaxed(hsa_signal_t signal)
{
    return SIGNAL(signal)->value;
}

void hsa_signal_store_screlease(hsa_signal_t signal, int64_t value)
{
    SIGNAL(signal)->value = value;
    if (SIGNAL(signal)->rings)
        queue_run(SIGNAL(signal)->rings);
}

void hsa_signal_store_relaxed(hsa_signal_t signal, int64_t value)
{
    hsa_signal_store_screlease(signal, value);
}

void hsa_signal_silent_store_relaxed(hsa_signal_t signal, int64_t value)
{
    SIGNAL(signal)->value = value;
}

void hsa_signal_add_relaxed(hsa_signal_t signal, int64_t value)
{
    SIGNAL(signal)->value += value;
}

void hsa_signal_subtract_relaxed(hsa_signal_t signal, int64_t value)
{
    SIGNAL(signal)->value -= value;
}

int64_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                  int64_t other, uint64_t timeout, hsa_wait_state_t state)
{
    uint64_t start = nanoseconds();
    while (!signal_meets(SIGNAL(signal)->value, condition, other) &&
           nanoseconds() - start < timeout)
        usleep(PAUSE_MICROSECONDS);
    return SIGNAL(signal)->value;
}

static void append(struct handler *handler)
{
    pthread_mutex_lock(&mutex);
    struct handler **end = &handlers;
    while (*end)
        end = &(*end)->next;
    handler->next = NULL;
    *end = handler;
    pthread_mutex_unlock(&mutex);
}

static struct handler *take_due(void)
{
    pthread_mutex_lock(&mutex);
    struct handler **link = &handlers;
    while (*link &&
           !signal_meets(SIGNAL((*link)->signal)->value, (*link)->condition, (*link)->value))
        link = &(*link)->next;
    struct handler *due = *link;
    if (due)
        *link = due->next;
    pthread_mutex_unlock(&mutex);
    return due;
}

static void *serve(void *unused)
{
    for (;;) {
        queues_run_all();
        struct handler *due = take_due();
        if (!due)
            usleep(PAUSE_MICROSECONDS);
        else if (due->function(SIGNAL(due->signal)->value, due->data))
            append(due);
        else
            free(due);
    }
    return NULL;
}

void signals_start_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          int64_t value, hsa_amd_signal_handler function,
                                          void *data)
{
    struct handler *handler = malloc(sizeof *handler);
    *handler = (struct handler){NULL, signal, condition, value, function, data};
    append(handler);
    return DONE;
}

static bool acknowledge(int64_t value, void *signal)
{
    ((struct signal *)signal)->value = 0;
    return false;
}

/*
 * The real one waits for an answer from the handlers' thread. ROCm 6 relies on that at exit: it
 * goes on to free the device, which a handler that is still running would use.
 */
hsa_status_t hsa_queue_destroy(hsa_queue_t *queue)
{
    hsa_signal_t asked = signal_new(1);
    hsa_amd_signal_async_handler(asked, HSA_SIGNAL_CONDITION_EQ, 1, acknowledge, SIGNAL(asked));
    hsa_signal_wait_scacquire(asked, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                              HSA_WAIT_STATE_BLOCKED);
    return DONE;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t *value)
{
    return ANSWER(hsa_amd_profiling_async_copy_time_t, {nanoseconds(), nanoseconds() + 1});
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *value)
{
    return ANSWER(hsa_amd_profiling_dispatch_time_t, {nanoseconds(), nanoseconds() + 1});
}
