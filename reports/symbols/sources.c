/* A file is a frame's source if the report knows its contents, or if the frame's binary names it.
 */
#include "reports/symbols/sources.h"

#include "core/base/memo.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/symbols/frames.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 64 << 20 };

static bool are_records_trusted;

void sources_trust_records(void)
{
    are_records_trusted = true;
}

static FILE *open_file(const json_t *frame, mode_t permissions)
{
    struct stat status;
    char *path = path_of(frame, "file");
    bool is_fit = number_of(frame, "line") && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                  status.st_size <= LARGEST_SOURCE && (status.st_mode & permissions) == permissions;
    FILE *file = is_fit ? fopen(path, "r") : NULL;
    free(path);
    return file;
}

/* NULL if the file cannot be read. */
static const char *hash_of(const json_t *frame)
{
    static json_t *hashes;
    hashes = hashes ? hashes : json_object();
    char *path = path_of(frame, "file");
    FILE *file = has(hashes, path) ? NULL : open_file(frame, 0);
    if (file) {
        uint64_t hash = 1;
        for (int byte; (byte = getc_unlocked(file)) != EOF;)
            hash = memo_mix(hash, byte);
        json_object_set_new_nocheck(hashes, path, json_sprintf("%016lx", hash));
        fclose(file);
    }
    const char *hash = json_string_value(json_object_get(hashes, path));
    free(path);
    return hash;
}

void sources_vouch_for(json_t *frame)
{
    json_object_del(frame, "source_hash");
    if (are_records_trusted && has(frame, "line"))
        set_text(frame, "source_hash", hash_of(frame));
}

static bool is_named_by_binary(const json_t *frame)
{
    json_t *module = json_object();
    char *path = path_of(frame, "path"), *wanted = path_of(frame, "file");
    set_path(module, "path", path);
    const struct frames *found =
        frames_at(frames_open(module), strtoll(text_of(frame, "offset"), NULL, 16));
    bool is_named = false;
    for (size_t i = 0; i < found->count; i++) {
        char *file = path_of(found->items[i].json, "file");
        is_named |= strcmp(file, wanted) == 0;
        free(file);
    }
    free(wanted);
    free(path);
    json_decref(module);
    return is_named;
}

/* A binary may have come along with the report, so its word does not open a private file. */
FILE *sources_open(const json_t *frame)
{
    if (!has(frame, "source_hash"))
        return has(frame, "line") && is_named_by_binary(frame) ? open_file(frame, S_IROTH) : NULL;
    const char *hash = hash_of(frame);
    return hash && field_is(frame, "source_hash", hash) ? open_file(frame, 0) : NULL;
}

bool sources_are_misnamed(const json_t *stacks)
{
    const char *role = NULL;
    json_t *stack = NULL;
    json_object_foreach((json_t *)stacks, role, stack) {
        const json_t *frame = json_array_get(stack, 0);
        FILE *proved = sources_open(frame);
        if (proved)
            fclose(proved);
        else if (has(frame, "line") && !has(frame, "language") && hash_of(frame))
            return true;
    }
    return false;
}
