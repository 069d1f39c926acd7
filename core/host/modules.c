/* Follows the list that the loader keeps for debuggers, which takes none of its locks. */
#include "core/host/modules.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/base/rounding.h"
#include "core/base/table.h"
#include "core/base/writer.h"
#include "core/host/address_space.h"
#include "core/host/module_files.h"
#include "core/host/peek.h"
#include "core/host/tls_ids.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

enum { MOST_SEGMENTS = 64, MOST_MODULES = 1 << 16 };

static struct module *oldest, *newest;
static const struct module *last_listed;
static unsigned long current_version = 1;
static atomic_ulong epoch = 1;
static PER_PROCESS atomic_int unloading_threads;
static bool has_kind[MODULE_KIND_COUNT];
static uintptr_t lowest_address = UINTPTR_MAX;
static char loaders_name[PATH_MAX]; /* of the entry that was read last */

static size_t note_size(const Elf64_Nhdr *head)
{
    return sizeof *head + round_up(head->n_namesz, 4) + round_up(head->n_descsz, 4);
}

static void read_build_id(struct module *module, uintptr_t at, uintptr_t end)
{
    struct {
        ElfW(Nhdr) head;
        char owner[4];
    } note;
    unsigned char id[LONGEST_BUILD_ID];
    for (; at + sizeof note <= end && peek(&note, at, sizeof note); at += note_size(&note.head)) {
        size_t size = note.head.n_descsz;
        if (note.head.n_type != NT_GNU_BUILD_ID || memcmp(note.owner, "GNU", 4) != 0 ||
            size > sizeof id || !peek(id, at + sizeof note, size))
            continue;
        module->build_id_bytes = (struct span){at + sizeof note, at + sizeof note + size};
        struct writer out = writer_open(module->build_id, sizeof module->build_id, WRITER_NO_FILE);
        for (size_t i = 0; i < size; i++)
            writer_format(&out, "%lx%lx", id[i] / 16UL, id[i] % 16UL);
    }
}

/* Returns false unless the headers are this entry's: they must name its dynamic section. */
static bool read_segments(struct module *module, const struct link_map *entry, uintptr_t headers,
                          size_t count)
{
    static ElfW(Phdr) segments[MOST_SEGMENTS];
    bool is_entrys = false;
    if (count > MOST_SEGMENTS || !peek(segments, headers, count * sizeof *segments))
        return false;
    for (size_t i = 0; i < count; i++)
        is_entrys |= segments[i].p_type == PT_DYNAMIC &&
                     entry->l_addr + segments[i].p_vaddr == (uintptr_t)entry->l_ld;
    for (const ElfW(Phdr) *segment = segments; is_entrys && segment < segments + count; segment++) {
        uintptr_t start = entry->l_addr + segment->p_vaddr;
        struct span bytes = {start, start + segment->p_memsz};
        if (segment->p_type == PT_LOAD)
            module->extent = span_around(module->extent, bytes);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            module->globals = span_around(module->globals, bytes);
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->unwind_tables = start;
        if (segment->p_type == PT_TLS)
            module->tls_size = segment->p_memsz;
        if (segment->p_type == PT_NOTE)
            read_build_id(module, start, start + segment->p_filesz);
    }
    return is_entrys;
}

static bool read_header(struct module *module, const struct link_map *entry, uintptr_t address)
{
    ElfW(Ehdr) header;
    return peek(&header, address, sizeof header) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           read_segments(module, entry, address + header.e_phoff, header.e_phnum);
}

/* A module begins at its bias, unless it was linked for an address of its own. */
static bool describe(struct module *module, const struct link_map *entry)
{
    return read_header(module, entry, entry->l_addr) ||
           read_segments(module, entry, getauxval(AT_PHDR), getauxval(AT_PHNUM)) ||
           read_header(module, entry, module_files_start_of((uintptr_t)entry->l_ld));
}

/* The fingerprint of whatever lies in the module's place now, or 0 if that cannot be read. */
static uint64_t read_fingerprint(const struct module *module)
{
    struct link_map entry;
    unsigned char id[LONGEST_BUILD_ID];
    size_t size = module->build_id_bytes.end - module->build_id_bytes.start;
    if (!peek(&entry, module->link_map, sizeof entry) ||
        !peek_string(loaders_name, (uintptr_t)entry.l_name, sizeof loaders_name) ||
        !peek_is_possible((uintptr_t)entry.l_ld) || !peek(id, module->build_id_bytes.start, size))
        return 0;
    uint64_t place = memo_mix(entry.l_addr, (uintptr_t)entry.l_ld);
    return memo_mix(memo_mix(place, table_hash(id, size)),
                    table_hash(loaders_name, strlen(loaders_name)));
}

static void retire(struct module *module)
{
    module->last_seen = current_version++;
    last_listed = NULL;
    epoch += module->has_frames;
    module_files_let_go(module);
}

/* Retires the module if something else lies in its place. Says whether it is still loaded. */
static bool confirm(struct module *module)
{
    if (module_is_loaded(module) && read_fingerprint(module) != module->fingerprint)
        retire(module);
    return module_is_loaded(module);
}

