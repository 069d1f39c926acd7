/* Each file is read once, and each address looked up once, however many ranks name it. */
#include "reports/symbols/frames.h"

#include "core/base/pattern.h"
#include "core/interface/record_format.h"
#include "reports/support/fail.h"
#include "reports/support/index.h"
#include "reports/symbols/dwarf.h"
#include "reports/symbols/rules.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct index file_index, frame_index;
static DECLARE_LIST(object_files, const struct object_file *) files;
static DECLARE_LIST(addresses, struct known_frames) addresses;

/* Opens a file that the record holds as hexadecimal. libdw opens its own descriptor for it. */
static struct binary *open_image(const char *image_hex, const char *build_id)
{
    size_t size = 0;
    char *image = bytes_of_hex(image_hex, &size);
    int file = memfd_create("image", MFD_CLOEXEC);
    char *path = format("/proc/self/fd/%d", file);
    bool is_written = file >= 0 && write(file, image, size) == (ssize_t)size;
    struct binary *binary = is_written ? binary_open(path, build_id) : NULL;
    if (file >= 0)
        close(file);
    free(path);
    free(image);
    return binary;
}

/* Without a build id, only its size and time show that a file is still the same. */
static bool may_be_original(const struct raw_module *module)
{
    const char *path = module->path.bytes;
    struct stat status;
    return path[0] == '/' && !begins_with(path, "/proc/") &&
           (*or_empty(module->build_id) || !module->stamp.is_set ||
            (stat(path, &status) == 0 && file_stamp(&status) == (uint64_t)module->stamp.value));
}

static struct binary *open_module(const struct raw_module *module)
{
    const char *build_id = or_empty(module->build_id);
    struct binary *binary =
        may_be_original(module) ? binary_open(module->path.bytes, build_id) : NULL;
    if (!binary && module->copy.bytes)
        return binary_open(module->copy.bytes, build_id);
    if (!binary && module->image_hex)
        return open_image(module->image_hex, build_id);
    return binary;
}

const struct object_file *frames_open(const struct raw_module *module)
{
    const char *build_id = or_empty(module->build_id);
    size_t at =
        index_enter(&file_index, format("%s %lld %s", build_id, *build_id ? 0 : module->stamp.value,
                                        module->path.bytes));
    if (at == files.count) {
        struct storage *storage = storage_permanent();
        struct object_file file = {path_of(storage, module->path.bytes), open_module(module)};
        APPEND(storage, files, storage_copy(storage, &file, sizeof file));
    }
    return files.items[at];
}

static const char *owner_by_rule(enum rule_kind kind, const struct frame *frame)
{
    const struct rule *rule = rules_built_in(kind, frame);
    return rule ? or_empty(rule->owner) : NULL;
}

static struct known_frame classify(const struct frame *frame)
{
    const struct rule *api = frame->line.is_set ? NULL : rules_built_in(RULE_API, frame);
    return (struct known_frame){
        .frame = *frame,
        .is_runtime = rules_built_in(RULE_RUNTIME, frame),
        .is_named_like_api = api && pattern_matches(api->pattern, or_empty(frame->function)),
        .is_framework = rules_built_in(RULE_FRAMEWORK, frame),
        .is_plumbing = rules_built_in(RULE_PLUMBING, frame),
        .is_package = frame->language == FRAME_PYTHON && rules_built_in(RULE_PACKAGE, frame),
        .is_filler = !frame->function || rules_built_in(RULE_FILLER, frame),
        .is_interpreter = rules_built_in(RULE_INTERPRETER, frame),
        .is_startup = rules_built_in(RULE_STARTUP, frame),
        .makes_handle = rules_built_in(RULE_HANDLE, frame),
        .library = owner_by_rule(RULE_LIBRARY, frame),
        .memory_owner = owner_by_rule(RULE_MEMORY_OWNER, frame),
        .resource_owner = owner_by_rule(RULE_RESOURCE_OWNER, frame)};
}

static struct known_frames look_up(const struct object_file *file, long long address)
{
    struct storage *storage = storage_permanent();
    struct frame nameless = {0};
    struct stack stack = file && file->binary ? binary_frames(storage, file->binary, address)
                                              : (struct stack){.items = &nameless, .count = 1};
    struct known_frames known = {0};
    FOR_EACH(frame, stack) {
        if (file) {
            frame->module = basename(file->path.text);
            frame->path = file->path;
        }
        frame->offset = storage_format(storage, "0x%llx", address);
        APPEND(storage, known, classify(frame));
    }
    return known;
}

struct known_frames frames_at(const struct object_file *file, long long address)
{
    size_t at = index_enter(&frame_index, format("%p %llx", (const void *)file, address));
    if (at == addresses.count)
        APPEND(storage_permanent(), addresses, look_up(file, address));
    return addresses.items[at];
}

struct known_frames frames_of_source(const struct frame *source)
{
    size_t at =
        index_enter(&frame_index, format("line %lld %s %s", source->line.value,
                                         or_empty(source->function), or_empty(source->file.bytes)));
    if (at == addresses.count) {
        struct storage *storage = storage_permanent();
        struct frame frame = {.function = storage_text(storage, source->function),
                              .file = path_of(storage, source->file.bytes),
                              .line = source->line,
                              .language = source->language};
        struct known_frames known = {0};
        APPEND(storage, known, classify(&frame));
        APPEND(storage, addresses, known);
    }
    return addresses.items[at];
}
