/* A kernel gets the launch_header as its last argument, and hands on to its callees what they need.
 */
#include "rewriter/functions.h"

#include "rewriter/bounds.h"
#include "rewriter/bounds_checks.h"
#include "rewriter/poison_checks.h"
#include "rewriter/shadow_checks.h"

#include <string.h>

static const char HANDED_ON[] = "%table, %launch, %shared_bytes, %time, %own_writes";

void emit_variable(struct output *output, const struct symbol *variable)
{
    EACH(word, variable->type) {
        if (token_is(word, ".const"))
            emit(output, ".global ");
        else if (!token_begins_any(word, ".visible .weak .common"))
            emit(output, "%.*s ", (int)word->length, word->text);
    }
    emit_tokens(output, variable->declaration, NULL);
    emit(output, ";\n");
}

static void emit_directives(struct output *output, const struct function *function)
{
    unsigned most = function->item->is_kernel ? output->request.most_registers : 0;
    struct tokens directives = function->directives;
    for (size_t i = 0; i < directives.count; i++) {
        int64_t own = 0;
        if (most && token_is(&directives.items[i], ".maxnreg") &&
            token_number(&directives.items[++i], &own))
            most = own < most ? (unsigned)own : most;
        else
            emit(output, " %.*s", (int)directives.items[i].length, directives.items[i].text);
    }
    if (most)
        emit(output, " .maxnreg %u", most);
}

void emit_signature(struct output *output, const struct function *function)
{
    emit(output, function->item->is_kernel ? ".visible .entry " : ".func ");
    if (function->results.count)
        emit(output, "(%s) ", tokens_text(output, function->results));
    emit(output, "%s(%s%s", function->symbol->alias, tokens_text(output, function->parameters),
         function->parameters.count ? ", " : "");
    if (function->item->is_kernel)
        emit(output, ".param .align 8 .b8 $header[%zu])",
             offsetof(struct launch_header, bounds[output->roots.argument_count]));
    else
        emit(output,
             ".reg .b64 %%table, .reg .b32 %%launch, .reg .b32 %%shared_bytes, .reg .b32 %%time, "
             ".reg .b32 %%own_writes)");
    emit_directives(output, function);
}

/* The assembler drops what a function does not use. */
static void emit_prologue(struct output *output, const struct kernel_syntax *syntax,
                          const struct function *function)
{
    if (function->item->is_kernel)
        emit(output,
             ".reg .b64 %%table;\n.reg .b32 %%launch, %%shared_bytes, %%time, "
             "%%own_writes;\nld.param.u64 "
             "%%table, [$header];\n"
             "ld.param.u32 %%launch, [$header+%zu];\nld.param.u32 %%shared_bytes, "
             "[$header+%zu];\nmov.u32 %%time, 0;\nmov.u32 %%own_writes, 0;\n",
             offsetof(struct launch_header, launch), offsetof(struct launch_header, shared_bytes));
    emit(output, "%s",
         ".reg .b32 %used, %window, %window_size, %shadow, %thread, %x, %y;\nmov.u32 %used, 0;\n"
         /* The top byte of a shared address is the block's rank in its cluster. */
         "mov.u32 %x, $dynamic;\nand.b32 %window, %x, 0xff000000;\nadd.u32 %x, %x, %shared_bytes;\n"
         "sub.u32 %window_size, %x, %window;\nadd.u32 %x, %x, 7;\nand.b32 %shadow, %x, -8;\n"
         "mov.u32 %thread, %tid.z;\nmov.u32 %x, %ntid.y;\nmov.u32 %y, %tid.y;\nmad.lo.u32 %thread, "
         "%thread, %x, %y;\n"
         "mov.u32 %x, %ntid.x;\nmov.u32 %y, %tid.x;\nmad.lo.u32 %thread, %thread, %x, %y;\n");
    emit(output, ".reg .b64 %%state;\nld.const.u64 %%state, [" CHECK_CONSTANTS "];\n");
    EACH(global, syntax->globals) {
        if ((*global)->variable >= 0)
            emit(output, ".reg .b64 %s;\nld.const.u64 %s, [" CHECK_CONSTANTS "+%zu];\n",
                 (*global)->alias, (*global)->alias,
                 offsetof(struct check_constants, variables[(*global)->variable].start));
    }
    if (function->item->is_kernel && output->has_shadow)
        shadow_begin(output, syntax);
}

static void emit_epilogue(struct output *output)
{
    const char *bits = new_register(output, BITS_32), *has_none = new_register(output, PREDICATE);
    emit(output,
         "$leave:\nld.param.u32 %s, [$header+%zu];\nand.b32 %s, %s, %%used;\nsetp.eq.u32 %s, %s, "
         "0;\n@%s ret;\n",
         bits, offsetof(struct launch_header, tracked), bits, bits, has_none, bits, has_none);
    emit(output, "call $note_exit, (%s, %%launch);\n", bits);
}

/* ---- Instructions ---- */

