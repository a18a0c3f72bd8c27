/* Opening a catalog: creating it, checking its version, and locking out other writers. */
#ifndef TT_CATALOG_OPEN_H
#define TT_CATALOG_OPEN_H

#include "logutils/catalog/database.h"

/* Both say why if they fail. Close the catalog either way. Only a writer migrates an old one. */
bool tt_catalog_open_to_write(struct tt_catalog *catalog, const char *path, bool create);
bool tt_catalog_open_to_read(struct tt_catalog *catalog, const char *path);

#endif
