/*
 * With STANDIN_LATE_MEMSETS in the environment, a memset is late, as if its stream were busy. It
 * runs when its stream gets more work, a stream waits for an event behind it, or the host waits for
 * its stream or a device. Just the last one is held, for a single thread.
 */
#include "tests/standins/cuda/standin.h"

static struct {
    bool is_held;
    struct CUgraphNode_st work;
    CUstream stream;
    CUcontext context;
    CUevent event; /* the first that was recorded behind it */
} late;

static bool is_in(CUstream stream)
{
    return late.is_held && late.stream == (stream ? stream : CU_STREAM_LEGACY) &&
           late.context == current_context();
}

void late_memset_finish(void)
{
    if (late.is_held) {
        late.is_held = false;
        node_run(&late.work);
    }
}

bool late_memset_takes(CUstream stream, const struct CUgraphNode_st *work)
{
    bool is_late = work->type == CU_GRAPH_NODE_TYPE_MEMSET && getenv("STANDIN_LATE_MEMSETS");
    if (is_late || is_in(stream))
        late_memset_finish();
    if (is_late)
        late = (__typeof__(late)){.is_held = true,
                                  .work = *work,
                                  .stream = stream ? stream : CU_STREAM_LEGACY,
                                  .context = current_context()};
    return is_late;
}

void late_memset_note_record(CUstream stream, CUevent event)
{
    if (is_in(stream) && !late.event)
        late.event = event;
}

void late_memset_note_stream_wait(CUstream stream)
{
    if (is_in(stream))
        late_memset_finish();
}

void late_memset_note_event_wait(CUevent event)
{
    if (late.is_held && late.event == event)
        late_memset_finish();
}
