/*
 * Each instruction is written again, between the checks that concern it. A kernel gets the
 * launch_header as one more argument, and a callee gets the registers that its checks need. Every
 * exit of a kernel goes through one epilogue, which tells the host which bounds the thread has
 * used.
 */
#include "rewriter/functions.h"

#include "rewriter/bounds.h"
#include "rewriter/bounds_checks.h"
#include "rewriter/poison_checks.h"
#include "rewriter/shadow_checks.h"

#include <string.h>

/* What each callee gets after its own parameters. */
static const char EXTRA_ARGUMENTS[] = "%table, %launch, %shared_bytes, %time, %own_writes";
static const char EXTRA_PARAMETERS[] = ".reg .b64 %table, "
                                       ".reg .b32 %launch, "
                                       ".reg .b32 %shared_bytes, "
                                       ".reg .b32 %time, "
                                       ".reg .b32 %own_writes";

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

/* A kernel's limit on registers becomes the lower of its own and the request's. */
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
        emit(output, "%s)", EXTRA_PARAMETERS);
    emit_directives(output, function);
}

/* A kernel sets the registers that its callees get as parameters. */
static void emit_header_loads(struct output *output)
{
    emit(output,
         ".reg .b64 %%table;\n"
         ".reg .b32 %%launch, %%shared_bytes, %%time, %%own_writes;\n"
         "ld.param.u64 %%table, [$header];\n"
         "ld.param.u32 %%launch, [$header+%zu];\n"
         "ld.param.u32 %%shared_bytes, [$header+%zu];\n"
         "mov.u32 %%time, 0;\n"
         "mov.u32 %%own_writes, 0;\n",
         offsetof(struct launch_header, launch), offsetof(struct launch_header, shared_bytes));
}

/* Sets the other registers that output.h lists. The assembler drops those that are not used. */
static const char PROLOGUE[] =
    ".reg .b32 %used, %window, %window_size, %shadow, %thread, %x, %y;\n"
    "mov.u32 %used, 0;\n"
    /* The top byte of a shared address is the block's rank in its cluster. */
    "mov.u32 %x, $dynamic;\n"
    "and.b32 %window, %x, 0xff000000;\n"
    "add.u32 %x, %x, %shared_bytes;\n"
    "sub.u32 %window_size, %x, %window;\n"
    /* The shadow begins at the next multiple of 8. */
    "add.u32 %x, %x, 7;\n"
    "and.b32 %shadow, %x, -8;\n"
    /* (tid.z * ntid.y + tid.y) * ntid.x + tid.x */
    "mov.u32 %thread, %tid.z;\n"
    "mov.u32 %x, %ntid.y;\n"
    "mov.u32 %y, %tid.y;\n"
    "mad.lo.u32 %thread, %thread, %x, %y;\n"
    "mov.u32 %x, %ntid.x;\n"
    "mov.u32 %y, %tid.x;\n"
    "mad.lo.u32 %thread, %thread, %x, %y;\n"
    ".reg .b64 %state;\n"
    "ld.const.u64 %state, [" CHECK_CONSTANTS "];\n";

/* A variable that stays in the program's module is replaced by a register with its address. */
static void emit_variable_address(struct output *output, const struct symbol *variable)
{
    emit(output, ".reg .b64 %s;\n", variable->alias);
    emit(output, "ld.const.u64 %s, [" CHECK_CONSTANTS "+%zu];\n", variable->alias,
         offsetof(struct check_constants, variables[variable->variable].start));
}

static void emit_prologue(struct output *output, const struct kernel_syntax *syntax,
                          const struct function *function)
{
    if (function->item->is_kernel)
        emit_header_loads(output);
    emit(output, "%s", PROLOGUE);
    EACH(global, syntax->globals) {
        if ((*global)->variable >= 0)
            emit_variable_address(output, *global);
    }
    if (function->item->is_kernel && output->has_shadow)
        shadow_begin(output, syntax);
}

static void emit_epilogue(struct output *output)
{
    const char *bits = new_register(output, BITS_32), *has_none = new_register(output, PREDICATE);
    emit(output, "$leave:\n");
    emit(output, "ld.param.u32 %s, [$header+%zu];\n", bits,
         offsetof(struct launch_header, tracked));
    emit(output, "and.b32 %s, %s, %%used;\n", bits, bits);
    emit(output, "setp.eq.u32 %s, %s, 0;\n", has_none, bits);
    emit(output, "@%s ret;\n", has_none);
    emit(output, "call $note_exit, (%s, %%launch);\n", bits);
}

/* ---- Instructions ---- */

static bool calls_checked_function(const struct statement *statement)
{
    return token_begins(statement->opcode, "call") &&
           statement->operands[first_source(statement)].items->symbol->function;
}

static void emit_call(struct output *output, const struct statement *statement)
{
    const struct symbol *callee = statement->operands[first_source(statement)].items->symbol;
    struct tokens list = statement->operands[first_source(statement) + 1]; /* with its brackets */
    emit(output, "%.*s ", (int)statement->opcode->length, statement->opcode->text);
    if (statement->written.count)
        emit(output, "%s, ", tokens_text(output, statement->written));
    emit(output, "%s, (", callee->alias);
    if (list.count > 2)
        emit(output, "%s, ", tokens_text(output, (struct tokens){list.items + 1, list.count - 2}));
    emit(output, "%s);\n", EXTRA_ARGUMENTS);
}

/* The launch has more dynamic shared memory for the shadow, which the program must not see. */
static bool asks_for_shared_size(const struct statement *statement)
{
    return token_begins(statement->opcode, "mov") && statement->operands[1].count &&
           token_is(statement->operands[1].items, "%dynamic_smem_size");
}

/* Returns `names` for emit_instruction, with the redirected base in place of the address's own. */
static const char **redirected_names(struct output *output, const struct statement *statement)
{
    if (!statement->redirected)
        return NULL;
    const char **names =
        workspace_allocate(output->workspace, statement->tokens.count, sizeof *names);
    for (size_t i = 1; i < statement->tokens.count; i++)
        if (token_is(&statement->tokens.items[i - 1], "["))
            names[i] = statement->redirected;
    return names;
}

static void emit_original(struct output *output, const struct function *function,
                          const struct statement *statement)
{
    if (function->item->is_kernel && token_begins_any(statement->opcode, "ret exit"))
        emit(output, "bra $leave;\n");
    else if (asks_for_shared_size(statement))
        emit(output, "mov.u32 %s, %%shared_bytes;\n", tokens_text(output, statement->written));
    else if (calls_checked_function(statement))
        emit_call(output, statement);
    else
        emit_instruction(output, function, statement, redirected_names(output, statement));
}

/* Returns a predicate that holds unless the check of the bounds has said to skip the statement. */
static const char *obey_checks(struct output *output, const struct statement *statement)
{
    const char *bit = new_register(output, BITS_32), *runs = new_register(output, PREDICATE);
    emit(output, "and.b32 %s, %s, %u;\n", bit, statement->skipped, statement->skip_bit);
    emit(output, "setp.eq.u32 %s, %s, 0;\n", runs, bit);
    return runs;
}

/* A skipped instruction gives zeros, which lead to fewer further faults than garbage would. */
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
    const struct statement *checked = function->statements.items; /* the end of the last region */
    const struct statement *followed = checked; /* the first whose companions are not set yet */
    EACH(statement, function->statements) {
        /* $look_up is a call, and none may come between a call and the loads of its results. */
        if (output->request.bounds && !token_begins(statement->opcode, "ld.param"))
            while (followed < statement)
                bounds_follow(output, followed++);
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
    /* The body is written first, since its new registers must be declared in front of it. */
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
