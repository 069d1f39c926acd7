/* Reads options as people type them, and names the nearest valid word after a slip. */
#include "core/base/options.h"

#include "core/base/writer.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"
#define SEPARATORS SPACES ":,"
#define QUOTES "\"'"

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define BETWEEN(low, high) .least = (low), .most = (high)
#define ROW(name, type, initial, takes, help) \
    {#name, initial, help, OPTION_##type, offsetof(struct options, name), takes},
#define NAME(name, ...) #name,

enum { LONGEST_WORD = 40, LONGEST_MESSAGE = 400 };

struct options options;
const struct option option_table[] = {OPTIONS(ROW){0}};
static const char *const option_names[] = {OPTIONS(NAME) NULL};
/* Off and on alternate. */
static const char *const switch_words[] = {"0",   "1",   "false", "true", "no",
                                           "yes", "off", "on",    NULL};

struct token {
    const char *text;
    int length;
};

void options_keep_quiet(const char *message)
{
    (void)message;
}

static char fold(char letter)
{
    return (char)(letter == '-' ? '_' : letter >= 'A' && letter <= 'Z' ? letter + 32 : letter);
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int edit_distance(struct token word, const char *valid)
{
    int row[LONGEST_WORD + 1] = {0}, length = smaller(word.length, LONGEST_WORD);
    for (int i = 0; i <= length; i++)
        row[i] = i;
    for (; *valid; valid++) {
        int diagonal = row[0]++;
        for (int i = 1; i <= length; i++) {
            int replaced = diagonal + (fold(word.text[i - 1]) != *valid);
            diagonal = row[i];
            row[i] = smaller(replaced, smaller(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* Finds the nearest of the valid words, and says whether it is the word itself. */
static bool match(struct token word, const char *const *valid, long *nearest)
{
    int best = INT_MAX;
    for (long i = 0; valid[i]; i++) {
        int distance = edit_distance(word, valid[i]);
        if (distance < best) {
            best = distance;
            *nearest = i;
        }
    }
    return best == 0;
}

const struct option *options_find(const char *name, size_t length, options_complaint *complain)
{
    long nearest = 0;
    if (match((struct token){name, (int)length}, option_names, &nearest))
        return &option_table[nearest];
    char message[LONGEST_MESSAGE];
    struct writer out = writer_open(message, sizeof message, WRITER_NO_FILE);
    writer_format(&out, "unknown option '%.*s'; the nearest is '%s'",
                  smaller((int)length, LONGEST_WORD), name, option_names[nearest]);
    complain(message);
    return NULL;
}

/* Writes what the option takes, such as watch|strict. */
static void describe_values(const struct option *option, struct writer *out)
{
    if (!option_needs_value(option))
        writer_format(out, option->type == OPTION_FEATURE ? "0|1|auto" : "0|1");
    else if (option->type == OPTION_NUMBER)
        writer_format(out, "%lu..%lu", option->least, option->most);
    else if (option->type == OPTION_SIZE)
        writer_format(out, "BYTES[K|M|G|T]");
    else if (option->type >= OPTION_TEXT)
        writer_format(out, option_is_path(option) ? "PATH" : "TEXT");
    else
        for (const char *const *choice = option->choices; *choice; choice++)
            writer_format(out, "%s%s", *choice, choice[1] ? "|" : "");
}

/* 4096, 512M, 1.5GiB. The program's locale has no say. */
static bool parse_size(struct token value, long *number)
{
    const char *at = value.text, *end = at + value.length;
    double size = 0, place = 0;
    for (; at < end && ((*at >= '0' && *at <= '9') || (*at == '.' && !place)); at++) {
        place = *at == '.' ? 1 : place / 10;
        if (*at != '.')
            size = place ? size + (*at - '0') * place : size * 10 + (*at - '0');
    }
    bool has_digits = at > value.text;
    while (at < end && *at == ' ')
        at++;
    const char *units = "kmgt", *unit = at < end ? strchr(units, fold(*at)) : NULL;
    size *= unit ? (double)(1L << 10 * (unit - units + 1)) : 1;
    at += unit != NULL;
    long nearest = 0;
    *number = size < 1e18 ? (long)size : -1;
    return has_digits && *number >= 0 &&
           match((struct token){at, (int)(end - at)}, (const char *const[]){"", "b", "ib", NULL},
                 &nearest);
}

static bool parse_value(const struct option *option, struct token value, long *number)
{
    if (option->type == OPTION_SIZE)
        return parse_size(value, number);
    if (option->offset == offsetof(struct options, report_signal) && value.length > 3 &&
        strncasecmp(value.text, "sig", 3) == 0)
        value = (struct token){value.text + 3, value.length - 3};
    if (option->type == OPTION_CHOICE)
        return match(value, option->choices, number);
    if (option->type == OPTION_FEATURE &&
        match(value, (const char *const[]){"auto", NULL}, number)) {
        *number = FEATURE_AUTO;
        return true;
    }
    if (!option_needs_value(option)) {
        bool known = match(value, switch_words, number);
        *number %= 2;
        return known;
    }
    if (option->type >= OPTION_TEXT)
        return value.length < PATH_MAX;
    char *end = NULL;
    *number = strtol(value.text, &end, 10);
    return value.length > 0 && end == value.text + value.length && *number >= option->least &&
           *number <= option->most;
}

static void set(struct options *into, const struct option *option, struct token value,
                options_complaint *complain)
{
    char *field = (char *)into + option->offset;
    long number = 0;
    if (!parse_value(option, value, &number)) {
        char message[LONGEST_MESSAGE];
        struct writer out = writer_open(message, sizeof message, WRITER_NO_FILE);
        writer_format(&out, "option '%s' takes ", option->name);
        describe_values(option, &out);
        writer_format(&out, ", not '%.*s'", smaller(value.length, LONGEST_WORD), value.text);
        if (option->type == OPTION_CHOICE)
            writer_format(&out, "; the nearest is '%s'", option->choices[number]);
        complain(message);
    } else if (option->type >= OPTION_TEXT) {
        memcpy(field, value.text, value.length);
        field[value.length] = '\0';
    } else {
        memcpy(field, &number, sizeof number);
    }
}

void options_set(struct options *into, const struct option *option, const char *value,
                 options_complaint *complain)
{
    set(into, option, (struct token){value, (int)strnlen(value, PATH_MAX)}, complain);
}

/* Reads what follows an equals sign, and returns the rest of the text. */
static const char *read_value(const char *text, struct token *value)
{
    const char *start = text + strspn(text, SPACES);
    const char *closing = *start && strchr(QUOTES, *start) ? strchr(start + 1, *start) : NULL;
    if (closing) {
        *value = (struct token){start + 1, (int)(closing - start - 1)};
        return closing + 1;
    }
    start += strspn(start, QUOTES);
    int length = (int)strcspn(start, SEPARATORS);
    long nearest = 0;
    if (start > text && (memchr(start, '=', length) ||
                         match((struct token){start, length}, option_names, &nearest))) {
        /* "json= mode=watch" leaves json empty. */
        *value = (struct token){text, 0};
        return text;
    }
    *value = (struct token){start, length};
    while (value->length > 0 && strchr(QUOTES, start[value->length - 1]))
        value->length--; /* the quote that closes the whole list */
    return start + length;
}

void options_parse(struct options *into, const char *text, options_complaint *complain)
{
    for (const struct option *option = option_table; option->name; option++)
        set(into, option, (struct token){option->initial, (int)strlen(option->initial)}, complain);

    while (text && *(text += strspn(text, SEPARATORS QUOTES))) {
        text += strspn(text, "-"); /* a flag pasted from the command line */
        size_t length = strcspn(text, SEPARATORS QUOTES "=");
        const struct option *option = options_find(text, length, complain);
        text += length;
        text += strspn(text, SPACES QUOTES);
        struct token value = {"1", 1};
        if (*text == '=') {
            text = read_value(text + 1, &value);
        } else if (option && option_needs_value(option)) {
            char message[LONGEST_MESSAGE];
            struct writer out = writer_open(message, sizeof message, WRITER_NO_FILE);
            writer_format(&out, "option '%s' needs a value: %s=", option->name, option->name);
            describe_values(option, &out);
            complain(message);
            continue;
        }
        if (option)
            set(into, option, value, complain);
    }
}

void options_describe(const struct option *option, const char *prefix, struct writer *out)
{
    writer_format(out, "  %s%s=", prefix, option->name);
    describe_values(option, out);
    if (*option->initial)
        writer_format(out, " (default %s)", option->initial);
    writer_format(out, "\n      %s\n", option->help);
}

void options_list(struct writer *out)
{
    for (const struct option *option = option_table; option->name; option++)
        options_describe(option, "", out);
}
