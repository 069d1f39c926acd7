/* Puts the arguments of a program into one line. */
#pragma once

enum { LONGEST_COMMAND = 1024 };

/* The arguments end with a NULL, and are quoted as for a shell. A cut line ends in "...". */
void command_line_write(char *const *arguments, char line[LONGEST_COMMAND]);