/* Retires what lay in the newcomer's place. Returns the last of them if it is the same file. */
static struct module *make_room(const struct module *seen)
{
    struct module *last = NULL;
    for (struct module *module = oldest; module; module = module->newer) {
        if (!spans_overlap(module->extent, seen->extent))
            continue;
        if (module_is_loaded(module))
            retire(module);
        last = module;
    }
    return last && last->fingerprint == seen->fingerprint && last->stamp == seen->stamp ? last
                                                                                        : NULL;
}

static struct module *append(const struct module *seen)
{
    struct module *module = arena_allocate(sizeof *module);
    if (!module)
        return NULL;
    *module = *seen;
    module->first_seen = ++current_version;
    module->index = newest ? newest->index + 1 : 0;
    module->older = newest;
    *(newest ? &newest->newer : &oldest) = module;
    module->kind = module_classify(module);
    has_kind[module->kind] = true;
    if (module->extent.start < lowest_address)
        lowest_address = module->extent.start;
    return newest = module;
}

static struct module *loaded_at(uintptr_t address)
{
    return (struct module *)modules_find(address, current_version);
}

static bool is_entry_of(const struct module *module, const struct link_map *entry)
{
    return module->bias == entry->l_addr && module->dynamic == (uintptr_t)entry->l_ld;
}

static const struct module *remember(uintptr_t link_map, const struct link_map *entry)
{
    struct module *module = loaded_at((uintptr_t)entry->l_ld);
    if (module && module->link_map == link_map && is_entry_of(module, entry))
        return module;
    struct module seen = {
        .bias = entry->l_addr, .dynamic = (uintptr_t)entry->l_ld, .link_map = link_map};
    if (!describe(&seen, entry))
        return NULL;
    seen.fingerprint = read_fingerprint(&seen);
    if (!seen.fingerprint || !module_files_identify(&seen, loaders_name))
        return NULL;
    module = make_room(&seen);
    module = module ? module : append(&seen);
    if (module) {
        module->link_map = link_map;
        module->tls_id = 0;
        module->last_seen = MODULE_STILL_LOADED;
    }
    return module;
}

static void read_list(void)
{
    struct link_map entry;
    uintptr_t at = (uintptr_t)_r_debug.r_map;
    /* The count ends a walk that has strayed into an entry which another thread freed. */
    for (int i = 0; at && i < MOST_MODULES && peek(&entry, at, sizeof entry); i++) {
        last_listed = remember(at, &entry);
        at = (uintptr_t)entry.l_next;
    }
}

unsigned long modules_discover(void)
{
    ASSERT_LOCKED();
    struct link_map last;
    if (!last_listed || !peek(&last, last_listed->link_map, sizeof last) || last.l_next ||
        !is_entry_of(last_listed, &last))
        read_list();
    return current_version;
}

struct module *modules_holding(uintptr_t address)
{
    ASSERT_LOCKED();
    struct module *module = loaded_at(address);
    if (!module || !confirm(module)) {
        modules_discover();
        module = loaded_at(address);
    }
    if (module && !module->has_frames) {
        module->has_frames = true;
        module_files_keep(module);
    }
    return module;
}

static void confirm_all(void)
{
    SCOPED_LOCK;
    for (struct module *module = oldest; module; module = module->newer)
        confirm(module);
}

unsigned long modules_refresh(void)
{
    SCOPED_LOCK;
    unsigned long version = modules_discover();
    for (struct module *module = oldest; module; module = module->newer)
        if (module->tls_size && !module->tls_id && module_is_loaded(module))
            module->tls_id = tls_id_of(module->link_map);
    return version;
}

void modules_begin_unloading(void)
{
    unloading_threads++;
}

void modules_end_unloading(bool has_unloaded)
{
    if (has_unloaded && !core_lock_is_held())
        confirm_all();
    unloading_threads--;
}

bool modules_are_unloading(void)
{
    return unloading_threads > 0;
}

unsigned long modules_epoch(void)
{
    return modules_are_unloading() ? 0 : epoch;
}

const struct module *modules_oldest(void)
{
    ASSERT_LOCKED();
    return oldest;
}

const struct module *modules_find(uintptr_t address, unsigned long version)
{
    ASSERT_LOCKED();
    for (const struct module *module = newest; module; module = module->older)
        if (module->first_seen <= version && version <= module->last_seen &&
            span_contains(module->extent, address))
            return module;
    return NULL;
}

bool modules_include_any(const char *const *prefixes)
{
    LOADED_MODULES_FOR_EACH(module)
        if (module_is_among(module, prefixes))
            return true;
    return false;
}

bool modules_include_communicator(void)
{
    return has_kind[MODULE_COMMUNICATOR] || (has_kind[MODULE_TRANSPORT] && !has_kind[MODULE_MPI]);
}

bool modules_include_mpi(void)
{
    return has_kind[MODULE_MPI];
}

void modules_note_communicator(void)
{
    ASSERT_LOCKED();
    has_kind[MODULE_COMMUNICATOR] = true;
}

uintptr_t modules_lowest_address(void)
{
    return lowest_address;
}
