/* Explains a GPU's fault from the launches that had not finished. Call these without the lock. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/process.h"

/* May know more than the arguments show. Runs under the lock, and says whether it has reported. */
typedef bool fault_witness(const struct call *call);

/* The runtime has reported call->fault. Only the first report counts. */
void faults_explain(struct call *call, fault_witness *witness);
/* The process is aborting. HIP's runtime does that on a fault, from a thread of its own. */
void faults_explain_abort(void);
/* Reports a crash within a kernel that runs on the CPU, and says whether it was one. */
bool faults_explain_crash_locked(const struct call *crash, const struct delivery *delivery);
