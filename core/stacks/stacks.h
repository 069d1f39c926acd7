/* Call stacks, kept once each as raw return addresses. */
#pragma once

#include "core/base/table.h"
#include "core/interface/call.h"

struct stack {
    struct entry entry;
    uint64_t scope;     /* see scopes_fingerprint */
    uint64_t files;     /* tells apart modules that took each other's place */
    uintptr_t frames[]; /* innermost first: return addresses, or see frame_source */
};

/* What the calling thread is running in an interpreted language. */
struct interpreter {
    uint64_t (*fingerprint)(void); /* 0 if nothing */
    size_t (*frames)(const struct source **frames, size_t most);
};
enum { MOST_INTERPRETED = 48 };
void stacks_add_interpreter(const struct interpreter *interpreter);

/*
 * A framework may work on threads of its own, the servers, while a client thread waits in a script.
 * A server's stacks then continue with the interpreted frames of that client.
 */
void stacks_continue_in_client(void);
void stacks_begin_client(struct call *call);
void stacks_end_client(void);

/* Where the call was made, or NULL past the limit. Call it without the lock. */
const struct stack *stack_of(struct call *call);
/* The same from a signal handler, beginning with the instruction that faulted. */
const struct stack *stack_of_fault(struct call *call, uintptr_t instruction);
/* One copy of the source and its texts, or NULL. Call it without the lock. */
const struct source *source_intern(struct source source);
/* The source that a frame stands for, or NULL if it is a return address. */
const struct source *frame_source(uintptr_t frame);
/* Whether some calls have no stack because of the limit. Needs the lock. */
bool stacks_have_run_out(void);
size_t stack_depth(const struct stack *stack);
/* The version of the list of modules that gives the addresses their meaning. */
unsigned long stack_modules_version(const struct stack *stack);
/* The ranges that were open when the stack was first seen, or NULL. */
const char *stack_scope(const struct stack *stack);
