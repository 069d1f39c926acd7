/* Counts driver calls through CUPTI, as an oracle that shares no code with spacesan. Preload it. */
#include <cupti.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long allocations, frees, copies, memsets, launches;

static int begins(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static void count(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    const CUpti_CallbackData *call = data;
    const char *name = call->functionName;
    if (call->callbackSite != CUPTI_API_EXIT || *(CUresult *)call->functionReturnValue)
        return;
    if (begins(name, "cuMemAlloc") || begins(name, "cuMemHostAlloc") || begins(name, "cuMemHostRegister") ||
        begins(name, "cuMemCreate"))
        allocations++;
    else if (begins(name, "cuMemFree") || begins(name, "cuMemHostUnregister") || begins(name, "cuMemRelease"))
        frees += *(void *const *)call->functionParams != NULL;
    else if (begins(name, "cuMemcpy"))
        copies++;
    else if (begins(name, "cuMemset"))
        memsets++;
    else if (begins(name, "cuLaunchKernel") || begins(name, "cuLaunchCooperativeKernel"))
        launches++;
}

static void print_counts(int status, void *unused)
{
    if (allocations)
        fprintf(stderr,
                "CUPTI %d {\"allocations\": %ld, \"frees\": %ld, \"copies\": %ld, "
                "\"memsets\": %ld, \"launches\": %ld}\n",
                getpid(), allocations, frees, copies, memsets, launches);
}

__attribute__((constructor)) static void subscribe(void)
{
    CUpti_SubscriberHandle subscriber = NULL;
    if (cuptiSubscribe(&subscriber, count, NULL) == CUPTI_SUCCESS)
        cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    on_exit(print_counts, NULL);
}
