/* Symbolises stacks, and folds away the frames that are not the program's. */
#include "reports/symbols/folding.h"

#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/symbols/dwarf.h"
#include "reports/symbols/frames.h"
#include "reports/symbols/sources.h"

#include <string.h>

enum { MOST_FRAMES = 2048 };

struct resolver resolver_open(const json_t *modules, json_t *notices)
{
    struct resolver resolver = {json_object(), notices, json_array()};
    FOR_EACH(module, modules) {
        char *index = format("%lld", number_of(module, "index"));
        json_object_set_new(resolver.modules, index, json_copy(module));
        free(index);
    }
    return resolver;
}

void resolver_close(struct resolver *resolver)
{
    json_decref(resolver->modules);
    json_decref(resolver->calls);
}

/* A raw address is [module, address], or [address] alone. */
static const struct object_file *file_of(struct resolver *resolver, const json_t *raw)
{
    char index[24];
    snprintf(index, sizeof index, "%lld", json_integer_value(json_array_get(raw, 0)));
    json_t *module = json_array_size(raw) == 2 ? json_object_get(resolver->modules, index) : NULL;
    if (!module)
        return NULL;
    const struct object_file *file = frames_open(module);
    if (!file->binary && file->path[0] == '/' && !has(module, "is_named")) {
        append_text(resolver->notices, "%s is missing or was rebuilt, so its frames have no names",
                    file->path);
        json_object_set_new(module, "is_named", json_true());
    }
    return file;
}

static json_int_t address_of(const json_t *raw)
{
    return json_integer_value(json_array_get(raw, json_array_size(raw) - 1));
}

/* "cudaMalloc<float>(float**, unsigned long)" was written cudaMalloc, and so were its twins. */
static const char *call_name(struct resolver *resolver, const char *function)
{
    static const char *const endings[] = {"_ptsz", "_ptds", "_spt", "_v2", "_v3", "_v4"};
    size_t length = strcspn(function, "<(@");
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        size_t size = strlen(endings[i]);
        if (length > size && memcmp(function + length - size, endings[i], size) == 0)
            length -= size;
    }
    json_t *name = json_stringn_nocheck(function, length);
    json_array_append_new(resolver->calls, name);
    return json_string_value(name);
}

static bool names_a_call(const char *function)
{
    return *function && function[0] != '_' && strncmp(function, "lib", 3) != 0;
}

/* The compiler gives the call that stands for a pragma any line, or none. */
static void move_to_pragma(json_t *frames, const json_t *pragma)
{
    json_t *frame = json_copy(json_array_get(frames, 0));
    if (!frame)
        return;
    set_text(frame, "function", text_of(pragma, "function"));
    if (strcmp(basename(text_of(frame, "file")), basename(text_of(pragma, "file"))) != 0)
        set_path(frame, "file", text_of(pragma, "file"));
    set_number(frame, "line", number_of(pragma, "line"));
    json_object_del(frame, "column");
    json_object_del(frame, "overloaded");
    json_array_set_new(frames, 0, frame);
}

struct trace {
    const struct frame *frames[MOST_FRAMES];
    size_t count;
    const json_t *pragma;
};

/* Python's frames follow the native ones, and stand for the interpreter and all that called it. */
static void read_trace(struct resolver *resolver, const json_t *raw, struct trace *trace)
{
    const json_t *entries = json_object_get(raw, "frames");
    bool has_python =
        field_is(json_array_get(entries, json_array_size(entries) - 1), "language", "python");
    bool is_in_interpreter = false;
    trace->count = 0;
    trace->pragma = NULL;
    FOR_EACH(entry, entries) {
        bool is_native = !json_is_object(entry);
        if (field_is(entry, "language", "pragma"))
            trace->pragma = entry;
        if (entry == trace->pragma || (is_native && is_in_interpreter))
            continue;
        /* A return address may already belong to the next line; the byte before it is the call's.
         */
        const struct frames *found =
            is_native ? frames_at(file_of(resolver, entry), (json_int_t)(address_of(entry) - 1ULL))
                      : frames_of_source(entry);
        is_in_interpreter |= has_python && is_native && found->items[0].is_interpreter;
        for (size_t i = 0;
             i < found->count && trace->count < MOST_FRAMES && !(is_native && is_in_interpreter);
             i++)
            trace->frames[trace->count++] = &found->items[i];
    }
}

