/* The one table of options. The parser, help=1, the flags and the reference page come from it. */
#pragma once

#include "core/writer.h"

#include <limits.h>

#define OPTIONS_VARIABLE "SPACESAN_OPTIONS"

enum { MODE_WATCH, MODE_STRICT };
enum { MOST_STACK_DEPTH = 128 };

/* name, type, default, what it takes, help */
#define OPTIONS(X)                                                                    \
    X(mode, CHOICE, "watch", CHOICES("watch", "strict"),                              \
      "`watch` only observes. `strict` is accepted, and for now does the same.")      \
    X(json, PATH, "", , "Also write the report as JSON to this file.")                \
    X(log_path, PATH, "", , "Append the text report to this file instead of stderr.") \
    X(symbolize, SWITCH, "1", ,                                                       \
      "With 0, print only a summary and keep the raw record for `spacesan report`.")  \
    X(stack_depth, NUMBER, "48", BETWEEN(16, MOST_STACK_DEPTH),                       \
      "Frames kept of each stack, the runtime's own included.")                       \
    X(history, NUMBER, "16384", BETWEEN(0, 100000000),                                \
      "Freed blocks remembered, to recognise a later use or a second free.")          \
    X(help, SWITCH, "0", , "List the options when the library loads.")

enum option_type { OPTION_SWITCH, OPTION_CHOICE, OPTION_NUMBER, OPTION_PATH };
typedef long option_SWITCH, option_CHOICE, option_NUMBER;
typedef char option_PATH[PATH_MAX];

struct options {
#define FIELD(name, type, ...) option_##type name;
    OPTIONS(FIELD)
#undef FIELD
};
extern struct options options;

struct option {
    const char *name, *initial, *help;
    enum option_type type;
    size_t offset;
    const char *const *choices;
    long least, most;
};
/* Ends with a row that has no name. */
extern const struct option option_table[];

typedef void options_complaint(const char *message);

/* Fills in the defaults, then what the text sets. Each mistake is skipped with one complaint. */
void options_parse(struct options *into, const char *text, options_complaint *complain);
/* Case does not matter, and a dash reads as an underscore. Complains if there is none. */
const struct option *options_find(const char *name, size_t length, options_complaint *complain);
/* Writes what the option takes, such as watch|strict. */
void options_describe_values(const struct option *option, struct writer *out);
void options_list(struct writer *out);
