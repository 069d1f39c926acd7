/* Writes the module of a checked kernel. */
#pragma once

#include "rewriter/output.h"

void emit_module(struct output *output, const struct kernel_syntax *syntax,
                 const struct checked_kernel *kernel);
