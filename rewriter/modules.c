/* A checked kernel gets a module of its own, with only the kernel, its callees and the runtime. */
#include "rewriter/modules.h"

#include "rewriter/functions.h"
#include "rewriter/runtime.h"

/* Older PTX allows no more than 4 KiB of arguments, and the header adds to them. */
static unsigned version_for(const struct output *output, const struct kernel_syntax *syntax)
{
    enum { OLD_LIMIT = 4096, LARGEST_ALIGNMENT = 16, FIRST_WITHOUT_LIMIT = 81 };
    size_t bytes = offsetof(struct launch_header, bounds[output->roots.argument_count]);
    EACH(argument, syntax->functions->arguments) {
        bytes += (*argument)->size + LARGEST_ALIGNMENT;
    }
    return bytes > OLD_LIMIT && syntax->version < FIRST_WITHOUT_LIMIT ? FIRST_WITHOUT_LIMIT
                                                                      : syntax->version;
}

void emit_module(struct output *output, const struct kernel_syntax *syntax,
                 const struct checked_kernel *kernel)
{
    const struct token *target = &syntax->functions->item->unit->target;
    /* The functions come last, but the runtime's tables are filled as they are written. */
    struct text *module = output->to, functions = {0};
    output->to = &functions;
    for (const struct function *function = syntax->functions; function; function = function->next)
        emit_function(output, syntax, function);
    output->to = module;
    unsigned version = version_for(output, syntax);
    emit(output,
         ".version %u.%u\n"
         ".target %.*s\n"
         ".address_size 64\n",
         version / 10, version % 10, (int)target->length, target->text);
    runtime_emit(output, kernel);
    EACH(each, syntax->globals) {
        if ((*each)->kind == SYMBOL_FUNCTION)
            emit(output, "%s\n", tokens_text(output, (*each)->declaration));
        else if ((*each)->variable < 0)
            emit_variable(output, *each);
    }
    for (const struct function *callee = syntax->functions->next; callee; callee = callee->next) {
        emit_signature(output, callee);
        emit(output, ";\n");
    }
    emit_text(output, functions);
}
