/* Names that findings keep from one run and one build to the next. */
#pragma once

#include "reports/model/findings.h"

DECLARE_LIST(finding_references, const struct finding *);

/* One for each finding, such as leak-5f0c9e21d47a. No two are the same. */
struct texts fingerprints_of(struct storage *storage, struct finding_references findings);
