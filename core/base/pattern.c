/* Finds the pieces between the stars, from left to right. */
#include "core/base/pattern.h"

#include <string.h>

bool pattern_matches(const char *pattern, const char *text)
{
    bool anchored = *pattern == '^';
    for (pattern += anchored;; anchored = false) {
        size_t length = strcspn(pattern, "*"), left = strlen(text);
        if (!pattern[length] && length && pattern[length - 1] == '$') {
            length--;
            return (anchored ? left == length : left >= length) &&
                   memcmp(text + left - length, pattern, length) == 0;
        }
        const char *found =
            memmem(text, anchored && length < left ? length : left, pattern, length);
        if (!found || !pattern[length])
            return found;
        text = found + length;
        pattern += length + 1;
    }
}