static bool emit_call(struct output *output, const struct statement *statement)
{
    const struct tokens *operands = statement->operands + (statement->written.count ? 1 : 0);
    if (!token_begins(statement->opcode, "call") || !operands[0].items->symbol->function)
        return false;
    emit(output, "%.*s ", (int)statement->opcode->length, statement->opcode->text);
    if (statement->written.count)
        emit(output, "%s, ", tokens_text(output, statement->written));
    emit(output, "%s, (", operands[0].items->symbol->alias);
    if (operands[1].count > 2)
        emit(output, "%s, ",
             tokens_text(output, (struct tokens){operands[1].items + 1, operands[1].count - 2}));
    emit(output, "%s);\n", HANDED_ON);
    return true;
}

static void emit_original(struct output *output, const struct function *function,
                          const struct statement *statement)
{
    const char **names = NULL;
    if (statement->redirected) {
        names = workspace_allocate(output->workspace, statement->tokens.count, sizeof *names);
        for (size_t i = 1; i < statement->tokens.count; i++)
            names[i] =
                token_is(&statement->tokens.items[i - 1], "[") ? statement->redirected : NULL;
    }
    if (function->item->is_kernel && token_begins_any(statement->opcode, "ret exit"))
        emit(output, "bra $leave;\n");
    else if (token_begins(statement->opcode, "mov") && statement->operands[1].count &&
             token_is(statement->operands[1].items,
                      "%dynamic_smem_size")) /* the shadow is not the program's */
        emit(output, "mov.u32 %s, %%shared_bytes;\n", tokens_text(output, statement->written));
    else if (!emit_call(output, statement))
        emit_instruction(output, function, statement, names);
}

static const char *obey_checks(struct output *output, const struct statement *statement)
{
    const char *bit = new_register(output, BITS_32), *runs = new_register(output, PREDICATE);
    emit(output, "and.b32 %s, %s, %u;\nsetp.eq.u32 %s, %s, 0;\n", bit, statement->skipped,
         statement->skip_bit, runs, bit);
    return runs;
}

/* What is skipped gives zeros, which lead to fewer further faults than garbage would. */
static void emit_zeros(struct output *output, const struct statement *statement, const char *runs)
{
    EACH(token, statement->written) {
        if (is_register(token->symbol) && token->symbol->bits > 8 &&
            width_of_bits(token->symbol->bits) != REGISTER_WIDTHS)
            emit(output, "@!%s mov.b%u %s, 0;\n", runs, token->symbol->bits, token->symbol->alias);
    }
}

static void emit_statement(struct output *output, const struct function *function,
                           const struct statement *statement, struct pending_accesses *pending)
{
    const char *runs = statement->skipped ? obey_checks(output, statement) : NULL;
    const char *guard = statement->guard ? statement->guard->alias : NULL;
    const char *condition =
        both_conditions(output, condition_of(output, guard, statement->guard_is_negated), runs);
    if (output->has_shadow)
        shadow_before(output, function, statement, condition);
    if (output->request.initialisation)
        poison_before(output, pending, function, statement, condition);
    emit(output, "%s", when(output, condition));
    emit_original(output, function, statement);
    if (runs)
        emit_zeros(output, statement, runs);
    poison_after(output, pending);
    if (output->has_shadow)
        shadow_after(output, statement, condition);
}

static void emit_body(struct output *output, const struct function *function)
{
    struct pending_accesses *pending = NEW(output->workspace, struct pending_accesses);
    const struct statement *checked = function->statements.items, *followed = checked;
    EACH(statement, function->statements) {
        /* No other call may come between a call and the loads of its results. */
        for (; output->request.bounds && followed < statement &&
               !token_begins(statement->opcode, "ld.param");
             followed++)
            bounds_follow(output, followed);
        poison_settle(output, pending, statement);
        if (statement->label) {
            emit(output, "%s:\n", statement->label->alias);
            continue;
        }
        if (output->request.bounds && statement >= checked)
            checked = check_region(output, function, statement);
        emit_statement(output, function, statement, pending);
    }
    poison_settle(output, pending, NULL);
}

void emit_function(struct output *output, const struct kernel_syntax *syntax,
                   const struct function *function)
{
    struct text *module = output->to;
    output->body.length = output->cold.length = 0;
    output->to = &output->body;
    emit_prologue(output, syntax, function);
    emit_body(output, function);
    if (function->item->is_kernel)
        emit_epilogue(output);
    emit(output, "ret;\n");

    output->to = module;
    emit_signature(output, function);
    emit(output, "\n{\n");
    emit_new_registers(output);
    EACH(each, function->registers) {
        emit(output, "%s %s;\n", tokens_text(output, (*each)->type), (*each)->alias);
        bounds_declare_companions(output, *each);
    }
    EACH(each, function->variables) {
        emit_variable(output, *each);
    }
    emit_text(output, output->body);
    emit_text(output, output->cold);
    emit(output, "}\n");
}
