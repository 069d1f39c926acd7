/* Reads the variables of torchrun, MPI and Slurm. */
#include "core/base/launcher.h"

#include "core/base/compiler.h"
#include "core/base/options.h"
#include "core/base/writer.h"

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

struct job_place {
    char rank[24], id[LONGEST_NAME];
    char name[LONGEST_NAME]; /* a rank may start a job of its own, whose ranks have other names */
    unsigned long size;
};

static struct job_place taken; /* by this process or by an ancestor */
static pid_t taker;            /* 0 for an ancestor that ran another program */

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
    if (strcmp(launcher->rank, "RANK") == 0) /* programs use this name for other things too */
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

static void read_place(const struct launcher *found, struct job_place *job_place)
{
    struct writer out = writer_open(job_place->rank, sizeof job_place->rank, WRITER_NO_FILE);
    writer_format(&out, "%lu", number_in(found->rank));
    out = writer_open(job_place->id, sizeof job_place->id, WRITER_NO_FILE);
    write_id(&out, found);
    out = writer_open(job_place->name, sizeof job_place->name, WRITER_NO_FILE);
    writer_format(&out, "%s.%s.%s", found->rank, job_place->rank, job_place->id);
    job_place->size = number_in(found->size);
}

/* Once the rank is taken it is remembered, since the program may overwrite its environment. */
static const struct job_place *job_place(void)
{
    static struct job_place present; /* threads that race here write the same */
    if (taker == getpid())
        return &taken;
    const struct launcher *found = launcher();
    struct job_place read = {0};
    if (found)
        read_place(found, &read);
    present = read;
    return &present;
}

void launcher_set_up(void)
{
    const char *inherited = getenv(RANK_TAKEN_VARIABLE);
    struct writer out = writer_open(taken.name, sizeof taken.name, WRITER_NO_FILE);
    writer_format(&out, "%s", inherited ? inherited : "");
}

void launcher_take_rank(void)
{
    if (taker == getpid() || !launcher_rank())
        return;
    taken = *job_place();
    taker = getpid();
}

const char *launcher_rank_taken(bool is_same_process)
{
    return taken.name[0] && !(is_same_process && taker == getpid()) ? taken.name : NULL;
}

const char *launcher_inherited_rank(void)
{
    const struct job_place *own = job_place();
    return own->rank[0] ? own->rank : NULL;
}

const char *launcher_rank(void)
{
    bool is_child_of_rank = taker != getpid() && strcmp(job_place()->name, taken.name) == 0;
    return is_child_of_rank ? NULL : launcher_inherited_rank();
}

unsigned long launcher_size(void)
{
    return launcher_rank() ? job_place()->size : 0;
}

const char *launcher_id(void)
{
    return launcher_rank() && job_place()->id[0] ? job_place()->id : NULL;
}

bool launcher_has_remote_ranks(void)
{
    unsigned long open_mpi = number_in("OMPI_COMM_WORLD_LOCAL_SIZE"),
                  mpich = number_in("MPI_LOCALNRANKS");
    return open_mpi ? open_mpi < number_in("OMPI_COMM_WORLD_SIZE")
                    : mpich && mpich < number_in("PMI_SIZE");
}

/* A verdict needs symbolised stacks, so a job that asks for one gets reports at any size. */
bool launcher_keeps_raw_records(const struct options *settings)
{
    return settings->symbolize == FEATURE_AUTO
               ? job_place()->size > LARGEST_SYMBOLISED && !options_ask_for_verdict(settings)
               : !settings->symbolize;
}
