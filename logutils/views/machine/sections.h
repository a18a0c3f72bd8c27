/* The parts that the modules proc, hw and net have in the view of the machine. */
#ifndef TT_MACHINE_SECTIONS_H
#define TT_MACHINE_SECTIONS_H

#include "logutils/views/view.h"

/* proc.c */
tt_summary_section tt_summarize_node, tt_summarize_memory, tt_summarize_energy;
/* hw.c */
tt_summary_section tt_summarize_processor;
tt_report_body tt_report_roofline, tt_report_hardware_counters;
/* net.c */
tt_summary_section tt_summarize_network;
tt_report_body tt_report_fabrics;

#endif
