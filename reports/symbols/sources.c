/* A file is a frame's source if the report has its hash, or if the frame's binary names it. */
#include "reports/symbols/sources.h"

#include "core/base/memo.h"
#include "reports/support/fail.h"
#include "reports/support/index.h"
#include "reports/symbols/frames.h"
#include "reports/symbols/locations.h"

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

/* NULL if the frame names no file that can be read. */
static const char *hash_of(const struct frame *frame)
{
    static struct index paths;
    static struct texts hashes;
    if (!frame_has_source(frame))
        return NULL;
    size_t at = index_enter(&paths, format("%s", frame->file.bytes));
    if (at == hashes.count)
        APPEND(storage_permanent(), hashes, hash_file(frame->file.bytes));
    return hashes.items[at];
}

static long long modified_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0
               ? status.st_mtim.tv_sec * 1000LL + status.st_mtim.tv_nsec / 1000000
               : 0;
}

/*
 * Whether the source has changed since it was read: by the compiler before it wrote the binary, or
 * by Python when the process began.
 */
static bool was_edited(const struct frame *frame, long long began)
{
    long long read_at = frame->language == FRAME_PYTHON ? began
                        : frame->path.bytes             ? modified_at(frame->path.bytes)
                                                        : 0;
    return read_at && modified_at(frame->file.bytes) > read_at;
}

void sources_vouch_for(struct stack stack, long long began)
{
    if (!stack.count)
        return;
    /* After a kernel's stub, the next frame is the finding's location. */
    size_t location = (size_t)(location_of_stack(stack) - stack.items);
    for (size_t i = location; i < stack.count && i <= location + 1; i++) {
        struct frame *frame = &stack.items[i];
        bool is_known = are_records_trusted && (i == location || frame_is_own(frame)) &&
                        frame_has_source(frame) && !was_edited(frame, began);
        frame->source_hash = is_known ? hash_of(frame) : NULL;
    }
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

/*
 * A binary may have been sent along with the report, so it can vouch only for a file that everybody
 * may read.
 */
FILE *sources_open(const struct frame *frame)
{
    if (!frame_has_source(frame))
        return NULL;
    if (!frame->source_hash)
        return is_named_by_binary(frame) && !was_edited(frame, 0)
                   ? open_file(frame->file.bytes, S_IROTH)
                   : NULL;
    const char *hash = hash_of(frame);
    return hash && same_text(frame->source_hash, hash) ? open_file(frame->file.bytes, 0) : NULL;
}

bool sources_are_here(const struct frame *frame)
{
    return hash_of(frame);
}

bool sources_are_misnamed(const struct frame *frame)
{
    struct stat status;
    return hash_of(frame) && frame->path.bytes && stat(frame->path.bytes, &status) == 0 &&
           !is_named_by_binary(frame);
}
