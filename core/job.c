/* Reads the variables of torchrun, MPI and Slurm. */
#include "core/job.h"

#include "core/engine.h"
#include "core/options.h"
#include "core/writer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_SYMBOLISED = 64, LONGEST_NAME = 256 };

/* The innermost launcher first: torchrun and mpirun often run inside a Slurm step. */
static const struct launcher {
    const char *rank, *size;
    const char *ids[4]; /* variables that are the same for all ranks of one job */
} launchers[] = {
    {"RANK", "WORLD_SIZE", {"TORCHELASTIC_RUN_ID", "SLURM_JOB_ID", "MASTER_PORT"}},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
    {"PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "PALS_APID", "SLURM_JOB_ID", "PBS_JOBID"}},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", {"PMIX_NAMESPACE"}},
    {"PALS_RANKID", "PMI_SIZE", {"PALS_APID"}},
    {"SLURM_PROCID", "SLURM_NTASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

static char taken[LONGEST_NAME]; /* names the rank that this process or an ancestor is */
static pid_t taker;              /* 0 for an ancestor that ran another program */

static const char *digits_in(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && strspn(value, "0123456789") == strlen(value) ? value : NULL;
}

static unsigned long number_in(const char *variable)
{
    const char *digits = digits_in(variable);
    return digits ? strtoul(digits, NULL, 10) : 0;
}

/* Slurm calls a batch script or an interactive shell task 0, but gives it no ordinary step. */
static bool is_slurm_script(void)
{
    const unsigned long first_special_step = 0xfffffff0;
    return getenv("SLURM_JOB_ID") && number_in("SLURM_PROCID") == 0 &&
           (!digits_in("SLURM_STEP_ID") || number_in("SLURM_STEP_ID") >= first_special_step);
}

static bool has_started_us(const struct launcher *launcher)
{
    if (!digits_in(launcher->rank))
        return false;
    if (strcmp(launcher->rank, "RANK") == 0) /* anyone may use so plain a name */
        return number_in(launcher->rank) < number_in(launcher->size);
    return strcmp(launcher->rank, "SLURM_PROCID") != 0 || !is_slurm_script();
}

static const struct launcher *launcher(void)
{
    for (size_t i = 0; i < LENGTH(launchers); i++)
        if (has_started_us(&launchers[i]))
            return &launchers[i];
    return NULL;
}

static void write_id(struct writer *out, const struct launcher *launcher)
{
    const char *separator = "";
    for (size_t i = 0; i < LENGTH(launcher->ids); i++) {
        const char *value = launcher->ids[i] ? getenv(launcher->ids[i]) : NULL;
        if (value) {
            writer_format(out, "%s%s", separator, value);
            separator = ".";
        }
    }
}

/* A rank may start a job of its own, whose ranks have other names. */
static void name_rank(char name[LONGEST_NAME])
{
    const struct launcher *found = launcher();
    struct writer out = writer_open(name, LONGEST_NAME, WRITER_NO_FILE);
    if (found) {
        writer_format(&out, "%s.%lu.", found->rank, number_in(found->rank));
        write_id(&out, found);
    }
}

static bool is_child_of_rank(void)
{
    char name[LONGEST_NAME] = "";
    name_rank(name);
    return taken[0] && taker != getpid() && strcmp(name, taken) == 0;
}

void job_set_up(void)
{
    const char *inherited = getenv(RANK_TAKEN_VARIABLE);
    struct writer out = writer_open(taken, sizeof taken, WRITER_NO_FILE);
    writer_format(&out, "%s", inherited ? inherited : "");
}

void job_take_rank(void)
{
    if (!job_rank())
        return;
    taker = getpid();
    name_rank(taken);
}

const char *job_rank_taken(bool is_same_process)
{
    return taken[0] && !(is_same_process && taker == getpid()) ? taken : NULL;
}

const char *job_inherited_rank(void)
{
    const struct launcher *found = launcher();
    return found ? digits_in(found->rank) : NULL;
}

const char *job_rank(void)
{
    return is_child_of_rank() ? NULL : job_inherited_rank();
}

static unsigned long inherited_size(void)
{
    const struct launcher *found = launcher();
    return found ? number_in(found->size) : 0;
}

unsigned long job_size(void)
{
    return job_rank() ? inherited_size() : 0;
}

const char *job_id(void)
{
    static char id[LONGEST_NAME];
    const struct launcher *found = launcher();
    if (!found || is_child_of_rank())
        return NULL;
    struct writer out = writer_open(id, sizeof id, WRITER_NO_FILE);
    write_id(&out, found);
    return out.length ? id : NULL;
}

/* A verdict needs names, so whoever asks for one gets a report. */
bool job_keeps_raw_records(void)
{
    return options.symbolize == PART_AUTO
               ? inherited_size() > LARGEST_SYMBOLISED && !options_ask_for_verdict()
               : !options.symbolize;
}
