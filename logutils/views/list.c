#include "logutils/views/list.h"

#define VIEW_ROW(name) &tt_##name##_view,
const struct tt_view *const tt_views[] = {TT_VIEWS(VIEW_ROW) NULL};
