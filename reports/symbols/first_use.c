/*
 * The region's statement is first brought into one form: without directives, and for Fortran in
 * lower case, with brackets for parentheses and a semicolon after each line. The variable's first
 * mention is then judged by its neighbours. It is a read only beside an operator, or as the value
 * that an element is given. An address, a reference or an argument may be written through, and so
 * says nothing.
 */
#include "reports/symbols/first_use.h"

#include "reports/support/values.h"
#include "reports/symbols/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void write_c_statement(FILE *out, const char *start)
{
    struct token token = token_after((struct token){start});
    for (int depth = 0; token.length; token = token_after(token)) {
        if (is_among(token, " # ")) {
            token = (struct token){past(token.start, "\n")};
            while (*token.start && token.start[-2] == '\\')
                token.start = past(token.start, "\n");
            continue;
        }
        fprintf(out, "%.*s ", (int)token.length, token.start);
        depth += is_among(token, " ( { ") - is_among(token, " ) } ");
        if (depth <= 0 && is_among(token, " ; } ") && !is_among(token_after(token), " else "))
            return;
    }
}

/* Whether the line begins with these words, in any case and with any blanks. */
static bool line_begins_with(const char *line, const char *words)
{
    for (; *words; words++, line++) {
        line += strspn(line, " \t");
        if (tolower((unsigned char)*line) != *words)
            return false;
    }
    return true;
}

static void write_fortran_line(FILE *out, const char *line)
{
    static const char marks[] = "()%&", as_in_c[] = "[]. ";
    bool goes_on = false;
    for (const char *at = line; *at && !strchr("!\n", *at); at++) {
        goes_on = *at == '&' || (goes_on && isspace((unsigned char)*at));
        const char *mark = strchr(marks, *at);
        fputc(mark ? as_in_c[mark - marks] : tolower((unsigned char)*at), out);
    }
    fputs(goes_on ? " " : " ; ", out);
}

/* A Fortran region ends at its end directive, or with its loop if the directive is optional. */
static void write_fortran_statement(FILE *out, const char *directive)
{
    bool is_loop = line_begins_with(directive, "!$omptargetteams") ||
                   line_begins_with(directive, "!$omptargetparallel") ||
                   line_begins_with(directive, "!$omptargetsimd");
    int depth = 0;
    for (const char *line = past(directive, "\n"); *line; line = past(line, "\n")) {
        if (line_begins_with(line, "!$ompendtarget") || line_begins_with(line, "!$omptarget"))
            return;
        write_fortran_line(out, line);
        const char *word = line + strspn(line, " \t");
        depth += strncasecmp(word, "do", 2) == 0 && !is_letter(word[2]);
        if (line_begins_with(line, "enddo") && --depth <= 0 && is_loop)
            return;
    }
}

/* To be freed. It is empty if there is no directive at the line. */
static char *statement_at(const char *text, long line, bool *is_fortran)
{
    struct text_stream statement;
    FILE *out = text_stream_open(&statement);
    struct region region = region_at(text, line);
    while (--line > 0 && *text)
        text = past(text, "\n");
    *is_fortran = line_begins_with(text, "!$omptarget");
    if (region.pragma)
        write_c_statement(out, region.statement);
    else if (*is_fortran)
        write_fortran_statement(out, text);
    return text_stream_close(&statement);
}

/* A mention of the variable, with the two tokens in front of it and the one behind. */
struct mention {
    struct token outer, before, after;
    bool is_found, is_indexed;
};

/* The last token of the name, if the text has all of them from here on. */
static struct token match(struct token token, const char *name)
{
    struct token last = {0};
    for (struct token wanted = token_after((struct token){name});
         wanted.length && !is_among(wanted, " [ ( "); wanted = token_after(wanted)) {
        if (!is_same(wanted, token))
            return (struct token){0};
        last = token;
        token = token_after(token);
    }
    return last;
}

static struct mention first_mention(struct token from, const char *name)
{
    struct mention mention = {.outer = from, .before = from};
    struct token token = token_after(from);
    for (; token.length; token = token_after(token)) {
        bool is_member = is_among(mention.before, " . -> ") && !is_among(mention.outer, " this ");
        if (!is_member && match(token, name).length)
            break;
        mention.outer = mention.before;
        mention.before = token;
    }
    mention.is_found = token.length;
    mention.after = mention.is_found ? token_after(match(token, name)) : token;
    for (int depth = 0; mention.after.length && (depth || is_among(mention.after, " [ "));
         mention.after = token_after(mention.after)) {
        depth += is_among(mention.after, " [ ") - is_among(mention.after, " ] ");
        mention.is_indexed = true;
    }
    return mention;
}

static enum first_use first_use_in(const char *statement, const char *name, bool is_value)
{
    static const char operators[] = " + - * / % < > <= >= == != ++ -- ^ | << >> ";
    struct mention first = first_mention((struct token){statement}, name);
    if (!first.is_found || is_among(first.before, " & "))
        return FIRST_USE_UNKNOWN;
    if (is_among(first.after, " . -> "))
        return FIRST_USE_TAKES_MEMBER;
    if (is_among(first.after, " = ")) {
        struct mention next = first_mention(first.after, name);
        bool is_in_value = next.is_found && next.after.start < past(first.after.start, ";");
        return is_in_value ? FIRST_USE_READS : FIRST_USE_ASSIGNS;
    }
    bool is_read = is_among(first.before, operators) || is_among(first.after, operators) ||
                   (is_among(first.before, " = ") &&
                    (is_among(first.outer, " ] ") || is_among(first.outer, operators)));
    return is_read && (first.is_indexed || is_value) ? FIRST_USE_READS : FIRST_USE_UNKNOWN;
}

/*
 * For a variable whose name is unknown. The region reads it only if no array is assigned before it
 * is read, and no call, member or pointer could hide a write.
 */
static enum first_use first_use_of_any(const char *statement)
{
    struct token outer = {statement}, before = outer;
    for (struct token token = token_after(before); token.length;
         outer = before, before = token, token = token_after(token)) {
        bool is_call = is_among(token, " ( ") && is_letter(*before.start) &&
                       !is_among(before, " if for while ");
        bool stores_by_pointer =
            is_among(token, " = ") && (is_among(before, " ) ") || is_among(outer, " * & "));
        bool assigns_array = is_among(token, " [ ") && is_letter(*before.start) &&
                             first_use_in(statement, before.start, false) == FIRST_USE_ASSIGNS;
        if (is_call || stores_by_pointer || assigns_array || is_among(token, " . -> "))
            return FIRST_USE_UNKNOWN;
    }
    return *statement ? FIRST_USE_READS : FIRST_USE_UNKNOWN;
}

enum first_use region_first_use(const char *path, long line, const char *name, bool is_scalar)
{
    char *text = read_source(path);
    if (!text)
        return FIRST_USE_LACKS_SOURCE;
    bool is_fortran = false;
    char *statement = statement_at(text, line, &is_fortran);
    name += begins_with(name, "this->") ? strlen("this->") : 0;
    enum first_use use = *name        ? first_use_in(statement, name, is_scalar || is_fortran)
                         : is_fortran ? FIRST_USE_UNKNOWN
                                      : first_use_of_any(statement);
    free(statement);
    free(text);
    return use;
}
