/* The one table of options. The parser, help=1, the flags and the reference page come from it. */
#pragma once

#include "core/base/writer.h"

#include <limits.h>

#define OPTIONS_VARIABLE "SPACESAN_OPTIONS"

enum { MODE_WATCH, MODE_STRICT, MODE_DEEP };
#define MODE_NAMES "watch", "strict", "deep"
enum { RULES_HARDWARE, RULES_PORTABLE };
enum {
    FEATURE_OFF,
    FEATURE_ON,
    FEATURE_AUTO
}; /* a switch that follows the mode unless it is set */
enum { MOST_STACK_DEPTH = 128 };

/* name, type, default, what it takes, help */
#define OPTIONS(X)                                                                                 \
    X(mode, CHOICE, "watch", CHOICES(MODE_NAMES),                                                  \
      "`watch` only observes. `strict` switches on the parts that are at `auto`, and `deep` also " \
      "those inside kernels.")                                                                     \
    X(rules, CHOICE, "hardware", CHOICES("hardware", "portable"),                                  \
      "`portable` also reports what works only thanks to HMM, a large BAR or unified memory.")     \
    X(fence, SWITCH, "0", , "Synchronise and check after every launch.")                           \
    X(tensors, SWITCH, "1", ,                                                                      \
      "Follow each tensor in a framework's pool. With 0, see only blocks.")                        \
    X(halt_on_error, SWITCH, "0", , "Report and exit at the first error.")                         \
    X(json, REPORT, "", , "Also write the report as JSON to this file.")                           \
    X(html, REPORT, "", , "Also write the report as one HTML page to this file.")                  \
    X(sarif, REPORT, "", , "Also write the findings as SARIF 2.1.0 to this file.")                 \
    X(junit, REPORT, "", , "Also write the verdict and the findings as JUnit XML to this file.")   \
    X(markdown, REPORT, "", , "Also write a summary in Markdown to this file.")                    \
    X(source_root, PATH, "", ,                                                                     \
      "Name sources relative to this folder, and not to their git checkout.")                      \
    X(rows, NUMBER, "3", BETWEEN(1, 200),                                                          \
      "Lines of the program in each table of the text report.")                                    \
    X(log_path, PATH, "", , "Append the text report to this file instead of stderr.")              \
    X(suppressions, PATH, "", ,                                                                    \
      "Leave out the findings that match this file's kind:pattern lines.")                         \
    X(gen_suppressions, LINES, "", ,                                                               \
      "Add lines that would suppress this run's findings to this file.")                           \
    X(error_exitcode, NUMBER, "0", BETWEEN(0, 255),                                                \
      "Exit with this status if the verdict is a failure. 0 leaves the status alone.")             \
    X(fail_on, CHOICE, "error", CHOICES("error", "warning", "advice"),                             \
      "The mildest severity that fails the verdict.")                                              \
    X(max_peak, SIZE, "0", ,                                                                       \
      "Fail the verdict if a process's peak in any space is higher. 0 is no limit.")               \
    X(max_copied, SIZE, "0", , "Fail the verdict if more bytes are copied in all. 0 is no limit.") \
    X(require_gpu, SWITCH, "0", , "Fail the verdict of `spacesan run` if no process used a GPU.")  \
    X(report_signal, CHOICE, "none", CHOICES("none", "usr1", "usr2", "hup", "quit", "urg"),        \
      "Print and write the report so far when this signal arrives.")                               \
    X(report_interval, NUMBER, "0", BETWEEN(0, 1000000),                                           \
      "Write the report so far every this many seconds.")                                          \
    X(snapshots, NUMBER, "3", BETWEEN(0, 1000),                                                    \
      "Earlier reports of a running process to keep, as PATH.1, PATH.2 and so on.")                \
    X(symbolize, FEATURE, "auto", ,                                                                \
      "With 0, print only a summary and keep the raw record. `auto` is 0 above 64 ranks.")         \
    X(stack_depth, NUMBER, "48", BETWEEN(16, MOST_STACK_DEPTH),                                    \
      "Frames kept of each stack, the runtime's own included.")                                    \
    X(history, NUMBER, "16384", BETWEEN(0, 100000000),                                             \
      "Freed blocks remembered, to recognise a later use or a second free.")                       \
    X(guard_pages, FEATURE, "auto", ,                                                              \
      "End device blocks at an unmapped page. `auto` is off where IPC is likely, which it "        \
      "breaks.")                                                                                   \
    X(exact_end, SWITCH, "0", ,                                                                    \
      "Give up a guarded block's alignment, so that it ends at the page.")                         \
    X(red_zones, FEATURE, "auto", , "Put checked bytes around blocks.")                            \
    X(quarantine, FEATURE, "auto", , "Keep freed blocks from being handed out again at once.")     \
    X(poison, FEATURE, "auto", , "Fill fresh and freed blocks with NaN, and look for it.")         \
    X(breadcrumbs, FEATURE, "auto", ,                                                              \
      "Mark each finished launch, so that a fault names the guilty one.")                          \
    X(pointer_tables, FEATURE, "auto", , "Look for addresses in uploads of up to 64 KiB.")         \
    X(pending_copies, FEATURE, "auto", ,                                                           \
      "Notice a pinned buffer that changes before its copy is done.")                              \
    X(early_reads, FEATURE, "auto", ,                                                              \
      "Notice a host access to a pinned buffer whose download is not known to be over.")           \
    X(stale_data, FEATURE, "auto", ,                                                               \
      "Compare the host's and the device's copy of OpenMP's mapped variables.")                    \
    X(content_hashes, FEATURE, "auto", ,                                                           \
      "Compare what is copied, to find duplicates and round trips.")                               \
    X(libc_free, FEATURE, "auto", , "Notice pinned or managed memory that is given to free().")    \
    X(kernel_bounds, FEATURE, "auto", ,                                                            \
      "Hold each access inside a kernel to the allocation that it derives from.")                  \
    X(kernel_init, FEATURE, "auto", ,                                                              \
      "Notice a kernel's reads of global or shared memory that nothing wrote.")                    \
    X(kernel_races, FEATURE, "auto", ,                                                             \
      "Notice races between the threads of a block on shared memory.")                             \
    X(kernels, TEXT, "", ,                                                                         \
      "Check inside only kernels whose mangled names contain one of these patterns, joined by |.") \
    X(budget, NUMBER, "2048", BETWEEN(0, 1 << 20),                                                 \
      "MiB for guard pages, red zones and the quarantine; at most 1/16 of a GPU's free memory.")   \
    X(help, SWITCH, "0", , "List the options when the library loads.")

