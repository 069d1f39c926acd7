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
char *caption_of_pool(const struct pool_usage *pool);
/* What the sites of a line did, and to which variables. */
char *caption_of_holder(const struct holder *holder);
char *caption_of_holders(struct holders parts);
char *caption_of_copiers(struct traffic_sites parts);
/* Where a merged finding occurred, or NULL. */
char *caption_of_members(const struct finding *finding);
/* "exited with status 3", or NULL if neither is set. */
char *caption_of_ending(struct optional status, struct optional signal);
char *caption_of_summary(const struct report *report);
/* The title of a stack, such as "freed at". NULL if it would only repeat another of the finding. */
const char *caption_of_role(const struct finding *finding, enum stack_role role);
