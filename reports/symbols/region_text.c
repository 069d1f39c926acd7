/*
 * Reads the statement under a pragma as tokens of C or C++, without parsing it. A window slides
 * over the tokens, and each use of the pointer is judged by its neighbours: beside ==, ! or the
 * like, or as a whole condition, it is a comparison. Any other use but an assignment to it may be
 * an access. Where the compiler gave the pointer no name, the region must have no indexing,
 * dereference or call that could be of it. Every doubt counts as an access, so that a finding is
 * dropped only when the source is plain.
 */
#include "reports/symbols/region_text.h"

#include "reports/symbols/tokens.h"

#include <stdlib.h>
#include <string.h>

/* A token, with the two in front of it and the one behind. */
struct window {
    struct token outer, before, token, after;
    bool is_cast_to_number;
};

/* Moves on by one token. A cast in front of a name is passed over. */
static struct window advance(struct window at)
{
    at = (struct window){at.before, at.token, at.after};
    if (is_among(at.token, " ( ") && !is_letter(*at.before.start)) {
        struct token last = at.token, next = token_after(last);
        for (; is_letter(*next.start) || is_among(next, " * "); next = token_after(next))
            last = next;
        bool is_number = is_among(last, " uintptr_t intptr_t uint64_t size_t long ");
        if ((is_number || is_among(last, " * ")) && is_among(next, " ) ") &&
            is_letter(*token_after(next).start)) {
            at.token = token_after(next);
            at.is_cast_to_number = is_number;
        }
    }
    at.after = token_after(at.token);
    return at;
}

static bool is_comparison(struct window at)
{
    static const char comparisons[] = " == != < > <= >= && || ";
    bool is_whole = is_among(at.after, comparisons) || is_among(at.after, " ) ; , ? ");
    if (is_among(at.before, comparisons) || is_among(at.before, " ! ") ||
        (at.is_cast_to_number && is_among(at.before, " = ")))
        return is_whole;
    if (is_among(at.after, comparisons) || is_among(at.after, " ? "))
        return is_among(at.before, " ( = , ; { ? : ");
    return is_among(at.outer, " if while ") && is_among(at.before, " ( ") && is_whole;
}

/* A statement such as `p = NULL;` changes the region's own copy of the pointer. */
static bool is_assignment(struct window at)
{
    return is_among(at.before, " ; { } ") && is_among(at.after, " = ");
}

static bool is_in_clause(struct region region, struct token name)
{
    for (struct token token = {region.pragma}; token.start < region.statement;
         token = token_after(token))
        if (is_same(token, name))
            return true;
    return false;
}

/* Whether the token may follow a pointer that no clause names, or pass one to a function. */
static bool may_access(struct region region, struct window at)
{
    bool follows_word = is_letter(*at.before.start);
    if (is_among(at.token, " [ -> "))
        return !follows_word || !is_in_clause(region, at.before);
    if (is_among(at.token, " ( "))
        return follows_word ? !is_among(at.before, " if while for ")
                            : is_among(at.before, " > ) ] ");
    return is_among(at.token, " * ");
}

/* Without a name for the pointer, all that may be it counts. */
static bool never_follows(struct region region, struct token name)
{
    struct token start = {region.statement};
    struct window at = advance((struct window){start, start, start, token_after(start)});
    bool mentions = false;
    for (int depth = 0; at.token.length; at = advance(at)) {
        if (name.length ? is_same(at.token, name) && !is_comparison(at) && !is_assignment(at)
                        : may_access(region, at))
            return false;
        mentions |= name.length ? is_same(at.token, name) : is_among(at.token, " == != ! ");
        depth += is_among(at.token, " ( { ") - is_among(at.token, " ) } ");
        if (depth <= 0 && is_among(at.token, " ; } ") && !is_among(at.after, " else while , ( "))
            return mentions;
    }
    return false;
}

bool region_never_follows(const char *path, long line, const char *pointer)
{
    char *text = read_source(path);
    struct region region = text ? region_at(text, line) : (struct region){0};
    bool answer = region.pragma && never_follows(region, (struct token){pointer, strlen(pointer)});
    free(text);
    return answer;
}
