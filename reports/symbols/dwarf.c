/* Reads symbol tables and DWARF with libdw. */
#include "reports/symbols/dwarf.h"

#include "reports/support/fail.h"

#define HAVE_DECL_BASENAME 1
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <libiberty/demangle.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_INLINING = 128 };

/* A symbol, or the code of a compilation unit. */
struct interval {
    uint64_t start, end;
    const void *value;
};

struct intervals {
    struct interval *items;
    size_t count, capacity;
};

struct binary {
    Dwfl_Module *module;
    Dwarf_Addr dwarf_bias;
    struct intervals symbols, units;
};

static void add_interval(struct intervals *list, struct interval interval)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->items = must(reallocarray(list->items, list->capacity, sizeof interval));
    }
    list->items[list->count++] = interval;
}

static int by_start(const void *first, const void *second)
{
    const struct interval *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static void sort_intervals(struct intervals *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_start);
}

static const void *find_interval(const struct intervals *list, uint64_t address)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < list->items[low - 1].end ? list->items[low - 1].value : NULL;
}

/* libdw's own look-up walks the whole table each time, and frameworks have a million symbols. */
static void index_symbols(struct binary *binary)
{
    for (int i = 0, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        const char *name =
            dwfl_module_getsym_info(binary->module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && symbol.st_size && symbol.st_shndx != SHN_UNDEF &&
            GELF_ST_TYPE(symbol.st_info) != STT_TLS)
            add_interval(&binary->symbols, (struct interval){start, start + symbol.st_size, name});
    }
    sort_intervals(&binary->symbols);
}

/* clang writes no .debug_aranges, which libdw's own look-up depends on. */
static void index_units(struct binary *binary)
{
    for (Dwarf_Die *unit = NULL;
         (unit = dwfl_module_nextcu(binary->module, unit, &binary->dwarf_bias));) {
        Dwarf_Addr base = 0, start = 0, end = 0;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
            if (start && start < end) /* the linker moves discarded code to 0 */
                add_interval(&binary->units, (struct interval){start, end, unit});
    }
    sort_intervals(&binary->units);
}

static bool has_build_id(Dwfl_Module *module, const char *wanted)
{
    const unsigned char *bits = NULL;
    GElf_Addr where = 0;
    int length = dwfl_module_build_id(module, &bits, &where);
    if (length <= 0 || !*wanted)
        return !*wanted;
    if (strlen(wanted) != (size_t)length * 2)
        return false;
    for (size_t i = 0; i < (size_t)length; i++) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", bits[i]);
        if (memcmp(digits, wanted + 2 * i, 2) != 0)
            return false;
    }
    return true;
}

struct binary *binary_open(const char *path, const char *build_id)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    unsetenv("DEBUGINFOD_URLS"); /* or it would go to the network while a program waits to end */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    Dwfl *session = must(dwfl_begin(&callbacks));
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    if (!module || (build_id && !has_build_id(module, build_id))) {
        dwfl_end(session);
        return NULL;
    }
    struct binary *binary = must(calloc(1, sizeof *binary));
    binary->module = module;
    index_symbols(binary);
    index_units(binary);
    return binary;
}

bool binary_has_lines(const struct binary *binary)
{
    return binary->units.count;
}

char *demangle(const char *name)
{
    char *plain = cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    return plain ? plain : must(strdup(name));
}

char *binary_symbol(struct binary *binary, uint64_t address)
{
    const char *name = find_interval(&binary->symbols, address);
    return name ? demangle(name) : NULL;
}

struct scopes {
    Dwarf_Die functions[DEEPEST_INLINING]; /* outermost first */
    int count;
};

/* Lambdas and OpenMP regions are described inside functions that do not contain their code. */
static bool find_scopes(Dwarf_Die *parent, Dwarf_Addr address, struct scopes *scopes)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_function && dwarf_haspc(&die, address) > 0) {
            if (scopes->count < DEEPEST_INLINING)
                scopes->functions[scopes->count++] = die;
            find_scopes(&die, address, scopes);
            return true;
        }
        if (tag != DW_TAG_inlined_subroutine && find_scopes(&die, address, scopes))
            return true;
    }
    return false;
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return value;
}

static char *function_name(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    name = name ? name : dwarf_diename(die);
    return name ? demangle(name) : NULL;
}

