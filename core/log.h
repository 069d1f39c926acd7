/* The few lines that the library prints itself. Safe in a signal handler. */
#pragma once

/* Takes the formats of writer_format. One write a line, so that processes do not interleave. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The file that log_path names, or else stderr. Pass it to log_close. */
int log_open(void);
void log_close(int file);
