/* Short texts that the terminal and the page share. All are to be freed, unless they are const. */
#pragma once

#include <jansson.h>

char *caption_of_function(const json_t *frame);
/* solver.cu:88, or module+offset */
char *caption_of_position(const json_t *frame);
/* device 0 */
char *caption_of_place(const json_t *row, const char *space_key, const char *device_key);
/* host -> device 0 */
char *caption_of_pair(const json_t *row);
/* What a site of memory or traffic did. */
char *caption_of_site(const json_t *site);
/* Where a merged finding occurred, or NULL. */
char *caption_of_members(const json_t *finding);
char *caption_of_summary(const json_t *report);

enum { STACK_ROLES = 4 };
struct role {
    const char *key, *title;
};
struct role caption_of_role(const json_t *finding, int index);
