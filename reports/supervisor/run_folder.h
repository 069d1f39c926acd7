/*
 * The private folder of a run. Each process that uses a GPU makes an empty file there, and at its
 * end fills it with its record. A process that escapes the checks leaves a sentence that says so.
 */
#pragma once

#include "reports/support/values.h"

/* Makes the folder and names it in the environment. To be freed. */
char *run_folder_make(void);
/* Gives the processes that have used a GPU a moment to leave their records. */
void run_folder_await(const char *folder);
/* The paths of the whole records. What is missing or has escaped is added to the gaps. */
struct texts run_folder_read(struct storage *storage, const char *folder, struct texts *gaps);
/* Afterwards a process that is still to end reports for itself. */
void run_folder_remove(const char *folder);
int pid_of_record(const char *path);
