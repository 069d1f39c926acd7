/* Writes to streams that other processes write to as well, and whose reader may have stalled. */
#pragma once

#include <stdbool.h>

/* Writes the text so that no line is split, even where mpirun gathers the streams of many ranks. */
bool pipes_write(int file, const char *text);
/* Opens a named pipe or a device, and waits for a reader as a shell does. */
int pipes_open(const char *path);
/* After a signal that asks the run to end, a reader who does not read is given up. */
void pipes_note_signal(int number);
/* Opens /dev/null for each closed standard stream, whose number the next file would else take. */
void fill_standard_streams(void);
