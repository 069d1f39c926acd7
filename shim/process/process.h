/* The life of the process: start, fork and end. */
#pragma once

#include "shim/process/ending.h"

/* Runs at the first GPU call. Until then the library does next to nothing. */
void process_start(void);
/* False in a child of vfork, which shares our memory and must leave it alone. */
bool process_is_ours(void);
/* After the first call that gives the process something to report. */
void process_note_use(void);
/* In the child of a fork, which reports only what it does itself. */
void process_forget_parent(void);
