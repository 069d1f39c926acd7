/* Holds the paths of modules against owners.supp. */
#include "core/owners.h"

#include "core/embed.h"
#include "core/modules.h"
#include "core/pattern.h"
#include "core/sites.h"

enum { LONGEST_PATTERN = 127 };

EMBED(owners_text, DATA_FOLDER "/owners.supp");

const char *owners_rules(void)
{
    return owners_text;
}

static bool has_rule(const char *line_start, const struct module *module)
{
    for (const char *rest = owners_text; (rest = strstr(rest, line_start));) {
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
    const char *line_start = make_is_memory(site->key.make) ? "\nleak:" : "\nresource-leak:";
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
