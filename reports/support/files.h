/* Puts a report into a file that other processes may want too. The file is whole or as it was. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Marks near the top of a report: its author's pid, and whether that process was still running. */
#define PID_KEY "\"pid\": "
#define SNAPSHOT_MARK "\"running\": true"
/* HTML, XML and Markdown have those marks in a comment that begins like this. */
#define MARKS_COMMENT "<!-- spacesan "

void files_write_marks(FILE *out, long long pid, bool is_running);

/* A report can be larger than all that it is made from, so it goes to its file as it is made. */
struct content {
    void (*write)(const void *source, FILE *out); /* may be called more than once */
    const void *source;
};
/* To be freed. */
char *files_text_of(struct content content);

struct writing {
    struct content content;
    long long run_start; /* see struct destination */
    long long pid;
    long snapshots;      /* how many earlier reports of a process that still ran are kept */
    bool ends_run;       /* it takes the name from the reports of single processes */
    bool adds_lines;     /* the lines that the file has stay, and only new ones follow them */
    bool is_placeholder; /* replaces only an earlier run's file, and keeps that file's time */
};

enum claim { CLAIM_WRITTEN, CLAIM_TAKEN, CLAIM_FAILED };
enum claim files_claim(const char *path, struct writing writing);
/* out.json becomes out.4121.json. To be freed. */
char *files_numbered(const char *path, long long number);
/* As paths_descriptor, but through links. */
int files_descriptor(const char *path);
