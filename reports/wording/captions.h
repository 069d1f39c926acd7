/* Short texts that all formats share. All are to be freed, unless they are const. */
#pragma once

#include "reports/model/report.h"

char *caption_of_function(const struct frame *frame);
/* solver.cu:88, or module+offset */
char *caption_of_position(const struct frame *frame);
/* device 0 */
char *caption_of_place(struct place place);
/* host -> device 0 */
char *caption_of_pair(const struct traffic *traffic);
/* What the site did. */
char *caption_of_pool(const struct pool_usage *pool);
char *caption_of_holder(const struct holder *holder);
char *caption_of_traffic_site(const struct traffic_site *row);
/* Where a merged finding occurred, or NULL. */
char *caption_of_members(const struct finding *finding);
char *caption_of_summary(const struct report *report);
/* The title of a stack, such as "freed at". NULL if it would only repeat another of the finding. */
const char *caption_of_role(const struct finding *finding, enum stack_role role);
