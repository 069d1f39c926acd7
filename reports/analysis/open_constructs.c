/* Goes by the call that made the mapping, and by the source where that call is ambiguous. */
#include "reports/analysis/open_constructs.h"

#include "reports/symbols/tokens.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* One test serves C's #pragma and _Pragma, and Fortran's directives in upper or lower case. */
static bool line_is_target_data(const char *line)
{
    const char *sentinel = strcasestr(line, "omp");
    const char *target = sentinel ? strcasestr(sentinel, "target") : NULL;
    const char *rest = target ? target + strlen("target") : "";
    return strncasecmp(rest + strspn(rest, " \t_"), "data", strlen("data")) == 0;
}

static bool source_says_target_data(const struct frame *directive)
{
    char *text = read_source(or_empty(directive->file.bytes));
    if (!text)
        return false;
    char *line = (char *)line_at(text, directive->line.value);
    line[strcspn(line, "\n")] = '\0';
    bool answer = line_is_target_data(line);
    free(text);
    return answer;
}

void open_constructs_excuse(struct finding *finding)
{
    /* LLVM's runtime gets the same call for both directives, until a `target data` has ended. */
    if (same_text(finding->calls[ROLE_AT], "target enter data")) {
        if (!source_says_target_data(stack_top(finding->stacks[ROLE_AT])))
            return;
        finding->calls[ROLE_AT] = finding->calls[ROLE_ALLOCATED] = "target data";
    }
    finding_change_reason(finding, REASON_HELD_AT_EXIT_CONSTRUCT);
    finding->severity = SEVERITY_NOTE;
}
