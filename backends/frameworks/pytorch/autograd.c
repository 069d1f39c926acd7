/*
 * The backward pass runs on threads of autograd's own, while the script waits in backward(). These
 * hooks on the engine say which thread is which, so that the work gets the script's line.
 */
#include "backends/common/annotations.h"
#include "core/events/events.h"
#include "shim/hooks/hook.h"

/* A std::vector. C returns it through a hidden pointer as C++ does, and may safely copy it. */
struct tensor_list {
    void *begin, *end, *capacity;
};

#define ENGINE_HOOK(result, absent, symbol, handler, ...) \
    HOOK_SYMBOL(annotations_backend, result, absent, symbol, handler, HOOK_PASSIVE, __VA_ARGS__)

#define THREAD (void *, engine), (int, device), (void *, queue), (bool, counts)

/* The main function of each of the engine's threads. */
HOOK_HANDLER(void, thread_init, THREAD)
{
    thread_serves_others();
    FORWARD_VOID(engine, device, queue, counts);
}
ENGINE_HOOK(void, 0, _ZN5torch8autograd6Engine11thread_initEiRKSt10shared_ptrINS0_10ReadyQueueEEb,
            thread_init, THREAD);

#define PASS                                                                  \
    (void *, engine), (void *, roots), (void *, inputs), (bool, keeps_graph), \
        (bool, creates_graph), (bool, accumulates), (void *, outputs)

static void begin_waiting(void)
{
    IN_ANNOTATION("backward")
    {
        thread_awaits_service(&call);
    }
}

HOOK_HANDLER(struct tensor_list, execute, PASS)
{
    begin_waiting();
    struct tensor_list gradients =
        FORWARD(engine, roots, inputs, keeps_graph, creates_graph, accumulates, outputs);
    thread_service_ended();
    return gradients;
}
ENGINE_HOOK(
    struct tensor_list, (struct tensor_list){0},
    _ZN5torch8autograd6Engine7executeERKSt6vectorINS0_4EdgeESaIS3_EERKS2_IN2at6TensorESaIS9_EEbbbS7_,
    execute, PASS);
