/* Recognises a module by the name of its file. */
#include "core/host/module.h"

#include "core/base/embed.h"
#include "core/base/pattern.h"
#include "core/base/writer.h"

#include <string.h>

EMBED(known_libraries, DATA_FOLDER "/host/libraries.txt");

enum module_kind module_classify(const struct module *module)
{
    static const char *const keys[MODULE_KIND_COUNT] = {
        [MODULE_COMMUNICATOR] = "communicator",
        [MODULE_MPI] = "mpi",
        [MODULE_TRANSPORT] = "transport",
        [MODULE_INTERPRETER] = "interpreter",
        [MODULE_LIBC] = "libc",
        [MODULE_ALLOCATOR] = "allocator",
    };
    for (enum module_kind kind = 0; kind < MODULE_KIND_COUNT; kind++)
        if (keys[kind] && module_matches_rule(module, known_libraries, keys[kind]))
            return kind;
    return MODULE_ORDINARY;
}

bool module_is_among(const struct module *module, const char *const *prefixes)
{
    const char *name = basename(module->path);
    for (; prefixes && *prefixes; prefixes++)
        if (strncmp(name, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

bool module_matches_rule(const struct module *module, const char *rules, const char *key)
{
    char line_start[32], pattern[128];
    struct writer out = writer_open(line_start, sizeof line_start, WRITER_NO_FILE);
    writer_format(&out, "\n%s:", key);
    for (const char *rest = rules; (rest = strstr(rest, line_start));) {
        rest += strlen(line_start);
        out = writer_open(pattern, sizeof pattern, WRITER_NO_FILE);
        writer_bytes(&out, rest, strcspn(rest, "\n"));
        if (pattern_matches(pattern, strchr(pattern, '/') ? module->path : basename(module->path)))
            return true;
    }
    return false;
}
