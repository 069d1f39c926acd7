/* Matches the modules of a site's stack against owners.supp. */
#include "core/checks/leaks/owners.h"

#include "core/base/lock.h"
#include "core/host/module.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/owner_rules.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

bool owners_include(const struct site *site)
{
    ASSERT_LOCKED();
    const struct stack *stack = site->key.stack;
    const char *key = allocation_kind_has(site->key.kind, TRAIT_MEMORY) ? "leak" : "resource-leak";
    for (size_t i = 0; stack && i < stack_depth(stack); i++) {
        const struct module *module = modules_find(stack->frames[i], stack_modules_version(stack));
        /* A framework does not own what the user's callback allocates. */
        if (module && module->kind == MODULE_INTERPRETER)
            return false;
        if (module && module_matches_rule(module, owners_rules(), key))
            return true;
    }
    return false;
}
