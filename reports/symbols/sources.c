/* A file is a frame's source if the report knows its contents, or if the frame's binary names it.
 */
#include "reports/symbols/sources.h"

#include "core/base/memo.h"
#include "reports/support/fail.h"
#include "reports/support/index.h"
#include "reports/symbols/frames.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 64 << 20 };

static bool are_records_trusted;

void sources_trust_records(void)
{
    are_records_trusted = true;
}

static FILE *open_file(const char *path, mode_t permissions)
{
    struct stat status;
    bool is_fit = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                  status.st_size <= LARGEST_SOURCE && (status.st_mode & permissions) == permissions;
    return is_fit ? fopen(path, "r") : NULL;
}

static const char *hash_file(const char *path)
{
    FILE *file = open_file(path, 0);
    if (!file)
        return NULL;
    uint64_t hash = 1;
    for (int byte; (byte = getc_unlocked(file)) != EOF;)
        hash = memo_mix(hash, byte);
    fclose(file);
    return storage_format(storage_permanent(), "%016lx", hash);
}

static bool has_source(const struct frame *frame)
{
    return frame->line.value && frame->file.bytes;
}

/* NULL if the frame names no file that can be read. */
static const char *hash_of(const struct frame *frame)
{
    static struct index paths;
    static struct texts hashes;
    if (!has_source(frame))
        return NULL;
    size_t at = index_enter(&paths, format("%s", frame->file.bytes));
    if (at == hashes.count)
        APPEND(storage_permanent(), hashes, hash_file(frame->file.bytes));
    return hashes.items[at];
}

void sources_vouch_for(struct stack stack)
{
    if (stack.count)
        stack.items[0].source_hash = are_records_trusted ? hash_of(&stack.items[0]) : NULL;
}

static bool is_named_by_binary(const struct frame *frame)
{
    if (!frame->path.bytes)
        return false;
    struct known_frames found = frames_at(frames_open(&(struct raw_module){.path = frame->path}),
                                          strtoll(or_empty(frame->offset), NULL, 16));
    FOR_EACH(known, found) {
        if (same_text(known->frame.file.bytes, frame->file.bytes))
            return true;
    }
    return false;
}

/* A binary may have come along with the report, so its word does not open a private file. */
FILE *sources_open(const struct frame *frame)
{
    if (!has_source(frame))
        return NULL;
    if (!frame->source_hash)
        return is_named_by_binary(frame) ? open_file(frame->file.bytes, S_IROTH) : NULL;
    const char *hash = hash_of(frame);
    return hash && same_text(frame->source_hash, hash) ? open_file(frame->file.bytes, 0) : NULL;
}

bool sources_are_misnamed(const struct finding *finding)
{
    for (enum stack_role role = 0; role < ROLE_COUNT; role++) {
        const struct frame *frame = stack_top(finding->stacks[role]);
        FILE *proved = sources_open(frame);
        if (proved)
            fclose(proved);
        else if (frame->language == FRAME_NATIVE && hash_of(frame))
            return true;
    }
    return false;
}
