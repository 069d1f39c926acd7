/* Splits PTX into tokens. */
#pragma once

#include "rewriter/workspace.h"

/* A word keeps its dots, so ld.global.f32 and %tid.x are one each. A mark is one other character.
 */
enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_MARK };

struct token {
    const char *text;
    struct symbol *symbol; /* that it names, once the parser knows */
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
/* Goes to the end of the line. */
void lexer_skip_line(struct lexer *lexer);
struct tokens lexer_rest(struct workspace *workspace, struct lexer lexer);

bool token_is(const struct token *token, const char *text);
/* Whether the word is this one, or begins with it and a dot. */
bool token_begins(const struct token *token, const char *start);
/* Whether it begins like one of these words, which are separated by spaces. */
bool token_begins_any(const struct token *token, const char *starts);
/* Whether .part follows somewhere in the word. shared also finds shared::cta. */
bool token_has(const struct token *token, const char *part);
/* False unless it is an integer. */
bool token_number(const struct token *token, int64_t *number);
/* The bits of the last type in the word, such as 32 for ld.global.v4.f32. 1 for .pred, or 0. */
unsigned token_type_bits(const struct token *token);
/* 4 for ld.global.v4.f32, and 1 without a vector. */
unsigned token_vector_length(const struct token *token);
