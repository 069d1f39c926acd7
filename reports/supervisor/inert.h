/* Recognises programs such as sleep and cat, which can never come to use a GPU. */
#pragma once

#include <stdbool.h>

/* Whether it links only the C library, and imports nothing that loads code or starts a program. */
bool is_inert_program(const char *path);
