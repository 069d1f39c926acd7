/* Runs a command so that the program cannot notice: no SIGCHLD, and nothing for it to wait for. */
#pragma once

struct spawn {
    const char *const *arguments; /* the first is the path */
    const char *const *environment;
    int input, output; /* the output may be -1; if it stalls, the command is killed */
    unsigned seconds;  /* after which the command is killed */
};

/* The command's exit status, or -1. Async-signal-safe. All signals must be blocked. */
int spawn_and_wait(const struct spawn *spawn);
