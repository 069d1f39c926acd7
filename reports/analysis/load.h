/* Reads raw records and stored reports. */
#pragma once

#include "core/base/options.h"
#include "reports/model/record.h"

/* Where a process under `spacesan run` wants its own report in one format. */
struct output_path {
    const struct option *option;
    struct path path;
};
DECLARE_LIST(output_paths, struct output_path);

/* It has either a record or a report. */
struct document {
    struct storage *storage; /* NULL if it could not be read */
    struct record *record;
    struct output_paths outputs; /* of the record */
    struct report *report;
};

/* The path may be - for standard input. On failure, sets a message that is to be freed. */
struct document load_document(const char *path, char **problem);
struct document load_text(const char *text, char **problem);
/*
 * The report takes the document's storage over. A record is built into a report, which
 * report_finish has yet to see.
 */
struct report *load_as_report(struct document document);
/* Exits with the message if there is one. */
struct document load_or_fail(const char *path);
