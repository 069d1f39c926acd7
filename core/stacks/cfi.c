/* Runs the program of a function's .eh_frame entry, for the three registers that a walk needs. */
#include "core/stacks/cfi.h"

#include "core/stacks/registers.h"

#include <string.h>

/* DWARF 5, sections 6.4.2 and 7.7.1, and the LSB's chapter on exception frames. */
enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE = 0x2e,
    CFA_ADVANCE_LOC = 0x40, /* these three hold an operand in their low bits */
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    OP_DEREF = 0x06,
    OP_BREG0 = 0x70,
    ENCODING_UDATA4 = 0x03,
    ENCODING_TABLE = 0x3b, /* four signed bytes, from the start of the header */
};

enum { MOST_REMEMBERED = 4 };

struct cursor {
    const uint8_t *at, *end;
};

struct machine {
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t distance; /* from the start of the function to the row that is being made */
    struct frame_rule rule, initial, remembered[MOST_REMEMBERED];
    unsigned depth;
};

static uint64_t read_fixed(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, in->at, size);
    in->at += size;
    return value;
}

static uint64_t read_leb128(struct cursor *in, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0, byte = 0x80;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = *in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t read_unsigned(struct cursor *in)
{
    return read_leb128(in, false);
}

static int64_t read_signed(struct cursor *in)
{
    return (int64_t)read_leb128(in, true);
}

/* The bare number: nothing here needs the address that it stands for. */
static uint64_t read_encoded(struct cursor *in, unsigned encoding)
{
    static const uint8_t sizes[8] = {8, 0, 2, 4, 8};
    return sizes[encoding % 8] ? read_fixed(in, sizes[encoding % 8]) : read_unsigned(in);
}

static struct cursor read_block(struct cursor *in, uint64_t size)
{
    in->at += size;
    return (struct cursor){in->at - size, in->at};
}

static struct recipe relative_to(uint64_t number, int64_t offset)
{
    return (struct recipe){number == DWARF_SP   ? FROM_SP
                           : number == DWARF_FP ? FROM_FP
                                                : UNKNOWN,
                           (int32_t)offset};
}

/* Signal frames and realigned stacks need only a register plus an offset, and one load. */
static struct recipe read_expression(struct cursor *in, bool gives_address)
{
    struct cursor code = read_block(in, read_unsigned(in));
    uint64_t number = read_fixed(&code, 1) - OP_BREG0;
    struct recipe recipe = relative_to(number, read_signed(&code));
    bool loads = !gives_address && code.at < code.end && *code.at == OP_DEREF;
    recipe.is_indirect = gives_address || loads;
    return code.at + loads == code.end ? recipe : (struct recipe){UNKNOWN};
}

static void set(struct machine *machine, uint64_t number, struct recipe recipe)
{
    if (number == DWARF_FP)
        machine->rule.fp = recipe;
    else if (number == DWARF_RETURN)
        machine->rule.link = recipe;
}

static void set_saved(struct machine *machine, uint64_t number, int64_t factored)
{
    set(machine, number,
        (struct recipe){FROM_CFA, (int32_t)(factored * machine->data_factor), true});
}

static void restore(struct machine *machine, uint64_t number)
{
    set(machine, number, number == DWARF_FP ? machine->initial.fp : machine->initial.link);
}

/* The instructions whose first operand is a register. False if it is none of them. */
static bool execute_on_register(struct machine *machine, unsigned opcode, struct cursor *in)
{
    struct recipe *cfa = &machine->rule.cfa;
    uint64_t number = read_unsigned(in);
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_saved(machine, number, (int64_t)read_leb128(in, opcode == CFA_OFFSET_EXTENDED_SF));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore(machine, number);
        return true;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set(machine, number, (struct recipe){opcode == CFA_UNDEFINED ? UNKNOWN : UNCHANGED});
        return true;
    case CFA_REGISTER:
        set(machine, number, relative_to(read_unsigned(in), 0));
        return true;
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION:
        set(machine, number, read_expression(in, opcode == CFA_EXPRESSION));
        return true;
    case CFA_DEF_CFA:
        *cfa = relative_to(number, (int64_t)read_unsigned(in));
        return true;
    case CFA_DEF_CFA_SF:
        *cfa = relative_to(number, read_signed(in) * machine->data_factor);
        return true;
    case CFA_DEF_CFA_REGISTER:
        *cfa = relative_to(number, cfa->offset);
        return true;
    default:
        return false;
    }
}

