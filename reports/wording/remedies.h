/* What to do about a finding. */
#pragma once

#include "reports/model/findings.h"

/* The sentence of an explanation that begins so is the remedy. */
#define REMEDY "remedy: "

/* Adds the usual remedy to an explanation that has none. */
void remedies_apply(struct storage *storage, struct finding *finding);
/* Without its prefix, or NULL. */
const char *remedy_of(const struct finding *finding);
