/* Hooks on the calls that clang makes of target constructs. */
#include "backends/openmp/constructs.h"
#include "backends/openmp/hooks.h"
#include "backends/openmp/llvm_images.h"
#include "backends/openmp/regions.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/writer.h"
#include "shim/loader/hook_table.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* ident_t. With -g the text is ";file;function;line;column;;". */
struct location_text {
    int32_t reserved[4];
    const char *text;
};

struct maps {
    uint32_t count;
    void **bases, **begins;
    int64_t *sizes, *types;
    void **names, **mappers;
};

/* How KernelArgsTy begins. */
struct region {
    uint32_t version, count;
    void **bases, **begins;
    int64_t *sizes, *types;
    void **names, **mappers;
    uint64_t trip_count, flags; /* the flags from version 2; the lowest is nowait */
};

enum {
    TYPE_DIRECTIONS = 0xf, /* to, from, always and delete, as in items.h */
    TYPE_POINTER_AND_OBJECT = 0x10,
    TYPE_PRIVATE = 0x80,
    TYPE_LITERAL = 0x100,
    TYPE_IMPLICIT = 0x200,
    TYPE_PRESENT = 0x1000,
    TYPE_HOLD = 0x2000,
    TYPE_ATTACH = 0x4000,
};
static const uint64_t type_strided = 0x100000000000, type_member_of = 0xffff000000000000;

/* The field of a location's or a name's text that follows this many semicolons. */
static const char *field(const char *text, int index, int *length)
{
    for (; index > 0 && strchr(text, ';'); index--)
        text = strchr(text, ';') + 1;
    *length = (int)strcspn(text, ";");
    return text;
}

static const char *copy_field(char *into, size_t capacity, const char *text, int index)
{
    int length = 0;
    struct writer out = writer_open(into, capacity, WRITER_NO_FILE);
    const char *start = field(text, index, &length);
    writer_bytes(&out, start, length);
    return into;
}

static const struct source *source_of(const struct location_text *location)
{
    char file[PATH_MAX], function[512];
    int length = 0;
    const char *text = location && location->text ? location->text : "";
    long line = strtol(field(text, 3, &length), NULL, 10);
    if (line <= 0)
        return NULL;
    if (strcmp(copy_field(file, sizeof file, text, 1), "FIRModule") == 0) /* flang 19 names none */
        *file = '\0';
    return call_source_of(
        (struct source){.function = copy_field(function, sizeof function, text, 2),
                        .file = file,
                        .line = line,
                        .language = SOURCE_PRAGMA});
}

/* The section of a strided update is a list of these, outermost first, the element last. */
struct dimension {
    uint64_t offset, count, stride;
};

static void read_strides(struct item *item, const void *base, const struct dimension *dimensions,
                         int64_t count)
{
    size_t first = 0, reach = dimensions[count - 1].count * dimensions[count - 1].stride;
    item->element_size = reach;
    item->elements = 1;
    for (const struct dimension *each = dimensions; each < dimensions + count - 1; each++) {
        first += each->offset * each->stride;
        reach += (each->count - 1) * each->stride;
        item->elements *= each->count;
    }
    item->host = (uintptr_t)base + first;
    item->size = item->elements ? reach : 0;
}

/* clang's text is ";name;file;...", and flang's ";file;name;...". A file has a dot or a slash. */
static void read_name(struct item *item, const char *text)
{
    int length = 0;
    const char *second = field(text, 2, &length);
    bool is_file = memchr(second, '.', length) || memchr(second, '/', length);
    item->name = field(text, is_file || !length ? 1 : 2, &item->name_length);
    if (strncmp(item->name, "unknown;", 8) == 0 || strncmp(text, ";unknown;", 9) == 0)
        item->name = NULL;
}

/*
 * For `in_reduction`, clang gives a region the host's record of the taskgroup, which the device
 * never reads. Only its name tells it from a pointer that the program has forgotten to map. The
 * name lies within clang's text, where a semicolon ends it.
 */
