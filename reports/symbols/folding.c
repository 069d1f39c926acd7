/*
 * A raw stack begins inside a runtime, passes through vendor libraries and frameworks, and only
 * then reaches the program. Each address is first looked up, which gives one frame or, with
 * inlining, several. The frames up to the last foreign one that precedes the program's first are
 * then folded away. The outermost of them that has a public name is the call that the program made.
 * The frames that start a process or a thread are cut from the other end. frames.supp says which is
 * which.
 */
#include "reports/symbols/folding.h"

#include "reports/support/fail.h"
#include "reports/symbols/dwarf.h"
#include "reports/symbols/frames.h"
#include "reports/symbols/sources.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FRAMES = 2048 };

static const struct object_file *open_module(struct report *report, const struct raw_module *module)
{
    const struct object_file *file = frames_open(module);
    if (!file->binary && file->path.text[0] == '/') {
        char *notice =
            format("%s is missing or was rebuilt, so its frames have no names", file->path.text);
        texts_add_once(report->storage, &report->notices, notice);
        free(notice);
    }
    return file;
}

/* NULL if no module holds the address. */
static const struct object_file *file_of(struct resolver resolver, struct address address)
{
    FOR_EACH(module, resolver.modules) {
        if (address.has_module && module->index == address.module)
            return open_module(resolver.report, module);
    }
    return NULL;
}

/* The call as the program spelled it: cudaMalloc, for cudaMalloc_ptsz or cudaMalloc<float>(...). */
static const char *call_name(struct storage *storage, const char *function)
{
    size_t length = strcspn(function, "<(@");
    for (const char *const *ending = WORDS("_ptsz", "_ptds", "_spt", "_v2", "_v3", "_v4"); *ending;
         ending++) {
        size_t size = strlen(*ending);
        if (length > size && memcmp(function + length - size, *ending, size) == 0)
            length -= size;
    }
    return storage_format(storage, "%.*s", (int)length, function);
}

static bool names_a_call(const char *function)
{
    return *function && function[0] != '_' && !begins_with(function, "lib");
}

/* The compiler gives the call that stands for a pragma any line, or none. */
static void move_to_pragma(struct frame *frame, const struct frame *pragma)
{
    frame->function = or_empty(pragma->function);
    if (*or_empty(pragma->file.text) &&
        !same_text(basename(or_empty(frame->file.text)), basename(pragma->file.text)))
        frame->file = pragma->file;
    frame->line = optional_of(pragma->line.value);
    frame->column = (struct optional){0};
    frame->overloaded = false;
}

struct trace {
    const struct known_frame *frames[MOST_FRAMES];
    size_t count;
    const struct frame *pragma; /* or NULL */
};

static struct known_frames frames_of(struct resolver resolver, const struct raw_frame *raw)
{
    if (raw->source)
        return frames_of_source(raw->source);
    /* A return address may already belong to the next line; the byte before it is the call's. */
    return frames_at(file_of(resolver, raw->address), raw->address.offset - 1);
}

static enum frame_language language_of(const struct raw_frame *raw)
{
    return raw->source ? raw->source->language : FRAME_NATIVE;
}

/* Python's frames follow the native ones, and stand for the interpreter and all that called it. */
static void read_trace(struct resolver resolver, struct raw_frames raws, struct trace *trace)
{
    bool has_python = raws.count && language_of(&raws.items[raws.count - 1]) == FRAME_PYTHON;
    bool is_in_interpreter = false;
    trace->count = 0;
    trace->pragma = NULL;
    FOR_EACH(raw, raws) {
        bool is_native = raw->address.is_present;
        if (language_of(raw) == FRAME_PRAGMA)
            trace->pragma = raw->source;
        if (language_of(raw) == FRAME_PRAGMA || (is_native && is_in_interpreter))
            continue;
        struct known_frames found = frames_of(resolver, raw);
        if (has_python && is_native && found.items[0].is_interpreter) {
            is_in_interpreter = true;
            continue;
        }
        for (size_t i = 0; i < found.count && trace->count < MOST_FRAMES; i++)
            trace->frames[trace->count++] = &found.items[i];
    }
}

/*
 * Whether the frame is a function of the runtime's API. These do not call each other, so after
 * `called_api` only a header's wrapper of the same name counts.
 */
static bool is_of_api(const struct known_frame *known, const char *called_api)
{
    const char *function = or_empty(known->frame.function);
    return known->is_named_like_api &&
           (!called_api || strncmp(function, called_api, strcspn(function, "<(")) == 0);
}

/* Foreign frames lead the stack. Returns the first that is the program's. */
static size_t fold(const struct trace *trace, bool frameworks_too, struct resolved *resolved)
{
    size_t first = 0;
    const char *api = NULL;
    for (size_t i = 0; i < trace->count; i++) {
        const struct known_frame *known = trace->frames[i];
        const char *function = or_empty(known->frame.function);
        bool is_vendors = known->library || known->is_runtime || is_of_api(known, api);
        if (!is_vendors && !(frameworks_too && (known->is_framework || known->is_plumbing))) {
            if (!known->is_filler && !known->is_startup)
                break;
            continue;
        }
        first = i + 1;
        api = known->is_named_like_api ? function : api;
        resolved->is_in_framework |= !is_vendors;
        if (names_a_call(function) &&
            (is_vendors || (!known->is_plumbing && strstr(function, "::"))))
            resolved->site.call = function;
        if (known->library) {
            resolved->library = known->library;
            resolved->made_handle = known->makes_handle;
        }
    }
    return first;
}

