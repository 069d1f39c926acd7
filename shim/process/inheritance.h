/*
 * Keeps the library in the programs that a process starts, whatever environment it gives them.
 * What is missing there is added at the end, after a mark. The loader heeds the last entry of a
 * name, and the library in the new program takes the additions out again before main. So the
 * program sees just the environment that it was given.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Reads what this process inherited, and hides the additions. */
void inheritance_set_up(const char *library);

/* All of this is safe after vfork. */
struct new_program {
    char *const *environment;
    bool is_same_process; /* it comes by exec */
    bool has_reported;    /* the program that it replaces */
    bool has_failed;      /* the verdict in that report */
};
/* How many pointers inheritance_complete needs room for, its texts included. */
size_t inheritance_room(struct new_program new_program);
/* The environment to start the program with. It lies in the room, unless nothing was missing. */
char *const *inheritance_complete(struct new_program new_program, char **room, size_t size);
/* For system and popen: the command after what is missing, to be freed, or NULL if nothing is. */
char *inheritance_for_shell(const char *command);
