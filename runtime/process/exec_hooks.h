/* Following a process into exec, and telling modules of its children. */
#ifndef TT_EXEC_HOOKS_H
#define TT_EXEC_HOOKS_H

/* Runs the hook of telltale_watch_spawns. Touches no thread-local storage. */
void tt_before_spawn(void);

#endif
