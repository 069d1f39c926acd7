/* The flag parser of all subcommands. Most flags are options of the one table. */
#pragma once

#include "core/base/options.h"

#include <stdbool.h>

/* The options that decide a verdict. */
#define VERDICT_FLAGS \
    "suppressions", "error_exitcode", "fail_on", "max_peak", "max_copied", "require_gpu"
/* Those that shape the outputs. */
#define LAYOUT_FLAGS "source_root", "rows"

/* A flag of one subcommand, which is no option. */
struct own_flag {
    const char *name;
    const char **value; /* is set to "1" if it takes none */
    bool takes_value;
    bool holds_options; /* its value is a text of options, whose mistakes were named already */
};

/* All but the usage may be left out. */
struct syntax {
    const char *usage;
    const char *const *options; /* those that it takes, up to a NULL */
    bool takes_reports;         /* it also takes the option of each format */
    bool runs_program;          /* it takes all options, and the first operand ends its flags */
    const struct own_flag *own; /* up to one without a name */
    void (*on_option)(const struct option *option, const char *value);
};

struct command_line {
    struct options settings; /* the defaults, and what the flags have set */
    char **operands;         /* up to a NULL */
    int operand_count;
};

/* Reorders the arguments, which begin with the subcommand's name. A mistake ends the command. */
struct command_line flags_read(int count, char **arguments, struct syntax syntax);
/* Keeps all outputs off the files that the operands name. */
void flags_protect_operands(const struct command_line *command);
/* Ends the command, since a gate that was mistyped must not pass. */
void flags_give_up(const char *message);
