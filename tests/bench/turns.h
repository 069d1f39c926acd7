/* What scale.py asks of a program: PROGRAM WORK TURNS [LIVE BLOCKS] prints the KiB then resident.
 */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct work {
    const char *name;
    void (*turn)(long number);
    void *(*make)(void); /* one of the blocks that are live meanwhile */
    void (*unmake)(void *block);
};

static void **live;
static long live_count;

static inline void **some_block(long turn)
{
    return &live[turn * 7919 % live_count];
}

static inline long resident(void)
{
    char line[100] = "";
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && strncmp(line, "RssAnon:", 8) != 0)
        continue;
    fclose(status);
    return strtol(line + 8, NULL, 10);
}

/* The list ends with a work that has no name. Returns the exit status. */
static inline int take_turns(const struct work *work, int argc, char **argv)
{
    while (work->name && (argc < 3 || strcmp(work->name, argv[1]) != 0))
        work++;
    if (!work->name) {
        fprintf(stderr, "usage: %s WORK TURNS [LIVE BLOCKS]\n", argv[0]);
        return 2;
    }
    live_count = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    live = calloc(live_count, sizeof *live);
    for (long i = 0; i < live_count; i++)
        live[i] = work->make();
    for (long turn = 0, turns = strtol(argv[2], NULL, 10); turn < turns; turn++)
        work->turn(turn);
    printf("%ld\n", resident());
    for (long i = 0; i < live_count; i++)
        work->unmake(live[i]);
    return 0;
}
