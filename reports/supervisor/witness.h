/*
 * A signal does not say whether it was sent to one process or to its whole group, which holds the
 * program too. So a second process, the witness, waits in the group: what it got, the program got.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* All signals must be blocked. The arguments are the program's part of our own. */
pid_t witness_start(pid_t program, char **arguments);
/* Whether the witness got this signal too. Ask exactly once for each signal that arrives. */
bool witness_got(int number);
/* While we are stopped with the program, the witness wakes us if the program alone is continued. */
void witness_watch(bool is_stopped);
void witness_dismiss(void);
