/* What a seccomp filter would do to Telltale's own system calls. */
#ifndef TT_SECCOMP_FILTER_H
#define TT_SECCOMP_FILTER_H

#include <linux/filter.h>

/* The sets of system_calls.h that the filter forbids. The filter may be invalid, but its memory
 * must be readable. */
unsigned tt_filter_forbids(const struct sock_fprog *filter);

#endif
