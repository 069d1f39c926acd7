/* The hooks on what orders work. See cuda_hooks.h. */
#include "tests/scenarios/cuda_hooks.h"
#include "tests/scenarios/cuda_streams.h"

/* The second stream waits for `event`, once the call has seen to its recording. */
#define AWAITED(call) \
    SUCCEEDS(call);   \
    cuStreamWaitEvent(second, event, 0)

SCENARIO(each_wait_of_the_host_orders_work)
{
    float time;
    set_up(cudaStreamNonBlocking);
    RACES_WITHOUT(cuEventElapsedTime(&time, recorded, recorded));    // warning stream-race
    RACES_WITHOUT(cuEventElapsedTime_v2(&time, recorded, recorded)); // warning stream-race
    RACES_WITHOUT(cuCtxSynchronize_v2(NULL));                        // warning stream-race
}

SCENARIO(each_recording_of_an_event_orders_work)
{
    CUipcEventHandle for_another_process;
    set_up(cudaStreamNonBlocking);
    RACES_WITHOUT(AWAITED(cuEventRecordWithFlags(event, first, 0)));          // warning stream-race
    RACES_WITHOUT(AWAITED(cuIpcGetEventHandle(&for_another_process, event))); // warning stream-race
}

static CUresult launch_with_event(CUevent event)
{
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT, .value.programmaticEvent.event = event};
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, .hStream = first, .attrs = &attribute, .numAttrs = 1};
    return cuLaunchKernelEx(&config, FILL, FILL_ARGUMENTS(device), NULL);
}

SCENARIO(launch_records_an_event)
{
    set_up(cudaStreamNonBlocking);
    RACES_WITHOUT(AWAITED(launch_with_event(event))); // warning stream-race
}

#if CUDA_VERSION >= 12050
SCENARIO(events_of_a_whole_context_order_work)
{
    CUcontext context;
    CUgreenCtx green;
    set_up(cudaStreamNonBlocking);
    cuCtxGetCurrent(&context);
    cuGreenCtxCreate(&green, NULL, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    RACES_WITHOUT(AWAITED(cuCtxRecordEvent(context, event)));    // warning stream-race
    RACES_WITHOUT(AWAITED(cuGreenCtxRecordEvent(green, event))); // warning stream-race
    RACES_WITHOUT(cuCtxWaitEvent(context, recorded));            // warning stream-race
    RACES_WITHOUT(cuGreenCtxWaitEvent(green, recorded));         // warning stream-race
    cuGreenCtxDestroy(green);
}
#endif

SCENARIO(wait_for_a_new_context_leaves_the_primary_one_running)
{
    CUcontext primary, others[3];
    set_up(cudaStreamNonBlocking);
    cuCtxGetCurrent(&primary);
    cuCtxCreate_v2(&others[0], 0, 0);
    cuCtxCreate_v3(&others[1], NULL, 0, 0, 0);
    cuCtxCreate_v4(&others[2], NULL, 0, 0);
    cuCtxSetCurrent(primary);
    for (int i = 0; i < 3; i++) {
        UPLOAD(first);
        cuCtxSynchronize_v2(fixed ? primary : others[i]);
        LAUNCH(fill, second, device, 1); // warning stream-race count=3
        cudaDeviceSynchronize();
    }
}

static volatile uint64_t *flag;
#define FLAG ((CUdeviceptr)flag)

static void set_up_with_a_flag(void)
{
    set_up(cudaStreamNonBlocking);
    cudaHostAlloc(OUT(flag), sizeof *flag, 0);
}

static void raise_flag(void *data)
{
    (void)data;
    *flag = 1;
}

static void raise_flag_for_stream(CUstream stream, CUresult status, void *data)
{
    (void)stream, (void)status;
    raise_flag(data);
}

/* The first stream raises the flag by this call, and the host sees that. */
#define SIGNALS(call) \
    *flag = 0;        \
    SUCCEEDS(call);   \
    REQUIRE(*flag)

SCENARIO(each_signal_to_the_host_orders_work)
{
    set_up_with_a_flag();
    CUstreamBatchMemOpParams write = {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, FLAG, .value = 1}};
    RACES_WITHOUT(SIGNALS(cuLaunchHostFunc(first, raise_flag, NULL)));                  // warning stream-race
    RACES_WITHOUT(SIGNALS(cuLaunchHostFunc_v2(first, raise_flag, NULL, 0)));            // warning stream-race
    RACES_WITHOUT(SIGNALS(cuStreamAddCallback(first, raise_flag_for_stream, NULL, 0))); // warning stream-race
    RACES_WITHOUT(SIGNALS(cuStreamWriteValue32(first, FLAG, 1, 0)));                    // warning stream-race
    RACES_WITHOUT(SIGNALS(cuStreamWriteValue32_v2(first, FLAG, 1, 0)));                 // warning stream-race
    RACES_WITHOUT(SIGNALS(cuStreamWriteValue64(first, FLAG, 1, 0)));                    // warning stream-race
    RACES_WITHOUT(SIGNALS(cuStreamWriteValue64_v2(first, FLAG, 1, 0)));                 // warning stream-race
    RACES_WITHOUT(SIGNALS(cuStreamBatchMemOp(first, 1, &write, 0)));                    // warning stream-race
    RACES_WITHOUT(SIGNALS(cuStreamBatchMemOp_v2(first, 1, &write, 0)));                 // warning stream-race
}

/* A kernel in the first stream raises the flag, and the second stream waits for it by this call. */
#define AWAITS(call)                       \
    *flag = 0;                             \
    LAUNCH(fill, first, (float *)FLAG, 1); \
    SUCCEEDS(call)

SCENARIO(each_wait_for_a_value_orders_work)
{
    set_up_with_a_flag();
    CUstreamBatchMemOpParams wait = {.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, FLAG, .value = 1}};
    RACES_WITHOUT(AWAITS(cuStreamWaitValue32(second, FLAG, 1, 0)));    // warning stream-race
    RACES_WITHOUT(AWAITS(cuStreamWaitValue32_v2(second, FLAG, 1, 0))); // warning stream-race
    RACES_WITHOUT(AWAITS(cuStreamWaitValue64(second, FLAG, 1, 0)));    // warning stream-race
    RACES_WITHOUT(AWAITS(cuStreamWaitValue64_v2(second, FLAG, 1, 0))); // warning stream-race
    RACES_WITHOUT(AWAITS(cuStreamBatchMemOp(second, 1, &wait, 0)));    // warning stream-race
    RACES_WITHOUT(AWAITS(cuStreamBatchMemOp_v2(second, 1, &wait, 0))); // warning stream-race
}

/* The other end of each semaphore belongs to an API that spacesan does not see. */
SCENARIO(external_semaphores_order_work)
{
    CUexternalSemaphore semaphore = NULL;
    CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS signal = {0};
    CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS wait = {0};
    set_up(cudaStreamNonBlocking);
    RACES_WITHOUT(cuSignalExternalSemaphoresAsync(&semaphore, &signal, 1, first)); // warning stream-race
    RACES_WITHOUT(cuWaitExternalSemaphoresAsync(&semaphore, &wait, 1, second));    // warning stream-race
}

SCENARIO(stream_with_a_priority_keeps_its_flags)
{
    set_up(0);
    cuStreamDestroy_v2(first);
    cuStreamCreateWithPriority(&first, fixed ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING, -1);
    UPLOAD(first);
    LAUNCH(fill, NULL, device, 1); // warning stream-race
    cudaDeviceSynchronize();
}
