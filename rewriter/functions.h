/* Writes a function again, with its checks. */
#pragma once

#include "rewriter/output.h"

/* Writes all of the function that comes before its body. */
void emit_signature(struct output *output, const struct function *function);
void emit_function(struct output *output, const struct kernel_syntax *syntax,
                   const struct function *function);
/* Declares the output's copy of a variable. */
void emit_variable(struct output *output, const struct symbol *variable);
