/* Decodes the families of instructions, by the PTX ISA. */
#include "rewriter/accesses.h"

#include <stdio.h>
#include <string.h>

static bool is_of_cluster(const struct token *opcode)
{
    return token_has(opcode, "shared::cluster");
}

static struct access access_at(struct tokens operand, enum ptx_space space, enum site_access kind,
                               unsigned width)
{
    return (struct access){.address = operand_address(operand),
                           .space = space == IN_CONSTANT ? IN_GLOBAL : space,
                           .kind = kind,
                           .width = width,
                           .alignment = width};
}

static bool is_used(struct tokens element)
{
    return element.count && element.items->symbol && element.items->symbol->read_count;
}

/*
 * The compiler loads x, y and z as a vector of four. The fourth element may lie outside the
 * allocation, so elements at the end that nothing reads do not count.
 */
static void leave_out_unused_end(struct access *load)
{
    struct tokens elements[MOST_ELEMENTS];
    for (size_t end = operand_elements(load->value, elements, MOST_ELEMENTS);
         end > 1 && !is_used(elements[end - 1]) && load->width > load->element_bits / 8; end--)
        load->width -= load->element_bits / 8;
}

static struct access plain_access(const struct statement *statement)
{
    const struct token *opcode = statement->opcode;
    bool address_is_first = token_begins_any(opcode, "st red");
    enum site_access kind = token_begins(opcode, "st")             ? SITE_WRITES
                            : token_begins_any(opcode, "atom red") ? SITE_UPDATES
                                                                   : SITE_READS;
    unsigned bits = token_type_bits(opcode);
    struct access access = access_at(statement->operands[!address_is_first], space_named_by(opcode),
                                     kind, bits / 8 * token_vector_length(opcode));
    access.element_bits = bits;
    if (kind != SITE_UPDATES)
        access.value = statement->operands[address_is_first];
    if (kind == SITE_READS)
        leave_out_unused_end(&access);
    return access;
}

/* cp.async [target], [source], size{, source size}{, cache policy} */
static size_t copy_accesses(const struct statement *statement, struct access *accesses)
{
    enum { SMALLEST_COPY = 4, LARGEST_COPY = 16 };
    int64_t size = 0;
    if (!operand_number(statement->operands[2], &size) || size < SMALLEST_COPY ||
        size > LARGEST_COPY)
        return 0;
    accesses[0] = access_at(statement->operands[0], IN_SHARED, SITE_WRITES, (unsigned)size);
    accesses[1] = access_at(statement->operands[1], IN_GLOBAL, SITE_READS, (unsigned)size);
    if (!token_has(statement->opcode, "L2::cache_hint") || statement->operands[4].count)
        accesses[1].source_size = statement->operands[3];
    return 2;
}

/* ldmatrix and stmatrix move 1, 2 or 4 matrices. One lane gives the address of each row. */
static size_t matrix_rows(const struct statement *statement, struct access *access)
{
    const struct token *opcode = statement->opcode;
    enum { ROWS = 8, ROW_BYTES = 16 };
    bool stores = token_begins(opcode, "stmatrix");
    *access = access_at(statement->operands[!stores], space_named_by(opcode),
                        stores ? SITE_WRITES : SITE_READS, ROW_BYTES);
    access->lanes = ROWS * (token_has(opcode, "x4") ? 4 : token_has(opcode, "x2") ? 2 : 1);
    return token_has(opcode, "m8n8") && access->space == IN_SHARED;
}

/* A wmma opcode has a shape such as m16n16k16. Matrix a is m by k, b is k by n, c and d m by n. */
static size_t matrix_tile(const struct statement *statement, struct access *access)
{
    const struct token *opcode = statement->opcode;
    char text[96] = "";
    unsigned m = 0, n = 0, k = 0, bits = token_type_bits(opcode);
    memcpy(text, opcode->text, opcode->length < sizeof text ? opcode->length : sizeof text - 1);
    const char *shape = strstr(text, ".m");
    if (!shape || sscanf(shape, ".m%2un%2uk%2u", &m, &n, &k) != 3 || !m || !n || !k || bits < 8)
        return 0;
    unsigned rows = token_has(opcode, "b") ? k : m, columns = token_has(opcode, "a") ? k : n;
    bool stores = token_begins(opcode, "wmma.store"), by_columns = token_has(opcode, "col");
    *access =
        access_at(statement->operands[!stores], space_named_by(opcode),
                  stores ? SITE_WRITES : SITE_READS, (by_columns ? rows : columns) * bits / 8);
    access->alignment = bits / 8;
    access->element_bits = bits;
    access->more_rows = (by_columns ? columns : rows) - 1;
    access->stride = statement->operands[2];
    return 1;
}

