/* Darshan's logs. The uncompressed seeds have no checksums, so changes reach the records. */
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    use_log(data, size);
    return 0;
}
