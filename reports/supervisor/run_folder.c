/* core/interface/record_format.h says what the files in the folder are. */
#include "reports/supervisor/run_folder.h"

#include "core/base/launcher.h"
#include "core/interface/record_format.h"
#include "reports/support/fail.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 5000 };

/* The oldest file in the folder. If a cleaner has deleted it, records may have gone with it. */
#define SEAL ".seal"

char *run_folder_make(void)
{
    const char *chosen = getenv("TMPDIR");
    char *pattern = format("%s/spacesan.XXXXXX", chosen && *chosen ? chosen : P_tmpdir);
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!folder)
        fail("cannot make a folder like %s: %s; set TMPDIR", pattern, strerror(errno));
    free(pattern);
    char *seal = format("%s/" SEAL, folder);
    mknod(seal, S_IFREG | 0600, 0);
    free(seal);
    setenv(RUN_FOLDER_VARIABLE, folder, true);
    return folder;
}

int pid_of_record(const char *path)
{
    return strrchr(path, '.') ? (int)strtol(strrchr(path, '.') + 1, NULL, 10) : 0;
}

static bool is_empty(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || !status.st_size;
}

static void read_gap(struct storage *storage, const char *path, struct texts *gaps)
{
    char text[LONGEST_GAP];
    FILE *file = fopen(path, "r");
    texts_add(storage, gaps, "%s",
              file && fgets(text, sizeof text, file) ? text : "a process escaped");
    if (file)
        fclose(file);
}

/* A run that is one rank itself does not answer for the ranks on other machines. */
static int is_for_us(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && !strchr(entry->d_name, '~') &&
           !(launcher_rank() && strstr(entry->d_name, GAP_OF_REMOTE_RANKS));
}

void run_folder_await(const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_for_us, NULL), waited = 0;
    for (int i = 0; i < count; i++) {
        char *path = format("%s/%s", folder, entries[i]->d_name);
        while (is_empty(path) && kill(pid_of_record(path), 0) == 0 &&
               waited++ < PATIENCE_MILLISECONDS) {
            waitpid(-1, NULL, WNOHANG); /* an orphan that was killed is there until we reap it */
            usleep(1000);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
}

static void name_lost_process(struct storage *storage, const char *folder, int pid,
                              struct texts *gaps)
{
    char name[LONGEST_GAP] = "";
    bool has_name = readlink(storage_format(storage, "%s/" NAME_PREFIX "%d", folder, pid), name,
                             sizeof name - 1) > 0;
    texts_add(storage, gaps, "process %d%s%s%s used a GPU and left no report: it %s", pid,
              has_name ? " (" : "", name, has_name ? ")" : "",
              kill(pid, 0) == 0 ? "is still running" : "was killed, or could not write one");
}

struct texts run_folder_read(struct storage *storage, const char *folder, struct texts *gaps)
{
    struct dirent **entries = NULL;
    struct texts records = {0};
    int count = scandir(folder, &entries, is_for_us, alphasort);
    if (count < 0)
        texts_add(storage, gaps, "the records in %s are lost: %s", folder, strerror(errno));
    else if (access(storage_format(storage, "%s/" SEAL, folder), F_OK) != 0)
        texts_add(storage, gaps, "files in %s were deleted, so records may be lost", folder);
    for (int i = 0; i < count; i++) {
        char *path = format("%s/%s", folder, entries[i]->d_name);
        if (begins_with(entries[i]->d_name, GAP_PREFIX))
            read_gap(storage, path, gaps);
        else if (!is_empty(path))
            APPEND(storage, records, storage_adopt(storage, strdup(path)));
        else
            name_lost_process(storage, folder, pid_of_record(path), gaps);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return records;
}

void run_folder_remove(const char *folder)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry = NULL; entries && (entry = readdir(entries));)
        unlinkat(dirfd(entries), entry->d_name, 0);
    if (entries)
        closedir(entries);
    rmdir(folder);
}
