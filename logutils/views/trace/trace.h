/* What both the summary and `telltale trace` say of a trace. */
#ifndef TT_VIEWS_TRACE_H
#define TT_VIEWS_TRACE_H

#include "logutils/util/output.h"
#include "logutils/views/trace/clocks.h"

/* The run's kept and dropped events, or NULL if the log has no trace. */
const struct telltale_record *tt_trace_tally(struct telltale_log *log);
/* Those, and the clocks' agreement, in a phrase. */
void tt_describe_trace(struct tt_output *out, const struct telltale_record *tally,
                       const struct tt_clocks *clocks);

#endif
