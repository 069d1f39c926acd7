/* A formatter that escapes every text that it is given. */
#include "reports/formats/html/markup.h"

#include "reports/wording/wording.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void escape(FILE *out, const char *text)
{
    for (; text && *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

void markup(FILE *out, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    for (; *pattern; pattern++) {
        if (*pattern != '@') {
            fputc(*pattern, out);
        } else if (*++pattern == 's' || *pattern == 'f') {
            char *text = va_arg(arguments, char *);
            escape(out, text);
            free(*pattern == 'f' ? text : NULL);
        } else if (*pattern == 'n') {
            fprintf(out, "%lld", va_arg(arguments, long long));
        } else if (*pattern == 'z') {
            fputs(wording_size(va_arg(arguments, long long)).text, out);
        } else {
            fprintf(out, "%.1f", va_arg(arguments, double));
        }
    }
    va_end(arguments);
}
