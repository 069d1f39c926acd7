/* The few lines that the library prints itself. Safe in a signal handler. */
#pragma once

#include <stdbool.h>

/* Notes which file stderr is, before the program can put another in its place. */
void log_set_up(void);
/* False once the program has closed descriptor 2, or has given that number to another file. */
bool log_has_stderr(void);

/* Takes the formats of writer_format. One write a line, so that processes do not interleave. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The file that log_path names, or else stderr; -1 if that is gone or stalled. See log_close. */
int log_open(void);
void log_close(int file);
