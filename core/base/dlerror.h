/* Lets spacesan use the dynamic loader without the program noticing. */
#pragma once

void *dlerror_set_aside(void);
void dlerror_put_back(void *const *error);

/*
 * Until the end of the block, dlopen and dlsym leave the program's dlerror as it is: both a message
 * that is still to be fetched, and the text of one that has been.
 */
#define KEEPING_DLERROR \
    __attribute__((cleanup(dlerror_put_back), unused)) void *program_error_ = dlerror_set_aside()
