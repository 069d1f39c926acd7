/* Writes a function again, with its checks. */
#pragma once

#include "rewriter/output.h"

/* Up to its body. */
void emit_signature(struct output *output, const struct function *function);
void emit_function(struct output *output, const struct kernel_syntax *syntax,
                   const struct function *function);
/* A variable that the output has a copy of. */
void emit_variable(struct output *output, const struct symbol *variable);
