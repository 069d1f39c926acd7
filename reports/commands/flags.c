/* A flag is --name=value or --name value. A switch needs no value. */
#include "reports/commands/flags.h"

#include "core/base/writer.h"
#include "reports/support/fail.h"
#include "reports/support/protection.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void flags_give_up(const char *message)
{
    fail("%s", message);
}

static bool takes_option(struct syntax syntax, const struct option *option)
{
    for (const char *const *name = syntax.options; name && *name; name++)
        if (strcmp(*name, option->name) == 0)
            return true;
    return syntax.runs_program || (syntax.takes_reports && option->type == OPTION_REPORT);
}

static _Noreturn void print_usage(struct syntax syntax)
{
    char buffer[4096];
    struct writer out = writer_open(buffer, sizeof buffer, STDOUT_FILENO);
    writer_format(&out, "%s", syntax.usage);
    FOR_EACH_OPTION(option) {
        if (takes_option(syntax, option))
            options_describe(option, syntax.runs_program ? "" : "--", &out);
    }
    exit(!writer_flush(&out));
}

static const struct own_flag *find_own_flag(struct syntax syntax, const char *name, size_t length)
{
    for (const struct own_flag *own = syntax.own; own && own->name; own++)
        if (strlen(own->name) == length && strncmp(own->name, name, length) == 0)
            return own;
    return NULL;
}

/* Reads the flag that the arguments begin with, and returns how many of them it took. */
static int read_flag(char **arguments, struct syntax syntax, struct options *settings)
{
    const char *name = arguments[0] + strspn(arguments[0], "-");
    size_t length = strcspn(name, "=");
    const struct own_flag *own = find_own_flag(syntax, name, length);
    const struct option *option = own ? NULL : options_find(name, length, flags_give_up);
    if (!own && !takes_option(syntax, option))
        fail("--%s does not apply here; see --help", option->name);
    bool takes_next = !name[length] && (own ? own->takes_value : option_needs_value(option));
    const char *value = takes_next ? arguments[1] : name[length] ? name + length + 1 : "1";
    if (!value || (takes_next && !own && strncmp(value, "--", 2) == 0))
        fail("%s needs a value", arguments[0]);
    if (own) {
        *own->value = value;
        if (own->holds_options)
            options_parse(settings, value, options_keep_quiet);
    } else {
        options_set(settings, option, value, flags_give_up);
        if (syntax.on_option)
            syntax.on_option(option, value);
    }
    return 1 + takes_next;
}

struct command_line flags_read(int count, char **arguments, struct syntax syntax)
{
    struct command_line command = {.operands = arguments};
    options_parse(&command.settings, NULL, flags_give_up);
    bool flags_have_ended = false;
    for (int at = 1; at < count;) {
        char *word = arguments[at];
        if (flags_have_ended || word[0] != '-' || !word[1]) {
            command.operands[command.operand_count++] = arguments[at++];
            flags_have_ended |= syntax.runs_program;
        } else if (strcmp(word, "--") == 0) {
            flags_have_ended = true;
            at++;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_usage(syntax);
        } else {
            at += read_flag(arguments + at, syntax, &command.settings);
        }
    }
    command.operands[command.operand_count] = NULL;
    return command;
}

void flags_protect_operands(const struct command_line *command)
{
    for (char **operand = command->operands; *operand; operand++)
        protect_input(strcmp(*operand, "-") == 0 ? "/dev/stdin" : *operand);
}
