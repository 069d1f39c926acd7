/* What the page and the formats for CI say of a report or of a comparison, so that they agree. */
#pragma once

#include "core/base/options.h"
#include "reports/model/changes.h"
#include "reports/model/report.h"

/* What a format is to show. */
struct showing {
    const struct report *report;   /* in a comparison, the new one */
    const struct changes *changes; /* NULL unless it is a comparison */
    const struct options *settings;
};

/* A run is doubtful if its verdict has passed, but it has warnings, failed or used no GPU. */
enum standing { STANDING_PASSED, STANDING_DOUBTFUL, STANDING_FAILED };

struct listed_finding {
    const struct finding *finding;
    const char *change; /* in a comparison: "new", "worse", "fixed" or "not checked" */
    bool is_gone;       /* it is of the old report */
    bool fails;         /* it is as severe as fail_on */
    const char *fingerprint;
    const struct frame *location;
};
DECLARE_LIST(listed_findings, struct listed_finding);

struct overview {
    struct storage *storage; /* a format may use it too */
    const struct report *report;
    const struct changes *changes;
    enum standing standing;
    const char *headline, *summary;
    struct texts reasons; /* for a failure */
    const char *ending;   /* how the program ended, or NULL */
    struct listed_findings findings;
    long long wasted_bytes, wasted_nanoseconds, grown_bytes;
    const char *source_root;
};

struct overview overview_of(struct showing showing);
void overview_free(struct overview *overview);
/* The name of a frame's source, or else of its module: relative if it is in the source root. */
struct path overview_file(const struct overview *overview, const struct frame *frame);
/* The same with the line, as in src/solver.cu:88. */
const char *overview_position(const struct overview *overview, const struct frame *frame);
/* Whether it is a finding of this run, and more than a note. */
bool listed_finding_is_open(const struct listed_finding *listed);