/* The stack of a framework's thread may go on with the Python frames of the thread that waits. */
static size_t skip_thread_start(const struct trace *trace, size_t first, size_t end)
{
    size_t next = first;
    while (next < end && (trace->frames[next]->is_startup || trace->frames[next]->is_filler))
        next++;
    return next < end && trace->frames[next]->frame.language == FRAME_PYTHON ? next : first;
}

/* A program that is itself an installed package has no other frames, and keeps these. */
static size_t skip_packages(const struct trace *trace, size_t first, size_t end)
{
    for (size_t i = first; i < end && trace->frames[i]->frame.language == FRAME_PYTHON; i++)
        if (!trace->frames[i]->is_package)
            return i;
    return first;
}

/* The innermost frame that has an owner decides. */
static void find_owners(const struct trace *trace, size_t end, struct resolved *resolved)
{
    for (size_t i = 0; i < end; i++) {
        const struct known_frame *known = trace->frames[i];
        if (known->frame.language != FRAME_NATIVE) /* a package's Python may call the program's C */
            continue;
        if (!resolved->memory_owner)
            resolved->memory_owner = known->memory_owner;
        if (!resolved->resource_owner)
            resolved->resource_owner = known->resource_owner;
    }
}

/* The part of a trace that a report shows. */
struct shown {
    const struct known_frame *const *frames;
    size_t count;
    const struct frame *via, *pragma; /* either may be NULL */
};

/* Each known frame exists once, so its address identifies it. */
static char *key_of(struct shown shown)
{
    struct text_stream key;
    FILE *out = text_stream_open(&key);
    for (size_t i = 0; i < shown.count; i++)
        fprintf(out, "%p", (const void *)shown.frames[i]);
    fprintf(out, ";%p", (const void *)shown.via);
    if (shown.pragma)
        fprintf(out, ";%lld;%s;%s", shown.pragma->line.value, or_empty(shown.pragma->function),
                or_empty(shown.pragma->file.bytes));
    return text_stream_close(&key);
}

static struct stack stack_of(struct report *report, struct shown shown)
{
    struct stack stack = {.is_present = true};
    RESERVE(report->storage, stack, shown.count);
    for (size_t i = 0; i < shown.count; i++)
        APPEND(report->storage, stack, shown.frames[i]->frame);
    if (shown.via && stack.count)
        stack.items->via =
            storage_format(report->storage, "%s:%lld", basename(or_empty(shown.via->file.text)),
                           shown.via->line.value);
    if (shown.pragma && stack.count)
        move_to_pragma(stack.items, shown.pragma);
    sources_vouch_for(stack, report->process.began.value);
    return stack;
}

struct resolved resolver_stack(struct resolver resolver, const struct raw_stack *raw,
                               struct stack *folded)
{
    struct storage *storage = resolver.report->storage;
    struct trace trace;
    read_trace(resolver, raw->frames, &trace);
    struct resolved resolved = {.site = {.call = or_empty(raw->api), .range = raw->range}};
    size_t end = trace.count, first = fold(&trace, true, &resolved);
    while (end > first && trace.frames[end - 1]->is_startup)
        end--;
    /* On a framework's or a runtime's own thread, its frames are better than none. */
    if (first == end && (first = fold(&trace, false, &resolved)) >= end)
        first = 0;
    find_owners(&trace, end, &resolved);
    first = skip_thread_start(&trace, first, end);
    size_t own = skip_packages(&trace, first, end);
    for (size_t i = 0; folded && i < own && i < end; i++)
        APPEND(storage, *folded, trace.frames[i]->frame);
    struct shown shown = {.frames = trace.frames + own,
                          .count = end > own ? end - own : 0,
                          .via = own > first ? &trace.frames[first]->frame : NULL,
                          .pragma = trace.pragma};
    size_t at = index_enter(&resolver.shared->index, key_of(shown));
    if (at == resolver.shared->stacks.count)
        APPEND(storage, resolver.shared->stacks, stack_of(resolver.report, shown));
    resolved.site.stack = resolver.shared->stacks.items[at];
    if (begins_with(or_empty(raw->api), "MPI_")) /* Fortran's bindings have many odd names */
        resolved.site.call = raw->api;
    resolved.site.call = call_name(storage, resolved.site.call);
    return resolved;
}

const char *resolver_variable(struct resolver resolver, struct address address)
{
    const struct object_file *file = file_of(resolver, address);
    if (!file)
        return "a thread-local variable";
    char *name = resolver_symbol(resolver, address);
    return storage_take_text(resolver.report->storage,
                             name ? name
                                  : format("%s+0x%llx", basename(file->path.text), address.offset));
}

char *resolver_symbol(struct resolver resolver, struct address address)
{
    const struct object_file *file = file_of(resolver, address);
    return file && file->binary ? binary_symbol(file->binary, address.offset) : NULL;
}

bool resolver_is_in_library(struct resolver resolver, struct address address)
{
    const struct object_file *file = file_of(resolver, address);
    return file && frames_at(file, 0).items[0].library;
}
