/* Copies what is needed from the loader's list of objects. */
#include "core/modules.h"

#include "core/arena.h"
#include "core/engine.h"
#include "core/names.h"
#include "core/writer.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct module *oldest, *newest;
static unsigned long current_version;
static bool has_communicator;
static uintptr_t lowest_address = UINTPTR_MAX;

static const char *const communicators[] = {
    "libmpi.",   "libmpi_",    "libmpich",   "libucp.",          "libnccl",
    "librccl",   "libnvshmem", "libcufile",  "libgdrapi",        "libibverbs",
    "libfabric", "libnvoptix", "libnvcuvid", "libnvidia-encode", NULL};

struct refresh {
    bool forced, begun;
    unsigned long version;
};

static void widen(struct span *span, uintptr_t start, size_t size)
{
    if (!span->end || start < span->start)
        span->start = start;
    if (start + size > span->end)
        span->end = start + size;
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static void read_build_id(struct module *module, const char *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        const char *owner = (const char *)(note + 1);
        const unsigned char *id = (const unsigned char *)owner + padded(note->n_namesz);
        at += sizeof *note + padded(note->n_namesz) + padded(note->n_descsz);
        if (at > size || note->n_type != NT_GNU_BUILD_ID || note->n_namesz != 4 ||
            strcmp(owner, "GNU") != 0 || note->n_descsz > LONGEST_BUILD_ID)
            continue;
        struct writer out = writer_open(module->build_id, sizeof module->build_id, WRITER_NO_FILE);
        for (size_t i = 0; i < note->n_descsz; i++)
            writer_format(&out, "%lx%lx", id[i] / 16UL, id[i] % 16UL);
    }
}

static struct module describe(const struct dl_phdr_info *object)
{
    struct module module = {.bias = object->dlpi_addr};
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            widen(&module.extent, start, segment->p_memsz);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            widen(&module.globals, start, segment->p_memsz);
        if (segment->p_type == PT_TLS && object->dlpi_tls_data)
            widen(&module.thread_locals, (uintptr_t)object->dlpi_tls_data, segment->p_memsz);
        if (segment->p_type == PT_NOTE)
            read_build_id(&module, (const char *)start, segment->p_filesz);
    }
    return module;
}

/* The loader names the program "", and keeps a relative name as it was given. */
static const char *full_path(const char *name)
{
    static char path[PATH_MAX];
    if (name[0] == '/')
        return names_intern(name);
    return names_intern(realpath(name[0] ? name : "/proc/self/exe", path) ? path : name);
}

static struct module *find_twin(const struct module *seen)
{
    for (struct module *module = newest; module; module = module->older)
        if (module->extent.start < seen->extent.end && seen->extent.start < module->extent.end)
            return memcmp(&module->extent, &seen->extent, sizeof seen->extent) == 0 &&
                           strcmp(module->build_id, seen->build_id) == 0
                       ? module
                       : NULL;
    return NULL;
}

static void remember(const struct dl_phdr_info *object, unsigned long version)
{
    struct module seen = describe(object), *module = find_twin(&seen);
    if (!module) {
        seen.path = full_path(object->dlpi_name);
        module = seen.path ? arena_allocate(sizeof *module) : NULL;
        if (!module)
            return;
        *module = seen;
        module->first_seen = version;
        module->index = newest ? newest->index + 1 : 0;
        module->older = newest;
        *(newest ? &newest->newer : &oldest) = module;
        newest = module;
        has_communicator |= module_is_among(module, communicators);
        if (module->extent.start < lowest_address)
            lowest_address = module->extent.start;
    }
    module->thread_locals = seen.thread_locals;
    module->last_seen = version;
}

/* The loader's lock is held here, so it always comes before ours. */
static int visit(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct refresh *refresh = data;
    refresh->version = object->dlpi_adds + object->dlpi_subs;
    engine_lock();
    bool up_to_date = !refresh->begun && !refresh->forced && refresh->version == current_version;
    refresh->begun = true;
    current_version = refresh->version;
    if (!up_to_date)
        remember(object, refresh->version);
    engine_unlock();
    return up_to_date;
}

unsigned long modules_refresh(bool thread_locals_too)
{
    struct refresh refresh = {.forced = thread_locals_too};
    dl_iterate_phdr(visit, &refresh);
    return refresh.version;
}

const struct module *modules_oldest(void)
{
    return oldest;
}

const struct module *modules_find(uintptr_t address, unsigned long version)
{
    for (const struct module *module = newest; module; module = module->older)
        if (module->first_seen <= version && version <= module->last_seen &&
            address >= module->extent.start && address < module->extent.end)
            return module;
    return NULL;
}

bool modules_include_communicator(void)
{
    return has_communicator;
}

uintptr_t modules_lowest_address(void)
{
    return lowest_address;
}

bool module_is_loaded(const struct module *module)
{
    return module->last_seen == current_version;
}

bool module_is_among(const struct module *module, const char *const *prefixes)
{
    const char *name = basename(module->path);
    for (; prefixes && *prefixes; prefixes++)
        if (strncmp(name, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}
