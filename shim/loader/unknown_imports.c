/* A name that spacesan does not export cannot be interposed, so the import's slot is rewritten. */
#include "shim/loader/unknown_imports.h"

#include "core/base/compiler.h"
#include "core/base/forks.h"
#include "shim/loader/hook_table.h"
#include "shim/loader/imports.h"
#include "shim/loader/unknown_calls.h"

#include <stdatomic.h>
#include <stddef.h>

struct imports {
    struct import items[64];
    size_t count;
};

static void collect(const struct import *import, void *data)
{
    struct imports *imports = data;
    if (unknown_call_matters(import->name) && !hook_named(import->name) &&
        imports->count < LENGTH(imports->items))
        imports->items[imports->count++] = *import;
}

void unknown_imports_relay(void)
{
    static atomic_bool has_begun;
    if (atomic_exchange(&has_begun, true))
        return;
    struct imports imports = {.count = 0};
    WITHOUT_FORK;
    imports_visit(collect, &imports);
    for (const struct import *each = imports.items; each < imports.items + imports.count; each++) {
        void *real = hook_find_next(each->name, NULL),
             *wrapper = unknown_call_wrap(each->name, real);
        if (wrapper != real)
            import_redirect(each, real, wrapper);
    }
}
