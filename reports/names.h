/* Makes C++ names fit for a line of text. */
#pragma once

/* Long template and parameter lists become <...> and (...). To be freed. */
char *shorten_name(const char *name);
