/* Finds the checkout that a source file lies in, and the file's name within it. */
#pragma once

#include "reports/support/storage.h"

/* The path without its parts "." and "..", and without doubled or final slashes. */
const char *path_tidied(struct storage *storage, const char *path);
/* The nearest folder that holds the absolute path and a .git, or NULL. */
const char *checkout_around(struct storage *storage, const char *path);
/* The rest of a tidied path after this folder, or NULL if it does not lie in it. */
const char *path_within(struct storage *storage, const char *folder, const char *path);
