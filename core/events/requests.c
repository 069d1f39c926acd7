/* What a program asks of spacesan.h: listings, counts, checkpoints and expectations. */
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/checks/access/verification.h"
#include "core/checks/leaks/leaks.h"
#include "core/events/events.h"
#include "core/findings/findings.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/process.h"
#include "core/interface/spaces.h"
#include "core/model/totals.h"
#include "core/record/listing.h"
#include "core/stacks/stacks.h"

enum { DEEPEST_EXPECTATION = 16 };

static PER_THREAD struct expectation {
    enum finding_kind kind;
    long count_before;
    serial_t checkpoint;
} expectations[DEEPEST_EXPECTATION];
static PER_THREAD unsigned open_expectations;

bool request_access(struct call *call, enum space from, uintptr_t address)
{
    return verification_allows(call, from, address);
}

void request_listing(enum space space, bool in_detail)
{
    listing_of_records(space, in_detail);
}

void request_configuration(const struct allocator *allocator)
{
    listing_of_configuration(allocator);
}

/* Tensors cannot leak. They leave it as it is, so that a test suite can skip its search. */
serial_t request_checkpoint(void)
{
    SCOPED_LOCK;
    return totals.newest_uncached;
}

static bool find_kind(const char *name, enum finding_kind *kind)
{
    *kind = finding_kind_named(name ? name : "");
    if (*kind == FINDING_KIND_COUNT)
        log_line("there is no kind of finding '%s'", name ? name : "");
    return *kind != FINDING_KIND_COUNT;
}

/* -1 if either count has failed. */
static long growth(long before, long after)
{
    return before < 0 || after < 0 ? -1 : after - before;
}

long request_count(const char *kind, finding_counter *count)
{
    enum finding_kind wanted = ANY_ALARM;
    return !kind || find_kind(kind, &wanted) ? count(wanted) : -1;
}

static void report_leaks_since(serial_t checkpoint)
{
    SCOPED_LOCK;
    leaks_judge_since(checkpoint);
}

long request_leaks_since(serial_t checkpoint, finding_counter *count)
{
    long before = count(FINDING_LEAK);
    report_leaks_since(checkpoint);
    return growth(before, count(FINDING_LEAK));
}

bool expectation_begin(const char *kind, finding_counter *count)
{
    enum finding_kind wanted = 0;
    if (!find_kind(kind, &wanted) || open_expectations == DEEPEST_EXPECTATION)
        return false;
    expectations[open_expectations++] =
        (struct expectation){wanted, count(wanted), request_checkpoint()};
    SCOPED_LOCK;
    findings_begin_expecting(wanted);
    return true;
}

long expectation_end(struct call *call, const char *kind, finding_counter *count)
{
    enum finding_kind wanted = 0;
    if (!find_kind(kind, &wanted))
        return -1;
    if (!open_expectations || expectations[open_expectations - 1].kind != wanted) {
        log_line("spacesan_expect_end(\"%s\") does not end the innermost expectation", kind);
        return -1;
    }
    struct expectation begun = expectations[--open_expectations];
    if (wanted == FINDING_LEAK)
        report_leaks_since(begun.checkpoint);
    long found = growth(begun.count_before, count(wanted));
    if (call) {
        stack_of(call);
        SCOPED_LOCK;
        findings_end_expecting(call, wanted, found);
    }
    return found;
}
