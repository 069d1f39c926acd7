/* dl_iterate_phdr has a lock of its own, which is not held while constructors run. */
#include "shim/loader/symbol_tables.h"

#include "core/base/forks.h"

#include <link.h>
#include <string.h>

struct tables {
    const Elf64_Sym *symbols;
    const char *names;
    const Elf64_Half *versions;
    const uint32_t *gnu_hash, *old_hash;
};

struct walk {
    struct symbol_search *search;
    size_t index;
    bool is_past_spacesan;
};

static size_t first_objects;

static int count_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)object, (void)size, (void)unused;
    first_objects++;
    return 0;
}

void symbol_tables_set_up(void)
{
    dl_iterate_phdr(count_object, NULL);
}

static bool holds(const struct dl_phdr_info *object, const void *address)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* The loader relocates these addresses only where the dynamic section is writable. */
static const void *table_of(const struct dl_phdr_info *object, const Elf64_Dyn *entry, long tag)
{
    while (entry->d_tag && entry->d_tag != tag)
        entry++;
    uintptr_t address = entry->d_un.d_ptr;
    address += address < object->dlpi_addr ? object->dlpi_addr : 0;
    return entry->d_tag ? (const void *)address : NULL;
}

static struct tables tables_of(const struct dl_phdr_info *object)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Dyn *entries = (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return (struct tables){
                table_of(object, entries, DT_SYMTAB), table_of(object, entries, DT_STRTAB),
                table_of(object, entries, DT_VERSYM), table_of(object, entries, DT_GNU_HASH),
                table_of(object, entries, DT_HASH)};
    }
    return (struct tables){0};
}

static bool defines(const struct tables *tables, uint32_t index, const char *name)
{
    enum { OLD_VERSION = 0x8000 };
    const Elf64_Sym *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
           !(tables->versions && tables->versions[index] & OLD_VERSION) &&
           strcmp(tables->names + symbol->st_name, name) == 0;
}

/*
 * The table is a header, a Bloom filter, the buckets, and the chains. A chain has a word for each
 * symbol, and ends at one that is odd.
 */
static const Elf64_Sym *find_by_gnu_hash(const struct tables *tables, const char *name)
{
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        uint64_t filter[];
    } *header = (const void *)tables->gnu_hash;
    const uint32_t *buckets = (const void *)(header->filter + header->filter_words);
    const uint32_t *chains = buckets + header->bucket_count;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t index = header->bucket_count ? buckets[hash % header->bucket_count] : 0;
    for (; index; index = chains[index - header->first_symbol] & 1 ? 0 : index + 1)
        if (defines(tables, index, name))
            return &tables->symbols[index];
    return NULL;
}

static const Elf64_Sym *find(const struct tables *tables, const char *name)
{
    if (!tables->symbols || !tables->names)
        return NULL;
    if (tables->gnu_hash)
        return find_by_gnu_hash(tables, name);
    uint32_t symbol_count = tables->old_hash ? tables->old_hash[1] : 0;
    for (uint32_t index = 0; index < symbol_count; index++)
        if (defines(tables, index, name))
            return &tables->symbols[index];
    return NULL;
}

static bool is_searched(struct walk *walk, const struct dl_phdr_info *object)
{
    const char *library = walk->search->library, *path = object->dlpi_name;
    if (library)
        return strcmp(path, library) == 0 || strcmp(basename(path), library) == 0;
    if (walk->is_past_spacesan || !walk->search->skips_spacesan)
        return true;
    walk->is_past_spacesan = holds(object, &first_objects);
    return false;
}

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct walk *walk = data;
    struct symbol_search *search = walk->search;
    struct tables tables = is_searched(walk, object) ? tables_of(object) : (struct tables){0};
    const Elf64_Sym *symbol = find(&tables, search->name);
    if (symbol && search->count++ == 0) {
        int type = ELF64_ST_TYPE(symbol->st_info);
        if (type == STT_FUNC || type == STT_OBJECT)
            search->first = (void *)(object->dlpi_addr + symbol->st_value);
        search->is_in_first_objects = walk->index < first_objects;
    }
    walk->index++;
    return 0;
}

void symbol_tables_search(struct symbol_search *search)
{
    WITHOUT_FORK;
    dl_iterate_phdr(search_object, &(struct walk){search});
}

struct holder {
    const void *address;
    const char *file;
};

static int note_holder(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct holder *holder = data;
    holder->file = holds(object, holder->address) ? object->dlpi_name : NULL;
    return holder->file != NULL;
}

const char *symbol_tables_file_of(const void *address)
{
    WITHOUT_FORK;
    struct holder holder = {address};
    dl_iterate_phdr(note_holder, &holder);
    return holder.file;
}
