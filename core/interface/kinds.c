/* Turns the lists of kinds and reasons into tables. */
#include "core/interface/kinds.h"

#include <string.h>

static const struct {
    const char *name;
    enum finding_class class;
} kinds[] = {
#define KIND(kind, name, class) {name, class},
    FINDING_KINDS(KIND)};

static const struct {
    const char *name;
    enum finding_kind kind;
    enum severity severity;
} reasons[] = {
#define REASON(kind, reason, name, severity) {name, FINDING_##kind, SEVERITY_##severity},
    FINDING_REASONS(REASON)};

const char *finding_kind_name(enum finding_kind kind)
{
    return kinds[kind].name;
}

enum finding_class finding_kind_class(enum finding_kind kind)
{
    return kinds[kind].class;
}

enum finding_kind finding_kind_named(const char *name)
{
    enum finding_kind kind = 0;
    while (kind < FINDING_KIND_COUNT && strcmp(kinds[kind].name, name) != 0)
        kind++;
    return kind;
}

const char *finding_reason_name(enum finding_reason reason)
{
    return reasons[reason].name;
}

enum finding_kind finding_reason_kind(enum finding_reason reason)
{
    return reasons[reason].kind;
}

enum severity finding_reason_severity(enum finding_reason reason)
{
    return reasons[reason].severity;
}

enum finding_reason finding_reason_named(enum finding_kind kind, const char *name)
{
    enum finding_reason reason = 0;
    while (reason < REASON_COUNT &&
           (reasons[reason].kind != kind || strcmp(reasons[reason].name, name) != 0))
        reason++;
    return reason;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"error", "warning", "advice", "note", "suspect"};
    return names[severity];
}
