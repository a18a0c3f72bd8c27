/* What TELLTALE_MODULES says: "mpi,posix" lists the modules, "+sample,-stdio" changes the default.
 */
#ifndef TT_SELECTION_H
#define TT_SELECTION_H

#include "runtime/common/base/words.h"

enum tt_selection { TT_UNMENTIONED, TT_WANTED, TT_UNWANTED };

enum tt_selection tt_selection_of(const char *list, const char *module);

#endif
