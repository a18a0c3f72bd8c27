/* The fixed parts of every page. */
#ifndef TT_HTML_STYLE_H
#define TT_HTML_STYLE_H

extern const char tt_html_style[], tt_html_patterns[], tt_html_script[];

#endif