static bool is_taskgroup(const struct item *item)
{
    return item->name && strncmp(item->name, ".task_red.;", strlen(".task_red.;")) == 0;
}

static unsigned flags_of(int64_t type, int64_t size)
{
    unsigned flags = type & TYPE_DIRECTIONS;
    bool is_member = type & type_member_of && !(type & TYPE_POINTER_AND_OBJECT);
    flags &= is_member ? ~MAP_DELETE : ~0; /* only the entry of the whole struct counts */
    flags |= is_member || type & (TYPE_PRESENT | TYPE_HOLD) ? MAP_SPECIAL : 0;
    flags |= type & TYPE_IMPLICIT ? MAP_IMPLICIT : 0;
    return flags | (type & TYPE_LITERAL ? MAP_LITERAL : size == 0 ? MAP_POINTER : 0);
}

static void add_map(struct construct *construct, const void *base, const void *begin, int64_t size,
                    int64_t type, const char *name)
{
    struct item item = {.host = (uintptr_t)begin, .size = size, .flags = flags_of(type, size)};
    if (type & (TYPE_POINTER_AND_OBJECT | TYPE_PRIVATE | TYPE_ATTACH))
        regions_note_attachment();
    if (type & TYPE_PRIVATE && type & MAP_TO) {
        construct->private_bytes += size;
        construct_add(construct,
                      (struct item){.host = item.host, .size = size, .flags = MAP_PRIVATE});
    }
    if (type & (TYPE_POINTER_AND_OBJECT | TYPE_ATTACH) && construct->kind != CONSTRUCT_UPDATE)
        construct_add(
            construct,
            (struct item){.host = (uintptr_t)base, .base = item.host, .flags = MAP_ATTACH});
    if (type & (TYPE_PRIVATE | TYPE_ATTACH))
        return;
    /* For what a member points to, the base is the address of that pointer. */
    item.base = type & TYPE_POINTER_AND_OBJECT ? *(const uintptr_t *)base : (uintptr_t)base;
    if (type & type_strided && size > 0)
        read_strides(&item, base, begin, size);
    if (name)
        read_name(&item, name);
    if (!is_taskgroup(&item))
        construct_add(construct, item);
}

/* A declare mapper is a function that lists the parts of a variable through the two hooks below. */
typedef void mapper(void *list, void *base, void *begin, int64_t size, int64_t type, void *name);
static PER_THREAD struct construct *being_listed;

HOOK(openmp_backend, void, 0, HOOK_PASSIVE, __tgt_push_mapper_component, (void *, list),
     (void *, base), (void *, begin), (int64_t, size), (int64_t, type), (void *, name))
{
    if (list == being_listed)
        add_map(list, base, begin, size, type, name);
    else
        FORWARD_VOID(list, base, begin, size, type, name);
}

HOOK(openmp_backend, int64_t, 0, HOOK_PASSIVE, __tgt_mapper_num_components, (void *, list))
{
    return list == being_listed ? 0 : FORWARD(list);
}

typedef void data_call(const struct location_text *, int64_t, int32_t, void **, void **, int64_t *,
                       int64_t *, void **, void **);
static const struct location_text nowhere = {.text = ";unknown;unknown;0;0;;"};

static void download(int device, void *host, size_t size)
{
    static struct hook update = {"__tgt_target_data_update_mapper"};
    int64_t length = (int64_t)size, type = MAP_FROM;
    ((data_call *)hook_next(&update))(&nowhere, device, 1, &host, &host, &length, &type, NULL,
                                      NULL);
}

/*
 * On an APU the runtime may choose zero-copy by itself, and no routine tells. A trial mapping does,
 * but a tool would see it, so it is made only under the setting that zero-copy needs.
 */
