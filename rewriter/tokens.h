/* Splits PTX into tokens. */
#pragma once

#include "rewriter/workspace.h"

/* A word keeps its dots, as in ld.global.f32 or %tid.x. A mark is any other single character. */
enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_MARK };

struct token {
    const char *text;
    struct symbol *symbol; /* what the word names, once the parser has resolved it */
    uint32_t length, line;
    enum token_kind kind;
    bool follows_space;
};

/* A run of tokens. */
struct tokens {
    struct token *items;
    size_t count;
};

struct lexer {
    const char *at, *end;
    uint32_t line;
};

struct token lexer_next(struct lexer *lexer);
void lexer_skip_line(struct lexer *lexer);
/* Returns all tokens that are left. A TOKEN_END follows them, so a parser may always look ahead. */
struct tokens lexer_rest(struct workspace *workspace, struct lexer lexer);

static inline struct name token_name(const struct token *token, const void *scope)
{
    return (struct name){token->text, token->length, (uintptr_t)scope};
}

bool token_is(const struct token *token, const char *text);
/* Whether the token is a word that is neither a directive nor an integer. */
bool token_is_name(const struct token *token);
/* Whether the word is this one, or begins with it and a dot. */
bool token_begins(const struct token *token, const char *start);
/* Whether token_begins holds for one of the words in `starts`, which are separated by spaces. */
bool token_begins_any(const struct token *token, const char *starts);
/* Whether the word has the part after one of its dots. "shared" also matches .shared::cta. */
bool token_has(const struct token *token, const char *part);
/* Returns false unless the token is an integer. */
bool token_number(const struct token *token, int64_t *number);
/* The bits of the last type in the word, such as 32 for ld.global.v4.f32. 1 for .pred, or 0. */
unsigned token_type_bits(const struct token *token);
/* 4 for ld.global.v4.f32, and 1 without a vector. */
unsigned token_vector_length(const struct token *token);
