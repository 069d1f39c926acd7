/* The checks of shared memory for races and for reads of what nobody wrote. */
#pragma once

#include "rewriter/output.h"

/* Emits the code at the kernel's start that clears the shadow and sets the time. */
void shadow_begin(struct output *output, const struct kernel_syntax *syntax);
/* These two go before and after an instruction, which runs under the condition. */
void shadow_before(struct output *output, const struct function *function,
                   const struct statement *statement, const char *condition);
void shadow_after(struct output *output, const struct statement *statement, const char *condition);
