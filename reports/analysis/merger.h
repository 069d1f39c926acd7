/* Folds the reports of many processes into one, and keeps of each only a few numbers. */
#pragma once

#include "reports/model/report.h"

struct merger *merger_begin(void);
/* Frees the report. */
void merger_add(struct merger *merger, struct report *report);
/* Frees the text. */
void merger_add_notice(struct merger *merger, char *text);
/* Something could not be read: the result says so, and is incomplete. Frees the text. */
void merger_add_gap(struct merger *merger, char *text);
/* With `is_whole`, every rank that the launcher started is expected. Frees the merger. */
struct report *merger_end(struct merger *merger, bool is_whole);
