/* The library lies beside the command in a build, and at a relative path in an installed tree. */
#include "reports/commands/installation.h"

#include "reports/support/fail.h"
#include "reports/symbols/elf_facts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *find_library_folder(void)
{
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder)
        fail("cannot tell where the spacesan command is: %s", strerror(errno));
    *strrchr(folder, '/') = '\0';
    static const char *const places[] = {".", COMMAND_TO_LIBRARY};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char *candidate = format("%s/%s/" LIBRARY, folder, places[i]);
        char *library = realpath(candidate, NULL);
        free(candidate);
        if (library && !elf_exports(library, "dlsym")) /* the loader would only warn, and go on */
            fail("%s is damaged; install spacesan again", library);
        if (library) {
            free(folder);
            *strrchr(library, '/') = '\0';
            return library;
        }
    }
    fail("cannot find " LIBRARY " in %s or %s/" COMMAND_TO_LIBRARY, folder, folder);
}
