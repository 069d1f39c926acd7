/* Frames and stacks, as a report has them. */
#pragma once

#include "reports/support/values.h"

enum frame_language { FRAME_NATIVE, FRAME_PYTHON, FRAME_PRAGMA, FRAME_LANGUAGES };

struct frame {
    const char *function;
    const char *scope; /* the namespaces and classes that the function's name lacks */
    bool inlined, overloaded;
    struct path file;
    struct optional line, column;
    const char *source_hash; /* see reports/symbols/sources.h */
    enum frame_language language;
    const char *via;    /* the innermost line of an installed package that this line led to */
    const char *module; /* the last part of the path */
    struct path path;
    const char *offset; /* within the module, in hexadecimal */
};

/* The innermost frame is the first. */
DECLARE_LIST(stack, struct frame);

/* Where the program made a call. */
struct call_site {
    const char *call;  /* the function that it called */
    const char *range; /* the NVTX, ROCTx or Kokkos ranges that were open */
    struct stack stack;
};

/* Whether it names a source file and a line in it. */
bool frame_has_source(const struct frame *frame);
/* The innermost frame, or one that has nothing if the stack is empty. */
const struct frame *stack_top(struct stack stack);
/* All but the innermost frame of a stack that is not empty. The two stacks share their frames. */
struct stack stack_of_callers(struct stack stack);
/* Whether they have the same frames, at the same addresses. */
bool stacks_are_equal(struct stack a, struct stack b);
/* Writes a text that is the same for stacks of the same lines, as those of an unrolled loop are. */
void stack_write_key(FILE *out, struct stack stack);
