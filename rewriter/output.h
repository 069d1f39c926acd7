/* The PTX that is being written. */
#pragma once

#include "rewriter/origins.h"
#include "rewriter/rewriter.h"

struct text {
    char *letters;
    size_t length, capacity;
};

enum register_width { PREDICATE, BITS_16, BITS_32, BITS_64, REGISTER_WIDTHS };

/*
 * Besides the program's own registers, each function that is written has these:
 *
 *  - %table, %launch and %shared_bytes, which are members of the launch_header.
 *  - %state, the address of the context's check_state.
 *  - %window and %window_size, which cover all of the program's shared memory.
 *  - %shadow, the address of the shadow, which lies behind that.
 *  - %thread, the thread's index in its block.
 *  - %time, which counts barriers, and %own_writes, the address of a filter of the thread's writes.
 *  - %used, the tags of all bounds that the thread has used.
 */
struct output {
    struct workspace *workspace;
    struct rewrite_request request;
    struct roots roots;
    bool has_shadow;
    bool keeps_time_in_memory; /* callees have barriers, so %time is the address of the count */
    struct kernel_site *sites;

    struct text *to;     /* where emit writes */
    struct text body;    /* of the function at hand */
    struct text cold;    /* code that seldom runs, which is put behind the body */
    struct text members; /* the rows of $members; see runtime.h */
    unsigned member_count;
    unsigned registers[REGISTER_WIDTHS], labels; /* how many have been given out */
};

void emit(struct output *output, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void emit_text(struct output *output, struct text text);
#define FORMAT(output, ...) workspace_format((output)->workspace, __VA_ARGS__)

const char *new_register(struct output *output, enum register_width width);
/* Returns REGISTER_WIDTHS if the output has no registers of this many bits. */
enum register_width width_of_bits(unsigned bits);
const char *new_label(struct output *output);
/* Declares the registers that the function at hand has been given. */
void emit_new_registers(struct output *output);

/* Writes each symbol as its alias. `names`, if given, may have another name for each token. */
void emit_tokens(struct output *output, struct tokens tokens, const char *const *names);
const char *tokens_text(struct output *output, struct tokens tokens);
/* Writes the instruction without its guard. `names` is as for emit_tokens. */
void emit_instruction(struct output *output, const struct function *function,
                      const struct statement *statement, const char *const *names);

/* A condition is a predicate register, or NULL for one that always holds. */
const char *condition_of(struct output *output, const char *predicate, bool is_negated);
const char *both_conditions(struct output *output, const char *first, const char *second);
/* Returns the guard for an instruction that is to run only under the condition. */
const char *when(struct output *output, const char *condition);
