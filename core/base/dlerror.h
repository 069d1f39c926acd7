/* Lets spacesan use the dynamic loader without the program noticing. */
#pragma once

void *loader_set_error_aside(void);
void loader_put_error_back(void *const *error);

/*
 * Until the end of the block, dlopen and dlsym leave the program's dlerror as it is: both a message
 * that is still to be fetched, and the text of one that has been.
 */
#define KEEPING_DLERROR                                                            \
    __attribute__((cleanup(loader_put_error_back), unused)) void *program_error_ = \
        loader_set_error_aside()
