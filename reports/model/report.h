/* A report: what every format shows. docs/report.schema.json describes each field. */
#pragma once

#include "reports/model/findings.h"
#include "reports/support/index.h"

#define REPORT_SCHEMA 1

enum report_mode { REPORT_OF_WATCH, REPORT_OF_STRICT, REPORT_OF_DEEP, REPORT_WITHOUT_MODE };

struct process {
    long long pid; /* 0 in the result of a merge */
    const char *program, *host, *job_id;
    struct optional rank, job_size;
    bool running;
    struct optional status, signal;
    const char *command, *test;
    struct path directory;        /* where the run began */
    struct optional began, ended; /* in milliseconds since 1970 */
};

struct totals {
    long long allocations, frees, copies, launches;
    struct optional memsets, resources;
    struct optional launches_checked; /* only if kernels were to be checked inside */
};

/* Launches of a kernel that ran without its checks inside, or without some of them. */
struct unchecked_kernel {
    const char *kernel, *reason;
    long long launches;
};
DECLARE_LIST(unchecked_kernels, struct unchecked_kernel);

/* How many blocks had guard pages, only red zones, or neither. */
struct strict_counts {
    long long guarded, zoned, plain;
};

struct summary {
    long long counts[SEVERITY_NOTE + 1];
    long long leaked_bytes, leaked_blocks;
};

struct verdict {
    bool passed;
    struct texts reasons;
};

/* A line of the user's suppressions, and what it took out. */
struct suppression {
    const char *kind, *pattern;
    long long count, bytes;
};
DECLARE_LIST(suppressions, struct suppression);

/* The ranks that have reported of one job that a launcher started. */
struct launcher {
    const char *id, *ranks;
    long long size;
};
DECLARE_LIST(launchers, struct launcher);

/* How one figure differs between processes. */
struct spread {
    const char *name, *outlier;
    long long minimum, median, maximum;
};
DECLARE_LIST(spreads, struct spread);

/* A rank, with all of its processes, or a process that is no rank. */
struct job_member {
    const char *name, *host;
    struct optional rank, pid; /* it has one of them, except in the reports of the first release */
    struct optional status, signal; /* only if it failed */
    long long device_peak, managed_peak, pinned_peak, copied;
};
DECLARE_LIST(job_members, struct job_member);

struct job {
    long long processes;
    struct optional crashes;
    const char *ranks, *missing_ranks;
    struct launchers launchers;
    struct spreads spread;
    struct job_members members;
};

struct report {
    struct storage *storage; /* holds the report and all that it points to */
    long long schema;
    const char *version;
    bool complete;
    enum report_mode mode;
    struct texts checks; /* not present in the reports of early builds */
    struct texts notices;
    struct process process;
    struct optional failures; /* see report_failures */
    struct job *job;          /* NULL unless several processes were merged */
    struct totals totals;
    struct strict_counts *strict; /* may be NULL */
    struct unchecked_kernels unchecked_kernels;
    struct summary summary;
    struct verdict *verdict; /* NULL until it is judged */
    struct findings findings;
    struct suppressions suppressions;
    struct usages memory;
    struct traffic_rows traffic[TRAFFIC_TABLES];
    struct traffic_sites traffic_sites;
    const char *unknown_fields;
};

/* An empty report, as of a process that used no GPU. It takes the storage over. */
struct report *report_new(struct storage *storage);
void report_free(struct report *report);
/* Marks the report incomplete, and says why, once. */
void report_add_gap(struct report *report, const char *text);
bool report_has_passed(const struct report *report);
long long report_copied_bytes(const struct report *report);
long long report_processes(const struct report *report);
/* How many of its processes, and of the commands that ran them, ended with an error or a signal. */
long long report_failures(const struct report *report);
bool process_has_failed(const struct process *process);
/* NULL for REPORT_WITHOUT_MODE. */
const char *report_mode_name(enum report_mode mode);

/* Adds the row to that of the same line, which the index finds, or appends a copy. */
void report_add_suppression(struct report *report, struct index *index, struct suppression row);
/* Likewise, for the row of the same kernel and reason. */
void report_add_unchecked(struct report *report, struct index *index, struct unchecked_kernel row);
