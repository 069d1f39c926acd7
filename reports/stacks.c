/* Symbolises stacks, and folds away the frames that are not the program's. */
#include "reports/stacks.h"

#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/patterns.h"
#include "reports/symbols.h"

#include <string.h>

struct module {
    const json_t *description;
    struct binary *binary;
    bool opened;
};

struct resolver {
    json_t *notices;
    json_t *frames; /* by "module+address" */
    json_t *calls;  /* owns the names that were handed out */
    size_t count;
    struct module modules[];
};

struct resolver *resolver_open(const json_t *modules, json_t *notices)
{
    size_t count = json_array_size(modules);
    struct resolver *resolver = must(calloc(1, sizeof *resolver + count * sizeof(struct module)));
    *resolver = (struct resolver){notices, json_object(), json_array(), count};
    FOR_EACH(module, modules) {
        if ((size_t)number_of(module, "index") < count)
            resolver->modules[number_of(module, "index")].description = module;
    }
    return resolver;
}

/* A raw address is [module, address], or [address] alone. */
static struct module *module_of(struct resolver *resolver, const json_t *raw)
{
    size_t index = json_integer_value(json_array_get(raw, 0));
    if (json_array_size(raw) != 2 || index >= resolver->count)
        return NULL;
    struct module *module = &resolver->modules[index];
    const char *path = text_of(module->description, "path");
    if (!module->opened && path[0] == '/') {
        module->binary = binary_open(path, text_of(module->description, "build_id"));
        if (!module->binary)
            json_array_append_new(
                resolver->notices,
                json_sprintf("%s is missing or was rebuilt, so its frames have no names", path));
    }
    module->opened = true;
    return module;
}

static json_int_t address_of(const json_t *raw)
{
    return json_integer_value(json_array_get(raw, json_array_size(raw) - 1));
}

static json_t *symbolise(struct resolver *resolver, const json_t *raw)
{
    const struct module *module = module_of(resolver, raw);
    /* A return address may already belong to the next line; the byte before it is the call's. */
    json_int_t address = address_of(raw) - 1;
    json_t *frames =
        module && module->binary ? binary_frames(module->binary, address) : json_pack("[{}]");
    FOR_EACH(frame, frames) {
        if (module) {
            set_text(frame, "module", basename(text_of(module->description, "path")));
            set_text(frame, "path", text_of(module->description, "path"));
        }
        json_object_set_new(frame, "offset", json_sprintf("0x%llx", address));
    }
    return frames;
}

static const json_t *frames_at(struct resolver *resolver, const json_t *raw)
{
    char key[48];
    snprintf(key, sizeof key, "%lld+%llx", json_integer_value(json_array_get(raw, 0)),
             address_of(raw));
    if (!has(resolver->frames, key))
        json_object_set_new(resolver->frames, key, symbolise(resolver, raw));
    return json_object_get(resolver->frames, key);
}

static const json_t *rule_for(const json_t *frame, const char *kind)
{
    return patterns_match_frame(patterns_built_in(), kind, frame);
}

static bool is_runtime(const json_t *frame)
{
    const json_t *api = has(frame, "line") ? NULL : rule_for(frame, "api");
    return rule_for(frame, "runtime") ||
           (api && pattern_matches(text_of(api, "pattern"), text_of(frame, "function")));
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
    json_t *name = json_stringn(function, length);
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
        set_text(frame, "file", text_of(pragma, "file"));
    set_number(frame, "line", number_of(pragma, "line"));
    json_object_del(frame, "column");
    json_array_set_new(frames, 0, frame);
}

struct resolved resolver_stack(struct resolver *resolver, const json_t *raw)
{
    json_t *all = json_array();
    json_t *pragma = NULL;
    FOR_EACH(address, json_object_get(raw, "frames")) {
        if (json_is_object(address))
            pragma = address;
        else
            json_array_extend(all, (json_t *)frames_at(resolver, address));
    }

    /* Foreign frames lead the stack. Those without names may lie between them. */
    struct resolved resolved = {json_array(), text_of(raw, "api"), NULL, false};
    size_t first = 0, end = json_array_size(all);
    FOR_EACH(frame, all) {
        const json_t *library = rule_for(frame, "library");
        if (!library && !is_runtime(frame)) {
            if (has(frame, "function") && !rule_for(frame, "startup"))
                break;
            continue;
        }
        first = frame_index + 1;
        if (names_a_call(text_of(frame, "function")))
            resolved.call = text_of(frame, "function");
        if (library) {
            resolved.library = text_of(library, "owner");
            resolved.made_handle = rule_for(frame, "handle");
        }
    }
    while (end > first && rule_for(json_array_get(all, end - 1), "startup"))
        end--;
    if (first == end) /* a runtime's own thread: its frames are better than none */
        first = 0;
    for (size_t i = first; i < end; i++)
        json_array_append(resolved.frames, json_array_get(all, i));
    if (pragma)
        move_to_pragma(resolved.frames, pragma);
    resolved.call = call_name(resolver, resolved.call);
    json_decref(all);
    return resolved;
}

char *resolver_variable(struct resolver *resolver, const json_t *raw)
{
    const struct module *module = module_of(resolver, raw);
    if (!module)
        return format("a thread-local variable");
    char *name = resolver_symbol(resolver, raw);
    return name ? name
                : format("%s+0x%llx", basename(text_of(module->description, "path")),
                         address_of(raw));
}

char *resolver_symbol(struct resolver *resolver, const json_t *raw)
{
    const struct module *module = module_of(resolver, raw);
    return module && module->binary ? binary_symbol(module->binary, address_of(raw)) : NULL;
}

bool resolver_is_in_library(struct resolver *resolver, const json_t *raw)
{
    const struct module *module = module_of(resolver, raw);
    json_t *frame = json_object();
    set_text(frame, "module", module ? basename(text_of(module->description, "path")) : NULL);
    bool is_library = rule_for(frame, "library");
    json_decref(frame);
    return is_library;
}
