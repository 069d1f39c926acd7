/* Skims the top level. A directive ends with its line, and an item with a semicolon or its body. */
#include "rewriter/units.h"

#include "rewriter/line_tables.h"

#include <string.h>

const struct item *unit_item(const struct unit *unit, const char *name, size_t length)
{
    return dictionary_find(&unit->items, (struct name){name, length});
}

static void read_version(struct unit *unit, struct lexer *lexer)
{
    struct token version = lexer_next(lexer);
    for (size_t i = 0; i < version.length && i < strlen("10.0"); i++)
        if (version.text[i] != '.')
            unit->version = 10 * unit->version + (unsigned)(version.text[i] - '0');
}

/* The option `debug` means that the assembler did not optimise, and so fused no operations. */
static void read_target(struct workspace *workspace, struct unit *unit, struct lexer *lexer)
{
    unit->target = lexer_next(lexer);
    struct lexer line = *lexer;
    lexer_skip_line(lexer);
    line.end = lexer->at;
    for (struct token option; (option = lexer_next(&line)).kind != TOKEN_END;) {
        if (token_is(&option, "debug"))
            unit->source.forbids_fusion = unit->is_unoptimised = true;
        else if (option.kind == TOKEN_WORD && !token_is(&option, "texmode_independent"))
            give_up(workspace, OBSTACLE_CONSTRUCT);
    }
}

static const char *unquoted(struct workspace *workspace, const struct token *string)
{
    char *text = workspace_allocate(workspace, string->length, 1), *end = text;
    for (size_t i = 1; i + 1 < string->length; i++) {
        i += string->text[i] == '\\';
        *end++ = string->text[i];
    }
    return text;
}

/* .file NUMBER "PATH", or as clang writes it, .file NUMBER "FOLDER" "NAME" */
static void read_file(struct workspace *workspace, struct unit *unit, struct lexer *lexer)
{
    int64_t number = 0;
    struct token index = lexer_next(lexer), first = lexer_next(lexer);
    struct token second = lexer_next(&(struct lexer){lexer->at, lexer->end});
    if (!token_number(&index, &number) || first.kind != TOKEN_STRING)
        give_up(workspace, OBSTACLE_UNREADABLE);
    const char *path = unquoted(workspace, &first);
    if (second.kind == TOKEN_STRING)
        path = workspace_format(workspace, "%s/%s", path, unquoted(workspace, &second));
    dictionary_set(workspace, &unit->files, name_of_number(number), (void *)path);
    lexer_skip_line(lexer);
}

/* Of the sections of debug information, only .debug_str is needed: it names inlined functions. */
static void read_section(struct workspace *workspace, struct unit *unit, struct lexer *lexer)
{
    struct token token = lexer_next(lexer), label = {0};
    bool has_strings = token_is(&token, ".debug_str");
    ARRAY(char) letters = {0};
    for (; token.kind != TOKEN_END && !token_is(&token, "}"); token = lexer_next(lexer)) {
        int64_t letter = 0;
        if (has_strings && token_number(&token, &letter)) {
            *GROW(workspace, letters) = (char)letter;
            if (!letter && label.length)
                dictionary_set(workspace, &unit->strings, token_name(&label, NULL), letters.items);
            if (!letter)
                letters.count = 0;
        } else if (token.kind == TOKEN_WORD && token.text[0] != '.') {
            label = token;
        }
    }
}

/*
 * Finds the end of the item that begins with the token. Its name is the first name outside
 * brackets. A .pragma in a function's header has a semicolon that does not end the function.
 */
static void read_item(struct workspace *workspace, struct unit *unit, struct lexer *lexer,
                      struct token token)
{
    struct item *item = NEW(workspace, struct item);
    *item = (struct item){.unit = unit, .text = {.at = token.text, .line = token.line}};
    bool is_extern = token_is(&token, ".extern"), is_in_pragma = false;
    for (int depth = 0;; token = lexer_next(lexer)) {
        int mark = token.kind == TOKEN_MARK ? token.text[0] : '\0';
        depth += (mark == '(' || mark == '{') - (mark == ')' || mark == '}');
        if (token.kind == TOKEN_END)
            give_up(workspace, OBSTACLE_UNREADABLE);
        if (depth)
            continue;
        if ((mark == ';' && !is_in_pragma) || (mark == '}' && item->is_function))
            break;
        is_in_pragma =
            token_is(&token, ".pragma") ? item->is_function : is_in_pragma && mark != ';';
        item->is_kernel |= token_is(&token, ".entry");
        item->is_function |= item->is_kernel || token_is(&token, ".func");
        if (!item->name.length && token_is_name(&token))
            item->name = token;
    }
    item->text.end = lexer->at;
    item->is_defined = item->is_function ? token_is(&token, "}") : !is_extern;
    if (item->name.length &&
        (item->is_defined || !unit_item(unit, item->name.text, item->name.length)))
        dictionary_set(workspace, &unit->items, token_name(&item->name, NULL), item);
}

void unit_index(struct workspace *workspace, struct unit *unit)
{
    const char *text = unit->source.text.bytes;
    struct lexer lexer = {text, text + unit->source.text.size, 1};
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (token_is(&token, ".version"))
            read_version(unit, &lexer);
        else if (token_is(&token, ".target"))
            read_target(workspace, unit, &lexer);
        else if (token_is(&token, ".file"))
            read_file(workspace, unit, &lexer);
        else if (token_is(&token, ".section"))
            read_section(workspace, unit, &lexer);
        else if (token_is(&token, ".address_size") || token_is(&token, ".loc"))
            lexer_skip_line(&lexer);
        else
            read_item(workspace, unit, &lexer, token);
    }
    if (!unit->version || !unit->target.length)
        give_up(workspace, OBSTACLE_UNREADABLE);
    if (unit->source.cubin.size)
        unit->lines = cubin_lines_read(workspace, unit->source.cubin);
}
