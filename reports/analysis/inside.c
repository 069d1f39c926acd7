/* A kernel's PTX has the mangled names of its functions and arrays. */
#include "reports/analysis/inside.h"

#include "reports/symbols/cxx_names.h"
#include "reports/symbols/dwarf.h"
#include "reports/symbols/locations.h"
#include "reports/symbols/sources.h"

#include <string.h>

/* nvcc puts a file's own functions into a namespace that it makes up. */
static const char *function_name(struct storage *storage, const char *symbol)
{
    const char *name = symbol ? storage_take_text(storage, demangle(symbol)) : NULL;
    const char *rest = name && begins_with(name, "_INTERNAL_") ? strstr(name, "::") : NULL;
    return rest ? rest + strlen("::") : name;
}

static struct stack stack_of(struct report *report, struct raw_frames raws)
{
    struct storage *storage = report->storage;
    struct stack stack = {.is_present = true};
    FOR_EACH(raw, raws) {
        const struct frame *source = raw->source ? raw->source : &(struct frame){0};
        APPEND(storage, stack,
               (struct frame){.function = function_name(storage, source->function),
                              .inlined = raw != &raws.items[raws.count - 1],
                              .file = source->file.bytes ? path_of(storage, source->file.bytes)
                                                         : (struct path){0},
                              .line = source->line});
    }
    sources_vouch_for(stack, report->process.began.value);
    return stack;
}

/* A function's own array is called as in sum(float*)::tile. */
static const char *array_name(struct storage *storage, const char *symbol)
{
    const char *name = storage_take_text(storage, demangle(symbol));
    return strchr(name, ')') && strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

/* A kernel on the CPU has a native stack, of which the frames in its image are kept. */
static struct stack stack_on_cpu(struct resolver resolver, const struct raw_stack *raw)
{
    struct storage *storage = resolver.report->storage;
    struct stack whole = resolver_stack(resolver, raw, NULL).site.stack;
    struct stack kept = {.is_present = true};
    FOR_EACH(frame, whole) {
        APPEND(storage, kept, *frame);
        if (strstr(or_empty(frame->function), "__omp_offloading_")) {
            kept.items[kept.count - 1].function =
                storage_take_text(storage, stable_name(frame->function, false));
            return kept;
        }
    }
    return whole;
}

void inside_resolve(struct resolver resolver, const struct raw_finding *raw,
                    struct finding *finding)
{
    struct report *report = resolver.report;
    if (finding->reason == REASON_KERNEL_FAULT_ON_CPU) {
        finding->stacks[ROLE_INSIDE] = stack_on_cpu(resolver, &raw->stacks[ROLE_INSIDE]);
        return;
    }
    for (enum stack_role role = ROLE_INSIDE; role < ROLE_AT; role++)
        if (raw->stacks[role].frames.is_present)
            finding->stacks[role] = stack_of(report, raw->stacks[role].frames);
    /* The host's stub of a kernel has the kernel's name and line, and would pass for the launch. */
    struct stack *launch = &finding->stacks[ROLE_AT];
    if (finding->stacks[ROLE_INSIDE].is_present && launch->count > 1 &&
        same_text(launch->items->function, finding->kernel))
        *launch = stack_of_callers(*launch);
    if (finding->stacks[ROLE_INSIDE].is_present && finding->label && !finding->subject)
        finding->label = array_name(report->storage, finding->label);
}

static bool is_at_same_line(const struct finding *read, const struct finding *race)
{
    return stacks_are_equal(read->stacks[ROLE_INSIDE], race->stacks[ROLE_INSIDE]) ||
           stacks_are_equal(read->stacks[ROLE_INSIDE], race->stacks[ROLE_OTHER_INSIDE]);
}

/* The findings are in the order in which they happened. */
static bool has_cause(const struct finding *read, struct findings findings)
{
    FOR_EACH(cause, findings) {
        if (stacks_are_equal(cause->stacks[ROLE_AT], read->stacks[ROLE_AT]) &&
            (cause->kind == FINDING_KERNEL_RACE
                 ? is_at_same_line(read, cause)
                 : cause->reason == REASON_OUT_OF_BOUNDS_INSIDE_ARRAY && cause < read))
            return true;
    }
    return false;
}

/* Whether the kernel was caught at the access that the warning on its launch only feared. */
static bool was_caught_inside(const struct finding *warning, struct findings findings)
{
    struct stack launch = stack_without_stub(warning->stacks[ROLE_AT], warning->kernel);
    FOR_EACH(error, findings) {
        if (error->severity == SEVERITY_ERROR && error->stacks[ROLE_INSIDE].is_present &&
            error->kind == warning->kind && same_text(error->kernel, warning->kernel) &&
            stacks_are_equal(stack_without_stub(error->stacks[ROLE_AT], error->kernel), launch) &&
            stacks_are_equal(error->stacks[ROLE_ALLOCATED], warning->stacks[ROLE_ALLOCATED]))
            return true;
    }
    return false;
}

static bool is_mere_effect(const struct finding *finding, struct findings findings)
{
    if (finding->reason == REASON_UNINITIALIZED_READ_SHARED)
        return has_cause(finding, findings);
    return finding->severity == SEVERITY_WARNING && finding->kernel &&
           !finding->stacks[ROLE_INSIDE].is_present && was_caught_inside(finding, findings);
}

void inside_drop_mere_effects(struct findings *findings)
{
    for (size_t i = findings->count; i-- > 0;)
        if (is_mere_effect(&findings->items[i], *findings))
            REMOVE(*findings, i);
}
