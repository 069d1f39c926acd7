/* A mistake ends the command. */
#include "reports/commands/flags.h"

#include "core/base/options.h"
#include "core/base/writer.h"
#include "reports/support/fail.h"
#include "reports/support/protection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_called_by_library;

void flags_give_up(const char *message)
{
    fail("%s", message);
}

static _Noreturn void print_usage(struct syntax syntax)
{
    char buffer[4096];
    struct writer out = writer_open(buffer, sizeof buffer, STDOUT_FILENO);
    writer_format(&out, "%s", syntax.usage);
    for (const char *const *name = syntax.options; *name; name++)
        options_describe(options_find(*name, strlen(*name), flags_give_up), "--", &out);
    exit(!writer_flush(&out));
}

static bool is_listed(const struct option *option, const char *const *names)
{
    while (*names && strcmp(*names, option->name) != 0)
        names++;
    return *names;
}

/* Returns how many arguments it took. */
static int read_flag(char **arguments, struct syntax syntax)
{
    const char *name = arguments[0] + strspn(arguments[0], "-");
    size_t length = strcspn(name, "=");
    const struct own_flag *own = syntax.own;
    while (own->name && (strlen(own->name) != length || strncmp(own->name, name, length) != 0))
        own++;
    const struct option *option = own->name ? NULL : options_find(name, length, flags_give_up);
    if (option && !is_listed(option, syntax.options))
        fail("--%s does not apply here; see --help", option->name);
    bool takes_next = !name[length] && (option ? option_needs_value(option) : own->takes_value);
    const char *value = takes_next ? arguments[1] : name[length] ? name + length + 1 : "1";
    if (!value || (takes_next && option && strncmp(value, "--", 2) == 0))
        fail("%s needs a value", arguments[0]);
    if (option)
        options_set(&options, option, value, flags_give_up);
    else
        *own->value = value;
    if (own->name && strcmp(own->name, LIBRARY_FLAG) == 0) { /* it has named its mistakes already */
        options_parse(&options, value, options_keep_quiet);
        is_called_by_library = true;
    }
    return 1 + takes_next;
}

int flags_read(int count, char **arguments, struct syntax syntax)
{
    options_parse(&options, NULL, flags_give_up);
    int others = 0;
    bool flags_have_ended = false;
    for (int at = 1; at < count;) {
        char *word = arguments[at];
        if (flags_have_ended || word[0] != '-' || !word[1])
            arguments[others++] = arguments[at++];
        else if (strcmp(word, "--") == 0)
            flags_have_ended = at++;
        else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            print_usage(syntax);
        else
            at += read_flag(arguments + at, syntax);
    }
    for (int i = 0; i < others; i++)
        protect_input(strcmp(arguments[i], "-") == 0 ? "/dev/stdin" : arguments[i]);
    if (!is_called_by_library) /* whose report has no second chance, and goes beside the file */
        protection_check();
    return others;
}
