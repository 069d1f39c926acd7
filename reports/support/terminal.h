/* Prints lines that hold text from the program. */
#pragma once

#include <stdio.h>

enum colour { PLAIN, BOLD, RED, YELLOW, CYAN, GREEN };

/* Colour is for a terminal, unless NO_COLOR is set. */
void terminal_choose_colour(int file);
/* Control characters are written as \xNN: they must not steer the terminal or forge a line. */
void coloured_line(FILE *out, enum colour colour, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));
#define line(out, ...) coloured_line(out, PLAIN, __VA_ARGS__)
