/* Writes to files and streams that other processes write to as well. */
#pragma once

#include <stdbool.h>

/* A report of a process that still runs has these texts near its top, so that it can be told from a
 * sibling's. */
#define PID_MARK "\"pid\": %lld,"
#define SNAPSHOT_MARK "\"running\": true"

struct writing {
    const char *text;
    long long run_start; /* see output_file */
    long long pid;
    bool is_snapshot; /* it is put in place whole, and the one before it is kept */
};

enum claim { CLAIM_WRITTEN, CLAIM_TAKEN, CLAIM_FAILED };
enum claim files_claim(const char *path, struct writing writing);
/* So that no line is split, even where mpirun gathers the streams of many ranks. */
bool files_write_lines(int file, const char *text);
/* With a standard stream closed, the first file opened would receive what was meant for it. */
void fill_standard_streams(void);
