/* The subcommands. Each gets the arguments from its own name on. */
#pragma once

int subcommand_run(int count, char **arguments);
int subcommand_report(int count, char **arguments);
int subcommand_merge(int count, char **arguments);
int subcommand_diff(int count, char **arguments);
int subcommand_doctor(int count, char **arguments);
