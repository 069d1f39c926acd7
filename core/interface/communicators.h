/* Data: the libraries that read, write or export GPU memory in ways that no back end sees. */
#pragma once

/* Prefixes of their file names. */
#define COMMUNICATOR_FILES                                                                        \
    "libmpi.", "libmpi_", "libmpich", "libucp.", "libnccl", "librccl", "libnvshmem", "libcufile", \
        "libgdrapi", "libibverbs", "libfabric", "libnvoptix", "libnvcuvid", "libnvidia-encode"

/* How a notice refers to them. */
#define COMMUNICATORS_IN_WORDS "MPI, UCX or NCCL"
