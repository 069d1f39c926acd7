/* Follows the life of LLVM's runtime, which can end and begin again within one process. */
#pragma once

/* Before each call that makes or ends a user of the runtime, such as a registered image. */
void llvm_lifetime_add_user(void);
void llvm_lifetime_remove_user(void);
