/* A table of strings with a cap on their total size. */
#include "core/names.h"

#include "core/engine.h"
#include "core/table.h"

enum { MOST_BYTES = 32 << 20 };

struct name {
    struct entry entry;
    char text[];
};

static struct table names;
static size_t bytes;

const char *names_intern(const char *text)
{
    if (!text)
        return NULL;
    size_t length = strnlen(text, LONGEST_NAME);
    struct name *name = table_find(&names, text, length);
    if (name)
        return name->text;
    if (bytes >= MOST_BYTES) {
        engine_notice("the limit of 32 MiB of names was reached; later names are left out");
        return NULL;
    }
    if (text[length])
        engine_notice("a name was cut to 4096 bytes");
    bytes += sizeof *name + length + 1;
    name = table_obtain(&names, text, length, sizeof *name + length + 1);
    return name ? name->text : NULL;
}