enum option_type {
    OPTION_SWITCH,
    OPTION_FEATURE,
    OPTION_CHOICE,
    OPTION_NUMBER,
    OPTION_SIZE,
    OPTION_TEXT,
    OPTION_PATH,
    /* The paths of outputs. Each has a row in the table of reports/formats/formats.c. */
    OPTION_REPORT, /* a whole report, so processes that share the path need a file each */
    OPTION_LINES,  /* lines, which all processes add to one file */
};
typedef long option_SWITCH, option_FEATURE, option_CHOICE, option_NUMBER, option_SIZE;
typedef char option_TEXT[PATH_MAX], option_PATH[PATH_MAX], option_REPORT[PATH_MAX],
    option_LINES[PATH_MAX];

#define COUNT_OUTPUT(name, type, ...) +(OPTION_##type >= OPTION_REPORT)
enum { OUTPUT_COUNT = 0 OPTIONS(COUNT_OUTPUT) };
#undef COUNT_OUTPUT

struct options {
#define MEMBER(name, type, ...) option_##type name;
    OPTIONS(MEMBER)
#undef MEMBER
};
extern struct options options;

#define FEATURE_IS_ON(name) \
    (options.name == FEATURE_AUTO ? options.mode >= MODE_STRICT : options.name == FEATURE_ON)
#define KERNEL_FEATURE_IS_ON(name) \
    (options.name == FEATURE_AUTO ? options.mode == MODE_DEEP : options.name == FEATURE_ON)

static inline bool options_look_inside_kernels(void)
{
    return KERNEL_FEATURE_IS_ON(kernel_bounds) || KERNEL_FEATURE_IS_ON(kernel_init) ||
           KERNEL_FEATURE_IS_ON(kernel_races);
}

static inline const char *options_mode_name(void)
{
    return (const char *const[]){MODE_NAMES}[options.mode];
}

static inline bool options_ask_for_verdict(const struct options *settings)
{
    return settings->error_exitcode || settings->fail_on || settings->max_peak ||
           settings->max_copied || settings->require_gpu;
}

struct option {
    const char *name, *initial, *help;
    enum option_type type;
    size_t offset;
    const char *const *choices;
    long least, most;
};
static inline bool option_needs_value(const struct option *option)
{
    return option->type != OPTION_SWITCH && option->type != OPTION_FEATURE;
}
static inline bool option_is_path(const struct option *option)
{
    return option->type >= OPTION_PATH;
}
static inline bool option_is_output(const struct option *option)
{
    return option->type >= OPTION_REPORT;
}
/* The value of an option that is a path. It is empty unless it was set. */
static inline const char *option_path(const struct option *option, const struct options *settings)
{
    return (const char *)settings + option->offset;
}
/* Ends with a row that has no name. */
extern const struct option option_table[];
#define FOR_EACH_OPTION(each) for (const struct option *each = option_table; each->name; each++)

typedef void options_complaint(const char *message);
/* For a text whose mistakes are named elsewhere. */
options_complaint options_keep_quiet;

/* Fills in the defaults, then what the text sets. Each mistake is skipped with one complaint. */
void options_parse(struct options *into, const char *text, options_complaint *complain);
/* Sets one option, or complains. */
void options_set(struct options *into, const struct option *option, const char *value,
                 options_complaint *complain);
/* Case does not matter, and a dash reads as an underscore. Complains if there is none. */
const struct option *options_find(const char *name, size_t length, options_complaint *complain);
void options_describe(const struct option *option, const char *prefix, struct writer *out);
void options_list(struct writer *out);
