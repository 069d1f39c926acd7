/*
 * Both tables of lines are in DWARF 2's format, with one sequence of rows for each function, in the
 * same order. .nv_debug_line_sass gives each machine instruction its line of PTX, and .debug_line
 * its line of source. NVIDIA's opcode 0x90 adds the row of the caller into which that was inlined.
 */
#include "rewriter/cubins.h"

#include <elf.h>
#include <string.h>

bool is_cubin(struct image image)
{
    return image.size >= sizeof(Elf64_Ehdr) && strncmp(image.bytes, ELFMAG, SELFMAG) == 0;
}

size_t cubin_size(const void *cubin)
{
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections > segments ? sections : segments;
}

/* Empty unless it lies within the image. */
static struct image slice(struct image image, uint64_t offset, uint64_t size)
{
    return offset <= image.size && size <= image.size - offset && size
               ? (struct image){(const char *)image.bytes + offset, size}
               : (struct image){0};
}

/* NULL unless it ends within the table. */
static const char *string_at(struct image table, uint64_t offset)
{
    const char *text = offset < table.size ? (const char *)table.bytes + offset : NULL;
    return text && memchr(text, 0, table.size - offset) ? text : NULL;
}

static Elf64_Shdr section_header(struct image cubin, const Elf64_Ehdr *header, size_t index)
{
    Elf64_Shdr section = {0};
    struct image bytes = slice(cubin, header->e_shoff + index * sizeof section, sizeof section);
    if (bytes.size)
        memcpy(&section, bytes.bytes, sizeof section);
    return section;
}

struct image cubin_section(struct image cubin, const char *name)
{
    Elf64_Ehdr header = {0};
    if (is_cubin(cubin))
        memcpy(&header, cubin.bytes, sizeof header);
    Elf64_Shdr names = section_header(cubin, &header, header.e_shstrndx);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_header(cubin, &header, i);
        const char *each = string_at(slice(cubin, names.sh_offset, names.sh_size), section.sh_name);
        if (each && strcmp(each, name) == 0)
            return slice(cubin, section.sh_offset, section.sh_size);
    }
    return (struct image){0};
}

/* Past its end it reads zeros. */
struct reader {
    struct image bytes;
    size_t at;
};

static uint64_t read_fixed(struct reader *in, size_t size)
{
    uint64_t value = 0;
    struct image bytes = slice(in->bytes, in->at, size);
    if (bytes.bytes)
        memcpy(&value, bytes.bytes, size);
    in->at += size;
    return value;
}

