/* What to do about a finding. */
#pragma once

#include "reports/model/findings.h"

/* The sentence of an explanation that begins so is the remedy. */
#define REMEDY "remedy: "

/* Adds the usual remedy to an explanation that has none. */
void remedies_apply(struct storage *storage, struct finding *finding);
/* The remedy that fits any finding of the kind, or NULL if the kind has none. */
const char *remedy_of_kind(enum finding_kind kind);
/* The finding's own remedy, without the prefix, or NULL. */
const char *remedy_of(const struct finding *finding);
