/* Each file is read once, and each address looked up once, however many ranks name it. */
#include "reports/symbols/frames.h"

#include "core/base/pattern.h"
#include "core/interface/record_format.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/symbols/dwarf.h"
#include "reports/symbols/rules.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <uthash.h>

static struct known {
    char *key;
    const void *value;
    UT_hash_handle hh;
} * cache;

/* Takes the key over. */
static struct known *known_as(char *key)
{
    struct known *known = NULL;
    HASH_FIND_STR(cache, key, known);
    if (known) {
        free(key);
        return known;
    }
    known = must(calloc(1, sizeof *known));
    known->key = key;
    HASH_ADD_KEYPTR(hh, cache, key, strlen(key), known);
    return known;
}

/* The binary keeps its own descriptor. */
static struct binary *open_image(const json_t *module)
{
    size_t size = 0;
    char *image = bytes_of(module, "image", &size);
    int file = image ? memfd_create("image", MFD_CLOEXEC) : -1;
    char *path = format("/proc/self/fd/%d", file);
    struct binary *binary = file >= 0 && write(file, image, size) == (ssize_t)size
                                ? binary_open(path, text_of(module, "build_id"))
                                : NULL;
    if (file >= 0)
        close(file);
    free(path);
    free(image);
    return binary;
}

/* Without a build id, only its size and time show that a file is still the same. */
static bool may_be_original(const json_t *module, const char *path)
{
    struct stat status;
    return path[0] == '/' && strncmp(path, "/proc/", strlen("/proc/")) != 0 &&
           (*text_of(module, "build_id") || !has(module, "stamp") ||
            (stat(path, &status) == 0 &&
             file_stamp(&status) == (uint64_t)number_of(module, "stamp")));
}

static struct binary *open_module(const json_t *module, const char *path)
{
    const char *build_id = text_of(module, "build_id");
    char *copy = path_of(module, "copy");
    struct binary *binary = may_be_original(module, path) ? binary_open(path, build_id) : NULL;
    if (!binary)
        binary = *copy ? binary_open(copy, build_id) : open_image(module);
    free(copy);
    return binary;
}

const struct object_file *frames_open(const json_t *module)
{
    const char *build_id = text_of(module, "build_id");
    struct known *known =
        known_as(format("file %s %lld %s %s", build_id, *build_id ? 0 : number_of(module, "stamp"),
                        text_of(module, "path_hex"), text_of(module, "path")));
    if (!known->value) {
        struct object_file *file = must(malloc(sizeof *file));
        file->path = path_of(module, "path");
        file->binary = open_module(module, file->path);
        known->value = file;
    }
    return known->value;
}

static const char *owner_by_rule(const char *kind, const json_t *frame)
{
    const json_t *rule = patterns_built_in(kind, frame);
    return rule ? text_of(rule, "owner") : NULL;
}

static struct frame classify(json_t *frame)
{
    const json_t *api = has(frame, "line") ? NULL : patterns_built_in("api", frame);
    return (struct frame){
        json_incref(frame),
        .is_runtime = patterns_built_in("runtime", frame),
        .is_named_like_api =
            api && pattern_matches(text_of(api, "pattern"), text_of(frame, "function")),
        .is_framework = patterns_built_in("framework", frame),
        .is_plumbing = patterns_built_in("plumbing", frame),
        .is_filler = !has(frame, "function") || patterns_built_in("filler", frame),
        .is_interpreter = patterns_built_in("interpreter", frame),
        .is_startup = patterns_built_in("startup", frame),
        .makes_handle = patterns_built_in("handle", frame),
        .library = owner_by_rule("library", frame),
        .memory_owner = owner_by_rule("leak", frame),
        .resource_owner = owner_by_rule("resource-leak", frame)};
}

/* Takes the list over. */
static const struct frames *classify_all(json_t *list)
{
    struct frames *frames =
        must(calloc(1, sizeof *frames + json_array_size(list) * sizeof(struct frame)));
    FOR_EACH(frame, list) {
        frames->items[frames->count++] = classify(frame);
    }
    json_decref(list);
    return frames;
}

const struct frames *frames_at(const struct object_file *file, json_int_t address)
{
    struct known *known = known_as(format("%p %llx", (const void *)file, address));
    if (known->value)
        return known->value;
    json_t *list = file && file->binary ? binary_frames(file->binary, address) : json_pack("[{}]");
    FOR_EACH(frame, list) {
        set_text(frame, "module", file ? basename(file->path) : NULL);
        set_path(frame, "path", file ? file->path : NULL);
        json_object_set_new(frame, "offset", json_sprintf("0x%llx", address));
    }
    return known->value = classify_all(list);
}

const struct frames *frames_of_source(const json_t *source)
{
    struct known *known = known_as(format("line %lld %s %s", number_of(source, "line"),
                                          text_of(source, "function"), text_of(source, "file")));
    if (!known->value)
        known->value = classify_all(json_pack("[o]", json_deep_copy(source)));
    return known->value;
}
