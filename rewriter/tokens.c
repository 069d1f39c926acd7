/* A lexer that skips comments, and questions about words. */
#include "rewriter/tokens.h"

#include "core/base/compiler.h"

#include <stdlib.h>
#include <string.h>

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* The program may have set any locale, so this does not ask libc. */
static bool is_in_word(char letter)
{
    return is_digit(letter) || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z') || letter == '_' || letter == '$' || letter == '%' ||
           letter == '.';
}

static bool looks_at(const struct lexer *lexer, const char two[static 2])
{
    return lexer->end - lexer->at >= 2 && lexer->at[0] == two[0] && lexer->at[1] == two[1];
}

/* The PTX in a cubin has zero bytes between its lines. */
static bool ends_line(char letter)
{
    return letter == '\n' || letter == '\0';
}

void lexer_skip_line(struct lexer *lexer)
{
    while (lexer->at < lexer->end && !ends_line(*lexer->at))
        lexer->at++;
}

static void skip_space(struct lexer *lexer)
{
    for (bool in_comment = false; lexer->at < lexer->end;) {
        if (looks_at(lexer, in_comment ? "*/" : "/*")) {
            in_comment = !in_comment;
            lexer->at += 2;
        } else if (!in_comment && looks_at(lexer, "//")) {
            lexer_skip_line(lexer);
        } else if (in_comment || (unsigned char)*lexer->at <= ' ') {
            lexer->line += ends_line(*lexer->at++);
        } else {
            return;
        }
    }
}

static void skip_string(struct lexer *lexer)
{
    for (lexer->at++; lexer->at < lexer->end && *lexer->at != '"'; lexer->at++)
        lexer->at += *lexer->at == '\\' && lexer->at + 1 < lexer->end;
    lexer->at += lexer->at < lexer->end;
}

/* A word may have a double colon in it, as ld.shared::cta has. A single one ends a label. */
static void skip_word(struct lexer *lexer)
{
    while (lexer->at < lexer->end && (is_in_word(*lexer->at) || looks_at(lexer, "::")))
        lexer->at += *lexer->at == ':' ? 2 : 1;
}

struct token lexer_next(struct lexer *lexer)
{
    const char *before = lexer->at;
    skip_space(lexer);
    struct token token = {
        .text = lexer->at, .line = lexer->line, .follows_space = lexer->at != before};
    if (lexer->at == lexer->end)
        return token;
    if (is_in_word(*lexer->at)) {
        token.kind = TOKEN_WORD;
        skip_word(lexer);
    } else if (*lexer->at == '"') {
        token.kind = TOKEN_STRING;
        skip_string(lexer);
    } else {
        token.kind = TOKEN_MARK;
        lexer->at++;
    }
    token.length = (uint32_t)(lexer->at - token.text);
    return token;
}

struct tokens lexer_rest(struct workspace *workspace, struct lexer lexer)
{
    struct tokens tokens = {0};
    for (struct lexer counter = lexer; lexer_next(&counter).kind != TOKEN_END;)
        tokens.count++;
    tokens.items = workspace_allocate(workspace, tokens.count + 1, sizeof *tokens.items);
    for (size_t i = 0; i <= tokens.count; i++)
        tokens.items[i] = lexer_next(&lexer);
    return tokens;
}

bool token_is(const struct token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

bool token_is_name(const struct token *token)
{
    return token->kind == TOKEN_WORD && token->text[0] != '.' &&
           !token_number(token, &(int64_t){0});
}

static bool begins(const struct token *token, const char *start, size_t length)
{
    return token->length >= length && memcmp(token->text, start, length) == 0 &&
           (token->length == length || token->text[length] == '.');
}

bool token_begins(const struct token *token, const char *start)
{
    return begins(token, start, strlen(start));
}

bool token_begins_any(const struct token *token, const char *starts)
{
    for (size_t length; (length = strcspn(starts, " ")); starts += length + (starts[length] == ' '))
        if (begins(token, starts, length))
            return true;
    return false;
}

bool token_has(const struct token *token, const char *part)
{
    size_t length = strlen(part);
    for (size_t at = 1; at + length <= token->length; at++) {
        const char *after = token->text + at + length;
        if (token->text[at - 1] == '.' && memcmp(token->text + at, part, length) == 0 &&
            (at + length == token->length || *after == '.' || *after == ':'))
            return true;
    }
    return false;
}

bool token_number(const struct token *token, int64_t *number)
{
    char text[32] = "", *end = NULL;
    if (token->kind != TOKEN_WORD || !is_digit(token->text[0]) || token->length >= sizeof text)
        return false;
    *number = (int64_t)strtoull(memcpy(text, token->text, token->length), &end, 0);
    return !*end || *end == 'U';
}

unsigned token_type_bits(const struct token *token)
{
    static const struct {
        const char *name;
        unsigned bits;
    } types[] = {{"b32", 32}, {"u32", 32},    {"s32", 32},  {"f32", 32},   {"b64", 64},
                 {"u64", 64}, {"s64", 64},    {"f64", 64},  {"b16", 16},   {"u16", 16},
                 {"s16", 16}, {"f16", 16},    {"bf16", 16}, {"b8", 8},     {"u8", 8},
                 {"s8", 8},   {"bf16x2", 32}, {"tf32", 32}, {"f16x2", 32}, {"b128", 128},
                 {"pred", 1}};
    for (const char *end = token->text + token->length, *dot;
         (dot = memrchr(token->text, '.', (size_t)(end - token->text))); end = dot) {
        struct token part = {.text = dot + 1, .length = (uint32_t)(end - dot - 1)};
        for (size_t i = 0; i < LENGTH(types); i++)
            if (token_is(&part, types[i].name))
                return types[i].bits;
    }
    return 0;
}

unsigned token_vector_length(const struct token *token)
{
    return token_has(token, "v2") ? 2 : token_has(token, "v4") ? 4 : token_has(token, "v8") ? 8 : 1;
}
