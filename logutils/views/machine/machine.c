/* The view of the modules proc, hw and net, which share a paragraph of the summary and a section
 * of the report. */
#include "logutils/views/list.h"
#include "logutils/views/machine/sections.h"

static void summarize_machine(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    tt_paragraph(writer);
    tt_summarize_memory(writer, subject);
    tt_summarize_processor(writer, subject);
    tt_summarize_network(writer, subject);
    tt_summarize_energy(writer, subject);
}

static void report_machine(struct tt_output *out, struct tt_run_subject *subject)
{
    tt_report_facts(out, subject,
                    (tt_summary_section *const[]){tt_summarize_node, tt_summarize_processor,
                                                  tt_summarize_memory, tt_summarize_network,
                                                  tt_summarize_energy, NULL});
    tt_report_roofline(out, subject);
    tt_report_fabrics(out, subject);
    tt_report_hardware_counters(out, subject);
}

static void compare_machine(struct tt_pairing *pairing)
{
    TT_PAIR_FIGURE(pairing, "Peak memory", memory.peak, tt_human_bytes);
    TT_PAIR_FIGURE(pairing, "Cores busy", processor.busy_cores, tt_human_number);
    TT_PAIR_FIGURE(pairing, "Instructions per cycle", processor.instructions_per_cycle,
                   tt_human_number);
    TT_PAIR_FIGURE(pairing, "FLOP/s", processor.flop_rate, tt_human_flops);
    TT_PAIR_FIGURE(pairing, "Energy", energy.joules, tt_human_joules);
}

const struct tt_view tt_machine_view = {
    .tables = {{"PROC"}, {"NET"}, {"HW", "nodes"}, {"HW", "processes"}},
    .summarize = summarize_machine,
    .report = {500, "machine", "Hardware and network", report_machine},
    .compare = compare_machine,
};