static void detect_zero_copy(int device)
{
    static atomic_bool is_known;
    if (is_known || device == NO_DEVICE)
        return;
    const char *retries_faults = getenv("HSA_XNACK");
    if (retries_faults && *retries_faults == '1') {
        data_call *map = hook_next(hook_named("__tgt_target_data_begin_mapper")),
                  *unmap = hook_next(hook_named("__tgt_target_data_end_mapper"));
        int64_t size = sizeof size, type = 0;
        void *trial = &size;
        map(&nowhere, device, 1, &trial, &trial, &size, &type, NULL, NULL);
        if (!openmp_is_present((uintptr_t)trial, device))
            openmp_shares_memory = true;
        unmap(&nowhere, device, 1, &trial, &trial, &size, &type, NULL, NULL);
    }
    is_known = true;
}

/*
 * clang compiles `target data` to the same calls as `target enter data` and `target exit data`.
 * Only the first has both calls at one pragma. So each pragma keeps its name in a buffer of its
 * own, and the name becomes "target data" once the pragma is seen to end a mapping too.
 */
static const char *name_of(enum construct_kind kind, const struct source *source, struct maps maps)
{
    static struct table pragmas;
    struct pragma {
        struct entry entry;
        const void *key;
        char name[sizeof "target enter data"];
    };
    if (kind == CONSTRUCT_REGION || kind == CONSTRUCT_UPDATE)
        return kind == CONSTRUCT_REGION ? "target" : "target update";
    bool ends = kind == CONSTRUCT_EXIT;
    for (uint32_t i = 0; i < maps.count; i++)
        ends |= maps.types[i] & MAP_FROM;
    const void *key = source ? (const void *)source : maps.types;
    SCOPED_LOCK;
    struct pragma *pragma = kind == CONSTRUCT_ENTER
                                ? table_obtain(&pragmas, &key, sizeof key, sizeof *pragma)
                                : table_find(&pragmas, &key, sizeof key);
    if (pragma && ends)
        memcpy(pragma->name, "target data", sizeof "target data");
    else if (pragma && !*pragma->name)
        memcpy(pragma->name, "target enter data", sizeof pragma->name);
    return pragma ? pragma->name : "target exit data";
}

static void begin(struct call *call, struct construct *construct,
                  const struct location_text *location, int64_t device, struct maps maps)
{
    call->source = call->source ? call->source : source_of(location);
    call->api = name_of(construct->kind, call->source, maps);
    construct->device = openmp_device_of_construct(RUNTIME_LLVM, device);
    detect_zero_copy(construct->device);
    construct->download = download;
    construct->has_extended_ranges = true;
    bool is_special = false;
    being_listed = construct;
    for (uint32_t i = 0; i < maps.count; i++) {
        void *name = maps.names ? maps.names[i] : NULL;
        mapper *list_parts = maps.mappers ? (mapper *)maps.mappers[i] : NULL;
        if (list_parts)
            list_parts(construct, maps.bases[i], maps.begins[i], maps.sizes[i], maps.types[i],
                       name);
        else
            add_map(construct, maps.bases[i], maps.begins[i], maps.sizes[i], maps.types[i], name);
        /* With entries of this type, the runtime attaches only to what it has just allocated. */
        is_special |= maps.types[i] & TYPE_ATTACH;
    }
    being_listed = NULL;
    ITEMS_FOR_EACH(item, construct)
        item->flags |= is_special ? MAP_SPECIAL : 0;
    construct_begin(call, construct);
}

static void end(struct call *call, struct construct *construct)
{
    construct_end(call, construct);
    construct_free(construct);
}

#define WHERE (const struct location_text *, location), (int64_t, device)
#define MAPS                                                                                       \
    (int32_t, count), (void **, bases), (void **, begins), (int64_t *, sizes), (int64_t *, types), \
        (void **, names), (void **, mappers)
#define DEPENDENCES \
    (int32_t, dependence_count), (void *, dependences), (int32_t, other_count), (void *, others)
