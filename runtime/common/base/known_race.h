/* Keeps accesses that are known to race with other threads out of ThreadSanitizer's reports, in a
 * runtime that was built with it. In any other build this is no code. */
#ifndef TT_KNOWN_RACE_H
#define TT_KNOWN_RACE_H

#include <stdbool.h>

/* Brackets the calling thread's accesses. Despite its name, the annotation covers writes too. */
static inline void tt_known_race(bool begins)
{
#ifdef __SANITIZE_THREAD__
    extern void AnnotateIgnoreReadsBegin(const char *file, int line);
    extern void AnnotateIgnoreReadsEnd(const char *file, int line);
    (begins ? AnnotateIgnoreReadsBegin : AnnotateIgnoreReadsEnd)(__FILE__, __LINE__);
#endif
    (void)begins;
}

#endif
