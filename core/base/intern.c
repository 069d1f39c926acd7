/* A table of strings with a cap on their total size. */
#include "core/base/intern.h"

#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"

enum { MOST_BYTES = 32 << 20 };

struct name {
    struct entry entry;
    char text[];
};

static struct table names;
static size_t bytes;

static const char *intern(const char *text, size_t most_bytes)
{
    ASSERT_LOCKED();
    if (!text)
        return NULL;
    size_t length = strnlen(text, LONGEST_NAME);
    struct name *name = table_find(&names, text, length);
    if (name)
        return name->text;
    if (bytes >= most_bytes) {
        tracking_notice("the limit of 16 MiB of labels or 32 MiB of names was reached; later ones "
                        "are left out");
        return NULL;
    }
    if (text[length])
        tracking_notice("a name was cut to 4096 bytes");
    bytes += sizeof *name + length + 1;
    name = table_obtain(&names, text, length, sizeof *name + length + 1);
    return name ? name->text : NULL;
}

const char *intern_name(const char *text)
{
    return intern(text, MOST_BYTES);
}

const char *intern_label(const char *text)
{
    return intern(text, MOST_BYTES / 2);
}