#define TEAMS (int32_t, teams), (int32_t, threads)
#define LISTED                       \
    ((struct maps){.count = count,   \
                   .bases = bases,   \
                   .begins = begins, \
                   .sizes = sizes,   \
                   .types = types,   \
                   .names = names,   \
                   .mappers = mappers})

/* clang puts a nowait construct in a task, so it stays asynchronous even if its call waits. */
#define DATA_HOOKS(verb, kind)                                                                     \
    OPENMP_HOOK(void, 0, __tgt_target_data_##verb##_mapper, WHERE, MAPS)                           \
    {                                                                                              \
        struct construct construct = {kind};                                                       \
        begin(call, &construct, location, device, LISTED);                                         \
        FORWARD_VOID(ARGUMENTS(WHERE, MAPS));                                                      \
        end(call, &construct);                                                                     \
    }                                                                                              \
    OPENMP_HOOK(void, 0, __tgt_target_data_##verb##_nowait_mapper, WHERE, MAPS, DEPENDENCES)       \
    {                                                                                              \
        if (constructs_must_not_be_deferred(call)) {                                               \
            on___tgt_target_data_##verb##_mapper(                                                  \
                call, hook_next(&hook___tgt_target_data_##verb##_mapper), ARGUMENTS(WHERE, MAPS)); \
            return;                                                                                \
        }                                                                                          \
        struct construct construct = {kind, .deferred = (kind) == CONSTRUCT_EXIT};                 \
        begin(call, &construct, location, device, LISTED);                                         \
        FORWARD_VOID(ARGUMENTS(WHERE, MAPS, DEPENDENCES));                                         \
        end(call, &construct);                                                                     \
    }

DATA_HOOKS(begin, CONSTRUCT_ENTER)
DATA_HOOKS(end, CONSTRUCT_EXIT)
DATA_HOOKS(update, CONSTRUCT_UPDATE)

#define REGION_HOOK(name, defers, maps, ...)                                                  \
    OPENMP_HOOK(int, -1, name, __VA_ARGS__)                                                   \
    {                                                                                         \
        struct construct construct = {CONSTRUCT_REGION, .deferred = defers};                  \
        call->source = llvm_images_source_of(entry);                                          \
        return AROUND(begin(call, &construct, location, device, maps), end(call, &construct), \
                      ARGUMENTS(__VA_ARGS__));                                                \
    }
#define OF_REGION                            \
    ((struct maps){.count = region->count,   \
                   .bases = region->bases,   \
                   .begins = region->begins, \
                   .sizes = region->sizes,   \
                   .types = region->types,   \
                   .names = region->names,   \
                   .mappers = region->mappers})

static bool is_deferred(const struct call *call, struct region *region)
{
    enum { NOWAIT = 1 };
    if (region->version >= 2 && region->flags & NOWAIT && constructs_must_not_be_deferred(call))
        region->flags &= ~NOWAIT;
    return region->version >= 2 && region->flags & NOWAIT;
}

REGION_HOOK(__tgt_target_kernel, is_deferred(call, region), OF_REGION, WHERE, TEAMS,
            (void *, entry), (struct region *, region))
/* The calls of clang 15 and older, which return when the region is over. */
#define OLD_NOWAIT !constructs_must_not_be_deferred(call)
REGION_HOOK(__tgt_target_kernel_nowait, OLD_NOWAIT, OF_REGION, WHERE, TEAMS, (void *, entry),
            (struct region *, region), DEPENDENCES)
REGION_HOOK(__tgt_target_mapper, false, LISTED, WHERE, (void *, entry), MAPS)
REGION_HOOK(__tgt_target_teams_mapper, false, LISTED, WHERE, (void *, entry), MAPS, TEAMS)
REGION_HOOK(__tgt_target_nowait_mapper, OLD_NOWAIT, LISTED, WHERE, (void *, entry), MAPS,
            DEPENDENCES)
REGION_HOOK(__tgt_target_teams_nowait_mapper, OLD_NOWAIT, LISTED, WHERE, (void *, entry), MAPS,
            TEAMS, DEPENDENCES)
