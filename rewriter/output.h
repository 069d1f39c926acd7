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
 * Besides the program's registers, every function has these: %state from the constants,
 * %table, %launch and %shared_bytes from
 * the launch_header, %time and %thread for the shadow, %shadow with its address, %window with that
 * of all shared memory and %window_size, and %used with the tags of the bounds that were used.
 */
struct output {
    struct workspace *workspace;
    struct rewrite_request request;
    struct roots roots;
    bool has_shadow;
    bool keeps_time_in_memory; /* where callees can change it, so %time is only its local address */
    struct kernel_site *sites;

    struct text *to;
    struct text body, cold; /* of the function at hand; what is cold seldom runs, and comes last */
    struct text members;    /* see runtime.h */
    unsigned registers[REGISTER_WIDTHS], labels, member_count;
};

void emit(struct output *output, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void emit_text(struct output *output, struct text text);
#define FORMAT(output, ...) workspace_format((output)->workspace, __VA_ARGS__)

const char *new_register(struct output *output, enum register_width width);
/* REGISTER_WIDTHS if the output has no registers of this many bits. */
enum register_width width_of_bits(unsigned bits);
const char *new_label(struct output *output);
/* Declares the registers that the function at hand has been given. */
void emit_new_registers(struct output *output);

/* With the symbols' aliases, or with a token's own entry in `names` if there is one. */
void emit_tokens(struct output *output, struct tokens tokens, const char *const *names);
const char *tokens_text(struct output *output, struct tokens tokens);
/* Without its guard. `names` is as above. */
void emit_instruction(struct output *output, const struct function *function,
                      const struct statement *statement, const char *const *names);

/* A condition is a predicate register, or NULL for one that always holds. */
const char *condition_of(struct output *output, const char *predicate, bool is_negated);
const char *both_conditions(struct output *output, const char *first, const char *second);
/* What goes in front of an instruction that is to run only under the condition. */
const char *when(struct output *output, const char *condition);
