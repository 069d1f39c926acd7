/*
 * Keeps the files of modules within reach until the report is made, although a program or its
 * script may delete or rebuild them. All of it needs the lock, and is safe in a handler.
 */
#pragma once

#include "core/host/address_space.h"
#include "core/host/module.h"

#include <sys/stat.h>

/* Sets the module's path and stamp, from the name that the loader has for it. */
bool module_files_identify(struct module *module, const char *name);
/* Where the file that is mapped at the address begins, or 0. */
uintptr_t module_files_start_of(uintptr_t address);

/* Maps the file as the module's image, which keeps it alive without a descriptor. */
void module_files_keep(struct module *module);
/* The module has been unloaded, so its file may be overwritten. */
void module_files_let_go(struct module *module);
/* The image, if the module's path no longer leads to its file. Else it is empty. */
struct span module_files_lost_image(const struct module *module);
/* Copies the image into the folder. Returns the path, which lasts until the next call, or NULL. */
const char *module_files_copy(const struct module *module, const char *folder);
