/* The frames of a page, each once, and the source lines that it quotes for them. */
#pragma once

#include "reports/analysis/overview.h"
#include "reports/support/json_building.h"

struct page_frames *page_frames_begin(const struct overview *overview);
/*
 * Enters a stack, and returns it as the Stack of page/types.d.ts. A stack of an older run than the
 * page's is not quoted.
 */
struct json_t *page_frames_stack(struct page_frames *frames, struct stack stack, bool is_quoted);
/* Enters a finding's location, and returns its number. */
long long page_frames_location(struct page_frames *frames, const struct frame *frame,
                               bool is_quoted);
/* Puts "frames" and "sources" into the page's data. */
void page_frames_end(struct page_frames *frames, struct json_t *data);
