/* XML has no way to write control characters, U+FFFE or U+FFFF, so they become U+FFFD. */
#include "reports/support/markup.h"

#include "core/base/writer.h"

#include <string.h>

static bool is_forbidden(const char *character)
{
    return ((unsigned char)*character < ' ' && *character != '\n' && *character != '\t') ||
           strncmp(character, "\xef\xbf\xbe", 3) == 0 || strncmp(character, "\xef\xbf\xbf", 3) == 0;
}

void markup_text(FILE *out, const char *text)
{
    while (text && *text) {
        size_t length = utf8_length(text);
        if (!length || is_forbidden(text))
            fputs(UTF8_REPLACEMENT, out);
        else if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
}

void markup(FILE *out, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    for (const char *slot; (slot = strstr(pattern, "%s")); pattern = slot + strlen("%s")) {
        fwrite(pattern, 1, slot - pattern, out);
        markup_text(out, va_arg(arguments, const char *));
    }
    fputs(pattern, out);
    va_end(arguments);
}
