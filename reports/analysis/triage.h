/* Makes a report's findings out of a record's. */
#pragma once

#include "reports/symbols/folding.h"

/* They are symbolised, set against the known owners, grouped and worded. The worst is first. */
struct findings triage_findings(struct resolver resolver, struct raw_findings raws);