static size_t decode(const struct statement *statement, struct access *accesses)
{
    const struct token *opcode = statement->opcode;
    if (token_begins_any(opcode, "cp.async.ca cp.async.cg"))
        return copy_accesses(statement, accesses);
    if (token_begins_any(opcode, "ldmatrix stmatrix"))
        return matrix_rows(statement, accesses);
    if (token_begins_any(opcode, "wmma.load wmma.store"))
        return matrix_tile(statement, accesses);
    if (!token_begins_any(opcode, "ld ldu st atom red") || token_has(opcode, "async") ||
        token_has(opcode, "bulk") || is_of_cluster(opcode) ||
        space_named_by(opcode) == IN_PARAMETER)
        return 0;
    accesses[0] = plain_access(statement);
    return 1;
}

/* Whether the access was understood well enough to be checked. */
static bool is_sound(const struct access *access)
{
    const struct symbol *base = access->address.base;
    if (!base || !access->width || access->alignment & (access->alignment - 1))
        return false;
    if (!is_register(base))
        return is_variable(base) && base->space != IN_PARAMETER;
    return base->bits == 64 || (base->bits == 32 && access->space >= IN_SHARED);
}

size_t accesses_of(const struct statement *statement, struct access accesses[MOST_ACCESSES])
{
    size_t count = decode(statement, accesses);
    for (size_t i = 0; i < count; i++) {
        if (!is_sound(&accesses[i]))
            return 0;
        const struct symbol *base = accesses[i].address.base;
        if (!is_register(base) && accesses[i].space == IN_GENERIC)
            accesses[i].space = base->space == IN_CONSTANT ? IN_GLOBAL : base->space;
    }
    return count;
}

bool has_unknown_access(const struct statement *statement)
{
    const struct token *opcode = statement->opcode;
    bool has_address = false;
    for (size_t i = 0; i < MOST_OPERANDS; i++)
        has_address |= statement->operands[i].count && token_is(statement->operands[i].items, "[");
    return has_address && space_named_by(opcode) != IN_PARAMETER &&
           !token_begins_any(opcode, "tex tld4 txq suld sust sured suq") &&
           !token_begins_any(opcode, "prefetch prefetchu applypriority createpolicy") &&
           !token_begins_any(opcode, "mbarrier fence cp.async.mbarrier") &&
           !accesses_of(statement, (struct access[MOST_ACCESSES]){0});
}

bool may_write_shared_unseen(const struct statement *statement)
{
    const struct token *opcode = statement->opcode;
    return has_unknown_access(statement) ||
           token_begins_any(opcode, "mapa barrier.cluster tcgen05") ||
           (token_begins(opcode, "wmma.store") && space_named_by(opcode) != IN_GLOBAL);
}

bool may_be_shared(const struct access *access)
{
    const struct symbol *base = access->address.base;
    if (access->space != IN_GENERIC)
        return access->space == IN_SHARED;
    return base->holds.kind != HOLDS_ROOTED || base->holds.root->origin.kind == FROM_SHARED;
}

/* is_updated_through marks a register or variable that is the address of an atomic operation. */
bool goes_with_atomic(const struct access *access)
{
    const struct symbol *variable = address_in_variable(access->address).base;
    return access->kind != SITE_WRITES &&
           (access->address.base->is_updated_through || (variable && variable->is_updated_through));
}

void note_atomic(const struct access *access)
{
    struct symbol *variable = address_in_variable(access->address).base;
    access->address.base->is_updated_through = true;
    if (variable)
        variable->is_updated_through = true;
}
