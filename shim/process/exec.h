/* Follows a process into the programs that it starts, and notices when it changes its user. */
#pragma once

/* Looks libc's functions up, which a child of fork or vfork cannot safely do. */
void exec_set_up(void);