static bool execute(struct machine *machine, struct cursor *in)
{
    unsigned byte = *in->at++, operand = byte % CFA_ADVANCE_LOC;
    unsigned opcode = byte < CFA_ADVANCE_LOC ? byte : byte - operand;
    switch (opcode) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* a walk drops the signature of every address */
        return true;
    case CFA_GNU_ARGS_SIZE:
        read_unsigned(in);
        return true;
    case CFA_ADVANCE_LOC:
        machine->distance += operand * machine->code_factor;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->distance +=
            read_fixed(in, 1U << (opcode - CFA_ADVANCE_LOC1)) * machine->code_factor;
        return true;
    case CFA_OFFSET:
        set_saved(machine, operand, (int64_t)read_unsigned(in));
        return true;
    case CFA_RESTORE:
        restore(machine, operand);
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->depth == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->depth++] = machine->rule;
        return true;
    case CFA_RESTORE_STATE:
        if (!machine->depth)
            return false;
        machine->rule = machine->remembered[--machine->depth];
        return true;
    case CFA_DEF_CFA_OFFSET:
        machine->rule.cfa.offset = (int32_t)read_unsigned(in);
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        machine->rule.cfa.offset = (int32_t)(read_signed(in) * machine->data_factor);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        machine->rule.cfa = read_expression(in, false);
        return true;
    default:
        return execute_on_register(machine, opcode, in);
    }
}

static bool run(struct machine *machine, struct cursor program, uint64_t distance)
{
    while (program.at < program.end && machine->distance <= distance)
        if (!execute(machine, &program))
            return false;
    return true;
}

static struct cursor open_entry(const uint8_t *start)
{
    struct cursor in = {start};
    return read_block(&in, read_fixed(&in, 4));
}

/* What a common information entry says of the functions that share it. */
struct common {
    struct cursor program;
    unsigned encoding;
    bool has_augmentation;
};

static struct common read_common(struct cursor in, struct machine *machine)
{
    read_fixed(&in, 4);
    uint64_t version = read_fixed(&in, 1);
    const char *letters = (const char *)in.at;
    in.at += strlen(letters) + 1;
    machine->code_factor = read_unsigned(&in);
    machine->data_factor = read_signed(&in);
    (void)(version == 1 ? read_fixed(&in, 1) : read_unsigned(&in)); /* DWARF_RETURN */
    struct common common = {.has_augmentation = *letters == 'z'};
    struct cursor data = read_block(&in, common.has_augmentation ? read_unsigned(&in) : 0);
    for (; common.has_augmentation && *letters; letters++) {
        unsigned encoding = strchr("LPR", *letters) ? *data.at++ : 0;
        if (*letters == 'P')
            read_encoded(&data, encoding);
        else if (*letters == 'R')
            common.encoding = encoding;
        machine->rule.is_signal |= *letters == 'S';
    }
    common.program = in;
    return common;
}

struct table_row {
    int32_t function, entry;
};

/* The last function that starts at or before the offset. Linkers all write the one format. */
static const struct table_row *search(const uint8_t *header, intptr_t offset)
{
    if (header[0] != 1 || header[2] != ENCODING_UDATA4 || header[3] != ENCODING_TABLE)
        return NULL;
    struct cursor in = {header + 4};
    read_encoded(&in, header[1]);
    size_t low = 0, high = read_fixed(&in, 4);
    const struct table_row *rows = (const void *)in.at;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (rows[middle].function <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &rows[low - 1] : NULL;
}

bool cfi_find_rule(uintptr_t header, uintptr_t instruction, struct frame_rule *rule)
{
    const uint8_t *start = (const uint8_t *)header;
    const struct table_row *row = start ? search(start, (intptr_t)(instruction - header)) : NULL;
    if (!row)
        return false;
    struct machine machine = {0};
    struct cursor in = open_entry(start + row->entry);
    const uint8_t *pointer = in.at;
    struct common common = read_common(open_entry(pointer - read_fixed(&in, 4)), &machine);
    read_encoded(&in, common.encoding);
    uint64_t distance = instruction - header - row->function;
    if (distance >= read_encoded(&in, common.encoding))
        return false;
    read_block(&in, common.has_augmentation ? read_unsigned(&in) : 0);
    bool is_understood = run(&machine, common.program, distance);
    machine.initial = machine.rule;
    is_understood = is_understood && run(&machine, in, distance);
    *rule = is_understood ? machine.rule : (struct frame_rule){.cfa = {UNKNOWN}};
    return true;
}
