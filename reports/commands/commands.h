/* The subcommands. Each gets the arguments from its own name on. */
#pragma once

int command_run(int count, char **arguments);
int command_report(int count, char **arguments);
int command_merge(int count, char **arguments);
int command_diff(int count, char **arguments);
int command_doctor(int count, char **arguments);
