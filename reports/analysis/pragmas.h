/* Makes one finding of those that one directive has for several of its variables. */
#pragma once

#include "reports/model/report.h"

/* The label of a joined finding lists the variables, with commas between them. */
void pragmas_join_findings(struct report *report);
/* Whether the finding is about a mapped variable that has a name, or about several. */
bool finding_names_variables(const struct finding *finding);
/* The finding as it was for each of its variables. For most findings, that is just itself. */
struct findings pragmas_split_finding(struct storage *storage, const struct finding *finding);
