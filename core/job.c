/* Reads the variables of torchrun, MPI and Slurm. */
#include "core/job.h"

#include "core/engine.h"
#include "core/options.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SYMBOLISED = 64 };

/* The innermost launcher first: torchrun and mpirun often run inside a Slurm step. */
static const struct launcher {
    const char *rank, *size;
} launchers[] = {
    {"RANK", "WORLD_SIZE"},      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
    {"PALS_RANKID", "PMI_SIZE"}, {"SLURM_PROCID", "SLURM_NTASKS"},
};

static const char *digits_in(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && strspn(value, "0123456789") == strlen(value) ? value : NULL;
}

static const struct launcher *launcher(void)
{
    for (size_t i = 0; i < LENGTH(launchers); i++)
        if (digits_in(launchers[i].rank))
            return &launchers[i];
    return NULL;
}

const char *job_rank(void)
{
    return launcher() ? digits_in(launcher()->rank) : NULL;
}

unsigned long job_size(void)
{
    const char *size = launcher() ? digits_in(launcher()->size) : NULL;
    return size ? strtoul(size, NULL, 10) : 0;
}

/* A verdict needs names, so whoever asks for one gets a report. */
bool job_keeps_raw_records(void)
{
    return options.symbolize == PART_AUTO
               ? job_size() > LARGEST_SYMBOLISED && !options.error_exitcode
               : !options.symbolize;
}