/* The entry that gives the function its name, which lies in its class or namespace. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    enum { MOST_LINKS = 8 };
    Dwarf_Attribute link;
    for (int i = 0; i < MOST_LINKS && (dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                                       dwarf_attr(&die, DW_AT_specification, &link));
         i++)
        dwarf_formref_die(&link, &die);
    return die;
}

static bool is_overloaded(Dwarf_Die *parent, const char *name)
{
    int count = 0;
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); end == 0; end = dwarf_siblingof(&die, &die))
        count += dwarf_tag(&die) == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_name) &&
                 dwarf_diename(&die) && strcmp(dwarf_diename(&die), name) == 0;
    return count > 1;
}

/* Puts the classes, namespaces and functions around a declaration before the frame's scope. */
static void add_scopes(struct storage *storage, struct frame *frame, Dwarf_Die declaration)
{
    Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes_die(&declaration, &scopes);
    for (int i = 1; i < count - 1; i++) {
        const char *outer = dwarf_diename(&scopes[i]);
        if (!outer || *outer == '<') /* GCC's name for a lambda's class */
            continue;
        frame->scope = storage_format(storage, "%s::%s", outer, or_empty(frame->scope));
        if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram && strlen(frame->scope) < PATH_MAX) {
            add_scopes(storage, frame, declaration_of(scopes[i]));
            break;
        }
    }
    free(scopes);
}

/* Tells namesakes apart: an inlined function without linkage has only its bare name. */
static void qualify(struct storage *storage, struct frame *frame, Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function), *scopes = NULL;
    const char *name = dwarf_diename(&declaration);
    if (!name || strstr(name, "._omp_fn."))
        return;
    if (same_text(frame->function, name))
        add_scopes(storage, frame, declaration);
    else if (dwarf_getscopes_die(&declaration, &scopes) > 1 && is_overloaded(&scopes[1], name))
        frame->overloaded = true;
    free(scopes);
}

struct position {
    const char *file;
    int line, column;
};

static struct position position_of_address(Dwarf_Die *unit, Dwarf_Addr address)
{
    struct position position = {0};
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    if (line) {
        position.file = dwarf_linesrc(line, NULL, NULL);
        dwarf_lineno(line, &position.line);
        dwarf_linecol(line, &position.column);
    }
    return position;
}

static struct position position_of_call(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct position){0};
    return (struct position){
        dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL),
        (int)number_attribute(inlined, DW_AT_call_line),
        (int)number_attribute(inlined, DW_AT_call_column)};
}

/* A relative name starts from the folder that the compiler ran in. */
static struct path whole_path(struct storage *storage, Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *folder = file && *file != '/'
                             ? dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute))
                             : NULL;
    char *whole = folder && *folder == '/' ? format("%s/%s", folder, file) : NULL;
    struct path path = path_of(storage, whole ? whole : file);
    free(whole);
    return path;
}

/* Frees the function's name. */
static struct frame frame_of(struct storage *storage, Dwarf_Die *unit, char *function,
                             struct position position)
{
    struct frame frame = {.function = storage_take_text(storage, function),
                          .file = whole_path(storage, unit, position.file)};
    if (position.file && position.line > 0)
        frame.line = optional_of(position.line);
    if (position.file && position.column > 0)
        frame.column = optional_of(position.column);
    return frame;
}

struct stack binary_frames(struct storage *storage, struct binary *binary, uint64_t address)
{
    Dwarf_Addr in_dwarf = address - binary->dwarf_bias;
    Dwarf_Die *unit = (Dwarf_Die *)find_interval(&binary->units, in_dwarf);
    struct scopes scopes = {.count = 0};
    struct position position = {0};
    if (unit) {
        Dwarf_Die split; /* with -gsplit-dwarf, the functions are in a file of their own */
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
        find_scopes(split.addr ? &split : unit, in_dwarf, &scopes);
        position = position_of_address(unit, in_dwarf);
    }
    struct stack frames = {0};
    for (int i = scopes.count - 1; i > 0; i--) {
        Dwarf_Die *inlined = &scopes.functions[i];
        struct frame frame = frame_of(storage, unit, function_name(inlined), position);
        frame.inlined = true;
        qualify(storage, &frame, inlined);
        APPEND(storage, frames, frame);
        position = position_of_call(unit, inlined);
    }
    char *function = binary_symbol(binary, address);
    if (!function && scopes.count)
        function = function_name(&scopes.functions[0]);
    struct frame frame = frame_of(storage, unit, function, position);
    if (scopes.count)
        qualify(storage, &frame, &scopes.functions[0]);
    APPEND(storage, frames, frame);
    return frames;
}
