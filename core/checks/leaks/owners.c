/* Holds the paths of modules against owners.supp. */
#include "core/checks/leaks/owners.h"

#include "core/base/pattern.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/owner_rules.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

#include <string.h>

enum { LONGEST_PATTERN = 127 };

static bool has_rule(const char *line_start, const struct module *module)
{
    for (const char *rest = owners_rules(); (rest = strstr(rest, line_start));) {
        char pattern[LONGEST_PATTERN + 1] = "";
        rest += strlen(line_start);
        size_t length = strcspn(rest, "\n");
        memcpy(pattern, rest, length < LONGEST_PATTERN ? length : LONGEST_PATTERN);
        if (pattern_matches(pattern, strchr(pattern, '/') ? module->path : basename(module->path)))
            return true;
    }
    return false;
}

bool owners_include(const struct site *site)
{
    static const char *const interpreters[] = {"python", "libpython", NULL};
    const struct stack *stack = site->key.stack;
    const char *line_start =
        allocation_kind_has(site->key.kind, TRAIT_MEMORY) ? "\nleak:" : "\nresource-leak:";
    for (size_t i = 0; stack && i < stack_depth(stack); i++) {
        const struct module *module = modules_find(stack->frames[i], stack_modules_version(stack));
        /* A framework does not own what the Python that it calls goes on to make. */
        if (module && module_is_among(module, interpreters))
            return false;
        if (module && has_rule(line_start, module))
            return true;
    }
    return false;
}
