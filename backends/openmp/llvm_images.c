/* Hooks on the registration of clang's device images, which tells of variables and requirements. */
#include "backends/openmp/llvm_images.h"

#include "backends/openmp/declared.h"
#include "backends/openmp/hooks.h"
#include "backends/openmp/late_frees.h"
#include "backends/openmp/llvm_lifetime.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/writer.h"
#include "core/host/modules.h"
#include "shim/loader/symbol_tables.h"

#include <stdlib.h>

enum { REQUIRES_SHARED_MEMORY = 8, REQUIRES_ZERO_COPY = 0x20 };
enum { ENTRY_LINKED = 1, ENTRY_OF_REQUIRES = 0x10 };

/* __tgt_offload_entry, up to clang 19 and since. */
struct old_entry {
    uintptr_t address, name;
    size_t size;
    uint32_t flags, data;
};
struct new_entry {
    uint64_t zero;
    uint16_t version, kind;
    uint32_t flags;
    uintptr_t address, name;
    uint64_t size, data;
    uintptr_t more;
};

/* __tgt_bin_desc */
struct images {
    int32_t count;
    const void *images;
    const char *entries, *entries_end;
};

struct region_source {
    struct entry entry;
    uintptr_t address;
    const struct source *source;
};
static struct table region_sources;

/* flang tells a region's line only in its name: __omp_offloading_DEVICE_FILE_FUNCTION_lLINE. */
static void note_region(uintptr_t address, const char *name)
{
    const char *start = name ? strstr(name, "__Q") : NULL, *end = name ? strrchr(name, '_') : NULL;
    if (!start || end <= start + 1 || end[1] != 'l')
        return;
    char function[512];
    struct writer out = writer_open(function, sizeof function, WRITER_NO_FILE);
    writer_bytes(&out, start + 1, end - start - 1);
    const struct source *source = call_source_of((struct source){.function = function,
                                                                 .file = "",
                                                                 .line = strtol(end + 2, NULL, 10),
                                                                 .language = SOURCE_PRAGMA});
    SCOPED_LOCK;
    struct region_source *row =
        table_obtain(&region_sources, &address, sizeof address, sizeof *row);
    if (row)
        row->source = source;
}

const struct source *llvm_images_source_of(const void *entry)
{
    SCOPED_LOCK;
    const struct region_source *row = table_find(&region_sources, &entry, sizeof entry);
    return row ? row->source : NULL;
}

static void require(uint64_t flags)
{
    if (flags & (REQUIRES_SHARED_MEMORY | REQUIRES_ZERO_COPY))
        openmp_shares_memory = true;
}

static void visit_entries(const struct images *images, void (*visit)(struct old_entry entry))
{
    for (const char *at = images->entries; at < images->entries_end;) {
        const struct new_entry *newer = (const void *)at;
        bool is_new =
            !newer->zero && newer->version == 1 && newer->kind < 16 && newer->flags < 0x1000;
        visit(is_new ? (struct old_entry){.address = newer->address,
                                          .name = newer->name,
                                          .size = newer->size,
                                          .flags = newer->flags,
                                          .data = newer->data}
                     : *(const struct old_entry *)at);
        at += is_new ? sizeof(struct new_entry) : sizeof(struct old_entry);
    }
}

static bool is_declared_variable(struct old_entry entry)
{
    return entry.flags != ENTRY_OF_REQUIRES && entry.size && !(entry.flags & ENTRY_LINKED);
}

static void add_entry(struct old_entry entry)
{
    if (is_declared_variable(entry))
        declared_add(entry.address, entry.size, (const char *)entry.name);
    else if (entry.flags == ENTRY_OF_REQUIRES)
        require(entry.data);
    else if (!entry.size)
        note_region(entry.address, (const char *)entry.name);
}

static void remove_entry(struct old_entry entry)
{
    if (is_declared_variable(entry))
        declared_remove(entry.address);
}

HOOK(openmp_backend, void, 0, HOOK_PASSIVE, __tgt_register_lib, (const struct images *, images))
{
    process_set_up();
    llvm_lifetime_add_user();
    visit_entries(images, add_entry);
    openmp_hide_plugins();
    FORWARD_VOID(images);
    openmp_hide_plugins(); /* up to LLVM 18 they are files of their own, loaded just now */
    /*
     * Finding the runtime's functions takes the loader's lock. That is safe now, but later a
     * constructor on another thread could hold the lock while it waits for this thread.
     */
    const char *runtime_file = symbol_tables_file_of(hook_next(hook_named("__tgt_register_lib")));
    openmp_bind_to_llvm(runtime_file);
    if (variables_are_padded(call))
        late_frees_set_up(runtime_file);
}

HOOK(openmp_backend, void, 0, HOOK_PASSIVE, __tgt_unregister_lib, (const struct images *, images))
{
    /* At exit the variables stay, since the report is still to judge them. */
    if (modules_are_unloading())
        visit_entries(images, remove_entry);
    llvm_lifetime_remove_user();
    FORWARD_VOID(images);
}

/* Up to clang 18, a requires directive is a call and not an entry. */
HOOK(openmp_backend, void, 0, HOOK_PASSIVE, __tgt_register_requires, (int64_t, flags))
{
    require(flags);
    FORWARD_VOID(flags);
}
