/* Holds the moments of a block's allocation and last uses against the model of order. */
#include "core/races.h"

#include "core/order.h"

/* Programs can order work through flags in memory, so the model alone proves nothing. */
COLD static void report(const struct call *call, const char *kernel, const struct work *earlier,
                        const char *reason, const struct block *block)
{
    struct finding finding = finding_in_call(call, FINDING_STREAM_RACE, reason, block);
    finding.key.severity = SEVERITY_SUSPECT;
    finding.key.kernel = kernel ? kernel : earlier->kernel;
    finding.proof = PROOF_GIVEN | PROOF_VOID_IN_VENDOR_CALL;
    finding.earlier = *earlier;
    findings_add(&finding);
}

static void check(const struct call *call, const char *kernel, const struct work *earlier,
                  const char *reason, const struct block *block)
{
    if (!order_precedes(earlier->moment, call->moment) && !block->exported)
        report(call, kernel, earlier, reason, block);
}

static void check_allocation(const struct call *call, const char *kernel, const struct block *block)
{
    const struct site_key *site = &block->site->key;
    if (block->born)
        check(call, kernel, &(struct work){site->stack, site->api, NULL, block->born}, "allocation",
              block);
}

/* An address inside a struct may be carried along and never used, so only arguments count. */
static void check_launches(const struct call *call, const char *reason, const struct block *block)
{
    for (size_t i = 0; block->activity && i < RECENT_LAUNCHES; i++)
        if (block->activity->given_whole[i])
            check(call, NULL, &block->activity->launches[i], reason, block);
}

void races_check_launch(const struct call *call, const struct work *launch,
                        const struct block *block)
{
    check_allocation(call, launch->kernel, block);
    check(call, launch->kernel, &block->activity->filling, "launch", block);
}

void races_check_copy(const struct call *call, const struct block *block, bool fills_it)
{
    check_allocation(call, NULL, block);
    if (fills_it)
        check_launches(call, "copy", block);
}

void races_check_free(const struct call *call, const struct block *block)
{
    check_allocation(call, NULL, block);
    check_launches(call, "free", block);
    if (block->activity)
        check(call, NULL, &block->activity->copy, "free", block);
}
