/* Keeps an output off a file that the user would miss, as when the name after a flag is left out.
 */
#pragma once

#include <stdbool.h>

enum output_kind { OUTPUT_JSON, OUTPUT_PAGE, OUTPUT_LINES };

/* No output may go to this file. */
void protect_input(const char *path);
/* What the file is, such as "a program", if the output must not go there. Otherwise NULL. */
const char *protection_of(const char *path, enum output_kind kind);
/* Ends the command if an output in the options must not be written. */
void protection_check(void);
bool is_same_file(const char *first, const char *second);
