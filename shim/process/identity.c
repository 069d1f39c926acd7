/* Compares process ids, since vfork runs no handler that could say so. */
#include "shim/process/identity.h"

#include "core/base/tracking.h"

#include <unistd.h>

static pid_t process_id;

void process_claim_state(void)
{
    process_id = getpid();
}

bool process_is_ours(void)
{
    return getpid() == process_id;
}

void process_forget_parent(void)
{
    tracking_forget_parent();
    process_claim_state();
}