static uint64_t read_leb(struct reader *in, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 63; shift += 7) {
        byte = read_fixed(in, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static const char *read_string(struct reader *in)
{
    const char *text = string_at(in->bytes, in->at);
    in->at += text ? strlen(text) + 1 : 1;
    return text ? text : "";
}

struct row {
    uint64_t sequence, address;
    const struct kernel_frame *frame;
};

struct line_table {
    struct workspace *workspace;
    struct image strings;
    ARRAY(const char *) files;
    ARRAY(struct row) rows;
    size_t sequence_start; /* the index of its first row */
    /* The state machine's registers. */
    uint64_t sequence, address, file, line, caller, function;
};

static void read_files(struct line_table *table, struct reader *in)
{
    ARRAY(const char *) folders = {0};
    for (const char *folder; *(folder = read_string(in));)
        *GROW(table->workspace, folders) = folder;
    for (const char *name; *(name = read_string(in));) {
        uint64_t folder = read_leb(in, false) - 1;
        *GROW(table->workspace, table->files) =
            folder < folders.count && *name != '/'
                ? workspace_format(table->workspace, "%s/%s", folders.items[folder], name)
                : name;
        read_leb(in, false); /* its time */
        read_leb(in, false); /* its size */
    }
}

static void add_row(struct line_table *table)
{
    struct kernel_frame *frame = NEW(table->workspace, struct kernel_frame);
    frame->file = table->file - 1 < table->files.count ? table->files.items[table->file - 1] : NULL;
    frame->line = (unsigned)table->line;
    if (table->caller - 1 < table->rows.count - table->sequence_start) {
        frame->caller = table->rows.items[table->sequence_start + table->caller - 1].frame;
        frame->function = string_at(table->strings, table->function);
    }
    *GROW(table->workspace, table->rows) = (struct row){table->sequence, table->address, frame};
}

static void run_extended_opcode(struct line_table *table, struct reader *in)
{
    enum { END_SEQUENCE = 1, INLINED_CALL = 0x90 };
    uint64_t length = read_leb(in, false) % UINT16_MAX;
    size_t next = in->at + length;
    uint64_t opcode = read_fixed(in, 1);
    if (opcode == END_SEQUENCE) {
        table->sequence++;
        table->sequence_start = table->rows.count;
        table->address = table->caller = 0;
        table->file = table->line = 1;
    } else if (opcode == INLINED_CALL) {
        table->caller = read_leb(in, false);
        table->function = read_leb(in, false);
    }
    in->at = next;
}

static void read_table(struct line_table *table, struct image section)
{
    enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, SET_COLUMN, ADD_PC = 8, FIXED_PC };
    struct reader in = {section};
    in.bytes = slice(section, 0, sizeof(uint32_t) + read_fixed(&in, 4));
    read_fixed(&in, 2); /* the version */
    size_t program = read_fixed(&in, 4);
    program += in.at;
    uint64_t step = read_fixed(&in, 2) & 0xff, line_base = read_fixed(&in, 1);
    line_base -= line_base > INT8_MAX ? 256 : 0; /* it is signed */
    uint64_t line_range = read_fixed(&in, 1), opcode_base = read_fixed(&in, 1);
    in.at += opcode_base - 1;
    read_files(table, &in);
    table->file = table->line = 1;
    for (in.at = program; line_range && in.at < in.bytes.size;) {
        uint64_t opcode = read_fixed(&in, 1);
        if (opcode >= opcode_base) {
            table->address += (opcode - opcode_base) / line_range * step;
            table->line += line_base + (opcode - opcode_base) % line_range;
        } else if (opcode == EXTENDED) {
            run_extended_opcode(table, &in);
        } else if (opcode == ADVANCE_PC) {
            table->address += read_leb(&in, false) * step;
        } else if (opcode == ADVANCE_LINE) {
            table->line += read_leb(&in, true);
        } else if (opcode == SET_FILE) {
            table->file = read_leb(&in, false);
        } else if (opcode == SET_COLUMN) {
            read_leb(&in, false);
        } else if (opcode == ADD_PC) {
            table->address += (255 - opcode_base) / line_range * step;
        } else if (opcode == FIXED_PC) {
            table->address += read_fixed(&in, 2);
        }
        if (opcode >= opcode_base || opcode == COPY)
            add_row(table);
    }
}

struct cubin_lines {
    struct dictionary frames; /* by the line of PTX */
};

static bool is_after(const struct row *a, const struct row *b)
{
    return a->sequence != b->sequence ? a->sequence > b->sequence : a->address > b->address;
}

struct cubin_lines *cubin_lines_read(struct workspace *workspace, struct image cubin)
{
    struct cubin_lines *lines = NEW(workspace, struct cubin_lines);
    struct line_table ptx = {workspace}, source = {workspace, cubin_section(cubin, ".debug_str")};
    read_table(&ptx, cubin_section(cubin, ".nv_debug_line_sass"));
    read_table(&source, cubin_section(cubin, ".debug_line"));
    size_t passed = 0;
    EACH(row, ptx.rows) {
        while (passed < source.rows.count && !is_after(&source.rows.items[passed], row))
            passed++;
        /* An instruction's helpers come first, and may have been given another line. */
        if (passed && ptx.sequence == source.sequence)
            dictionary_set(workspace, &lines->frames, (struct name){"", 0, row->frame->line},
                           (void *)source.rows.items[passed - 1].frame);
    }
    return lines;
}

/* The assembler joins neighbouring loads and stores, so a line may have no instruction of its own.
 */
const struct kernel_frame *cubin_lines_find(const struct cubin_lines *lines, uint32_t ptx_line)
{
    enum { FARTHEST = 64 };
    const struct kernel_frame *frame = NULL;
    for (uint32_t back = 0; !frame && back < FARTHEST && back < ptx_line; back++)
        frame = dictionary_find(&lines->frames, (struct name){"", 0, ptx_line - back});
    return frame;
}
