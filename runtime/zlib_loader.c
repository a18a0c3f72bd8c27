/* The functions of zlib that the format uses, as the shared runtime sees them.
 *
 * If it linked zlib, every process on a node would load the system's, and a program that later
 * opens its own, as Python does, would be given that one instead. Without zlib, zlibVersion
 * gives NULL, and only crc32 may be called. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)
#include <zlib.h>
#pragma GCC visibility pop

#include "logutils/format/codec.h"

#define FUNCTIONS(X) X(zlibVersion) X(crc32) X(deflateInit2_) X(deflate) X(deflateEnd) X(uncompress)
#define POINTER(name) __typeof__(name) *name;
#define FIND(name) &&(found.name = dlsym(library, #name))

static struct zlib {
    FUNCTIONS(POINTER)
} zlib;

static void load(void)
{
    struct zlib found;
    void *library = dlopen("libz.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (library FUNCTIONS(FIND))
        zlib = found;
    else
        dlerror();
}

const char *zlibVersion(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (tt_codecs_may_load)
        pthread_once(&once, load);
    return zlib.zlibVersion ? zlib.zlibVersion() : NULL;
}

uLong crc32(uLong crc, const Bytef *buf, uInt len)
{
    if (zlibVersion())
        return zlib.crc32(crc, buf, len);
    uint32_t rest = ~(uint32_t)crc;
    for (uInt i = 0; i < len; i++) {
        rest ^= buf[i];
        for (int bit = 0; bit < 8; bit++)
            rest = rest >> 1 ^ (rest & 1 ? 0xedb88320 : 0);
    }
    return ~rest;
}

int deflateInit2_(z_streamp strm, int level, int method, int windowBits, int memLevel, int strategy,
                  const char *version, int stream_size)
{
    return zlib.deflateInit2_(strm, level, method, windowBits, memLevel, strategy, version,
                              stream_size);
}

int deflate(z_streamp strm, int flush)
{
    return zlib.deflate(strm, flush);
}

int deflateEnd(z_streamp strm)
{
    return zlib.deflateEnd(strm);
}

int uncompress(Bytef *dest, uLongf *destLen, const Bytef *source, uLong sourceLen)
{
    return zlib.uncompress(dest, destLen, source, sourceLen);
}
