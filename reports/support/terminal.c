/* Escapes and colours. */
#include "reports/support/terminal.h"

#include "reports/support/fail.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool uses_colour;

void terminal_choose_colour(int file)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    uses_colour =
        isatty(file) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void coloured_line(FILE *out, enum colour colour, const char *pattern, ...)
{
    static const char *const codes[] = {"", "1", "1;31", "1;33", "36", "1;32"};
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(pattern, arguments);
    va_end(arguments);
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';)
        text[--length] = '\0';
    if (uses_colour && colour)
        fprintf(out, "\x1b[%sm", codes[colour]);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool two_byte_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        at += two_byte_control;
        if (*at < ' ' || *at == 0x7f || two_byte_control)
            fprintf(out, "\\x%02x", *at);
        else
            fputc(*at, out);
    }
    fputs(uses_colour && colour ? "\x1b[0m\n" : "\n", out);
    free(text);
}
