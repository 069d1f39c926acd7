/*
 * .nv_debug_line_sass gives each machine instruction its line of PTX, and .debug_line gives it its
 * line of source. Both are in DWARF 2's format, with one sequence of rows for each function, in the
 * same order. So one walk over both, by address, pairs the lines of PTX with those of the source.
 *
 * NVIDIA's extended opcode 0x90 names the row of the caller into which a line was inlined.
 */
#include "rewriter/line_tables.h"

#include "rewriter/cubins.h"

#include <string.h>

/* A reader gives zeros past the end of its bytes. */
struct reader {
    struct image bytes;
    size_t at;
};

static uint64_t read_fixed(struct reader *in, size_t size)
{
    uint64_t value = 0;
    struct image bytes = image_slice(in->bytes, in->at, size);
    if (bytes.bytes)
        memcpy(&value, bytes.bytes, size);
    in->at += size;
    return value;
}

/* LEB128 has seven bits in each byte, and the top bit says that more follow. */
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
    const char *text = image_string(in->bytes, in->at);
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
    size_t sequence_start; /* the index of the current sequence's first row */
    /* The registers of DWARF's state machine. `file` and `caller` count from 1. */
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
        frame->function = image_string(table->strings, table->function);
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

/* What the header says of special opcodes, which advance both the address and the line. */
struct encoding {
    uint64_t step, line_base, line_range, opcode_base;
};

/* Leaves the reader at the first opcode. */
static struct encoding read_header(struct line_table *table, struct reader *in)
{
    uint64_t length = read_fixed(in, 4);
    in->bytes = image_slice(in->bytes, 0, sizeof(uint32_t) + length);
    read_fixed(in, 2); /* the version */
    uint64_t header_length = read_fixed(in, 4);
    size_t program = in->at + header_length;
    struct encoding code = {.step = read_fixed(in, 1)};
    read_fixed(in, 1); /* default_is_stmt */
    code.line_base = read_fixed(in, 1);
    code.line_base -= code.line_base > INT8_MAX ? UINT8_MAX + 1 : 0; /* the byte is signed */
    code.line_range = read_fixed(in, 1);
    code.opcode_base = read_fixed(in, 1);
    in->at += code.opcode_base - 1; /* the lengths of the standard opcodes */
    read_files(table, in);
    in->at = program;
    return code;
}

static void read_table(struct line_table *table, struct image section)
{
    enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, SET_COLUMN, ADD_PC = 8, FIXED_PC };
    struct reader in = {section};
    struct encoding code = read_header(table, &in);
    table->file = table->line = 1;
    while (code.line_range && in.at < in.bytes.size) {
        uint64_t opcode = read_fixed(&in, 1);
        if (opcode >= code.opcode_base) {
            table->address += (opcode - code.opcode_base) / code.line_range * code.step;
            table->line += code.line_base + (opcode - code.opcode_base) % code.line_range;
        } else if (opcode == EXTENDED) {
            run_extended_opcode(table, &in);
        } else if (opcode == ADVANCE_PC) {
            table->address += read_leb(&in, false) * code.step;
        } else if (opcode == ADVANCE_LINE) {
            table->line += read_leb(&in, true);
        } else if (opcode == SET_FILE) {
            table->file = read_leb(&in, false);
        } else if (opcode == SET_COLUMN) {
            read_leb(&in, false);
        } else if (opcode == ADD_PC) {
            table->address += (UINT8_MAX - code.opcode_base) / code.line_range * code.step;
        } else if (opcode == FIXED_PC) {
            table->address += read_fixed(&in, 2);
        }
        if (opcode >= code.opcode_base || opcode == COPY)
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
        /*
         * A line of PTX can have several rows. The last wins, since those before it only prepare
         * operands, and may have another line of source.
         */
        if (passed && ptx.sequence == source.sequence)
            dictionary_set(workspace, &lines->frames, name_of_number(row->frame->line),
                           (void *)source.rows.items[passed - 1].frame);
    }
    return lines;
}

/*
 * The assembler joins neighbouring loads and stores, so a line of PTX may have no row. It then gets
 * the frames of the nearest line before it.
 */
const struct kernel_frame *cubin_lines_find(const struct cubin_lines *lines, uint32_t ptx_line)
{
    enum { FARTHEST = 64 };
    const struct kernel_frame *frame = NULL;
    for (uint32_t back = 0; !frame && back < FARTHEST && back < ptx_line; back++)
        frame = dictionary_find(&lines->frames, name_of_number(ptx_line - back));
    return frame;
}
