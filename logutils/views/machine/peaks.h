/* The settings that describe the machine, for the roofline. Only the tools read them. */
#ifndef TT_PEAKS_H
#define TT_PEAKS_H

#include <telltale/module.h>

extern struct telltale_setting tt_peak_flops, tt_peak_bandwidth;

#endif
