/* Which stream a call means. */
#pragma once

#include "backends/hip/abi.h"
#include "core/interface/call.h"

/* Notes the stream in the call, and the graph that it is being captured into. */
void hip_use_stream(struct call *call, hipStream_t stream);

/*
 * Some failures of hipStreamEndCapture end the capture and others leave it open, and releases
 * differ on which. So the state of the call's stream decides, as soon as the runtime can be asked.
 */
void hip_capture_failed_to_end(const struct call *call);
/* Asks that question if it is still open. Call it before each hook. */
void hip_settle_failed_capture(void);
