/* Quotes only the words that need it. */
#include "core/base/command_line.h"

#include "core/base/writer.h"

#include <string.h>

static void write_word(struct writer *out, const char *word)
{
    if (*word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!")) {
        writer_format(out, "%s", word);
        return;
    }
    writer_format(out, "'");
    for (; *word && !out->failed; word++) {
        writer_bytes(out, word, 1);
        if (*word == '\'')
            writer_format(out, "\\''");
    }
    writer_format(out, "'");
}

void command_line_write(char *const *arguments, char line[LONGEST_COMMAND])
{
    static const char cut[] = "...";
    struct writer out = writer_open(line, LONGEST_COMMAND - strlen(cut), WRITER_NO_FILE);
    for (char *const *word = arguments; word && *word && !out.failed; word++) {
        writer_format(&out, "%s", word == arguments ? "" : " ");
        write_word(&out, *word);
    }
    if (out.failed)
        memcpy(line + out.length, cut, sizeof cut);
}