/* No function of the API calls another. Only a header's wrapper does, of much the same name. */
static bool is_of_api(const struct frame *frame, const char *called_api)
{
    const char *function = text_of(frame->json, "function");
    return frame->is_named_like_api &&
           (!called_api || strncmp(function, called_api, strcspn(function, "<(")) == 0);
}

/* Foreign frames lead the stack. Returns the first that is the program's. */
static size_t fold(const struct trace *trace, bool frameworks_too, struct resolved *resolved)
{
    size_t first = 0;
    const char *api = NULL;
    for (size_t i = 0; i < trace->count; i++) {
        const struct frame *frame = trace->frames[i];
        const char *function = text_of(frame->json, "function");
        bool is_vendors = frame->library || frame->is_runtime || is_of_api(frame, api);
        if (!is_vendors && !(frameworks_too && (frame->is_framework || frame->is_plumbing))) {
            if (!frame->is_filler && !frame->is_startup)
                break;
            continue;
        }
        first = i + 1;
        api = frame->is_named_like_api ? function : api;
        resolved->is_in_framework |= !is_vendors;
        if (names_a_call(function) &&
            (is_vendors || (!frame->is_plumbing && strstr(function, "::"))))
            resolved->call = function;
        if (frame->library) {
            resolved->library = frame->library;
            resolved->made_handle = frame->makes_handle;
        }
    }
    return first;
}

struct resolved resolver_stack(struct resolver *resolver, const json_t *raw, json_t *folded)
{
    struct trace trace;
    read_trace(resolver, raw, &trace);
    struct resolved resolved = {json_array(), text_of(raw, "api")};
    size_t end = trace.count, first = fold(&trace, true, &resolved);
    while (end > first && trace.frames[end - 1]->is_startup)
        end--;
    /* A framework's or a runtime's own thread: its frames are better than none. */
    if (first == end && (first = fold(&trace, false, &resolved)) >= end)
        first = 0;
    for (size_t i = end; i-- > 0;) {
        const struct frame *frame = trace.frames[i];
        if (has(frame->json, "language")) /* a package's Python may call the program's own C */
            continue;
        resolved.memory_owner = frame->memory_owner ? frame->memory_owner : resolved.memory_owner;
        resolved.resource_owner =
            frame->resource_owner ? frame->resource_owner : resolved.resource_owner;
    }
    for (size_t i = 0; i < end; i++)
        json_array_append(i < first ? folded : resolved.frames, trace.frames[i]->json);
    if (trace.pragma)
        move_to_pragma(resolved.frames, trace.pragma);
    sources_vouch_for(json_array_get(resolved.frames, 0));
    resolved.call = call_name(resolver, resolved.call);
    return resolved;
}

char *resolver_variable(struct resolver *resolver, const json_t *raw)
{
    const struct object_file *file = file_of(resolver, raw);
    if (!file)
        return format("a thread-local variable");
    char *name = resolver_symbol(resolver, raw);
    return name ? name : format("%s+0x%llx", basename(file->path), address_of(raw));
}

char *resolver_symbol(struct resolver *resolver, const json_t *raw)
{
    const struct object_file *file = file_of(resolver, raw);
    return file && file->binary ? binary_symbol(file->binary, address_of(raw)) : NULL;
}

bool resolver_is_in_library(struct resolver *resolver, const json_t *raw)
{
    const struct object_file *file = file_of(resolver, raw);
    return file && frames_at(file, 0)->items[0].library;
}
