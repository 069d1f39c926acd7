/* Writes to streams that other processes write to as well, and whose reader may have stalled. */
#pragma once

#include <stdbool.h>

/* So that no line is split, even where mpirun gathers the streams of many ranks. */
bool pipes_write(int file, const char *text);
/* Opens a named pipe or a device, and waits for a reader as a shell does. */
int pipes_open(const char *path);
/* After a signal that asks the run to end, a reader who does not read is given up. */
void pipes_note_signal(int number);
/* With a standard stream closed, the first file opened would receive what was meant for it. */
void fill_standard_streams(void);
