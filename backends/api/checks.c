/* spacesan.h: what a test suite needs. */
#include "backends/api/api.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/checks/leaks/leaks.h"
#include "core/findings/findings.h"
#include "core/interface/kinds.h"
#include "core/model/blocks.h"
#include "core/stacks/scopes.h"
#include "core/stacks/stacks.h"
#include "shim/delivery/interim.h"

enum { DEEPEST_EXPECTATION = 16 };

static PER_THREAD struct expectation {
    enum finding_kind kind;
    long count, checkpoint;
} expectations[DEEPEST_EXPECTATION];
static PER_THREAD unsigned open_expectations;

int spacesan_region_begin(const char *name)
{
    scope_push(&annotations_backend, name);
    return 1;
}

int spacesan_region_end(void)
{
    scope_pop(&annotations_backend);
    return 1;
}

static bool find_kind(const char *name, enum finding_kind *kind)
{
    *kind = finding_kind_named(name ? name : "");
    if (*kind == FINDING_KIND_COUNT)
        log_line("there is no kind of finding '%s'", name ? name : "");
    return *kind != FINDING_KIND_COUNT;
}

long spacesan_count(const char *kind)
{
    enum finding_kind wanted = ANY_ALARM;
    return !kind || find_kind(kind, &wanted) ? interim_count(wanted) : -1;
}

long spacesan_checkpoint(void)
{
    core_lock();
    long serial = (long)serial_last();
    core_unlock();
    return serial;
}

long spacesan_leaks_since(long checkpoint)
{
    long before = interim_count(FINDING_LEAK);
    core_lock();
    leaks_judge_since(checkpoint);
    core_unlock();
    long after = interim_count(FINDING_LEAK);
    return before < 0 || after < 0 ? -1 : after - before;
}

int spacesan_expect_begin(const char *kind)
{
    enum finding_kind wanted = 0;
    if (!find_kind(kind, &wanted) || open_expectations == DEEPEST_EXPECTATION)
        return 0;
    expectations[open_expectations++] =
        (struct expectation){wanted, interim_count(wanted), spacesan_checkpoint()};
    core_lock();
    findings_begin_expecting(wanted);
    core_unlock();
    return 1;
}

long spacesan_expect_end(const char *kind)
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
        spacesan_leaks_since(begun.checkpoint);
    long count = interim_count(wanted);
    long found = count < 0 || begun.count < 0 ? -1 : count - begun.count;
    IN_ANNOTATION(__func__)
    {
        stack_of(&call);
        core_lock();
        findings_end_expecting(&call, wanted, found);
        core_unlock();
    }
    return found;
}

int spacesan_report(const char *json_path)
{
    return interim_report(json_path, true);
}
