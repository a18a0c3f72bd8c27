dnl TT_PRIVATE_ZLIB: finds a static zlib that can be linked into the runtime with its names hidden.
AC_DEFUN([TT_PRIVATE_ZLIB], [
AC_ARG_VAR([ZLIB_ARCHIVE], [a position-independent libz.a, of which the runtime takes a copy])
AC_MSG_CHECKING([for a static zlib])
for flag in $LDFLAGS; do
    archive=`echo "$flag" | sed -n 's|^-L\(.*\)|\1/libz.a|p'`
    test -f "$archive" && : "${ZLIB_ARCHIVE:=$archive}"
done
: "${ZLIB_ARCHIVE:=`$CC $CFLAGS $LDFLAGS -print-file-name=libz.a`}"
AS_IF([test ! -f "$ZLIB_ARCHIVE"], [AC_MSG_ERROR([$ZLIB_ARCHIVE is missing (zlib1g-dev, \
zlib-static, zlib-ng-compat-static or zlib-devel-static); install it, or set ZLIB_ARCHIVE])])
AC_MSG_RESULT([$ZLIB_ARCHIVE])

dnl Code that was compiled with -fPIE, as Debian's is, links only once its names are hidden.
PRIVATE_ZLIB_LDFLAGS="-Wl,$ZLIB_ARCHIVE,--exclude-libs,`basename "$ZLIB_ARCHIVE"`"
AC_SUBST([PRIVATE_ZLIB_LDFLAGS])
saved_CFLAGS=$CFLAGS saved_LIBS=$LIBS
CFLAGS="$CFLAGS -fPIC -shared" LIBS="-Wl,-z,text $PRIVATE_ZLIB_LDFLAGS $LIBS"
AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([#include <zlib.h>], [return deflate(0, 0) + inflate(0, 0) + crc32(0, 0, 0);])],
    [], [AC_MSG_ERROR([$ZLIB_ARCHIVE cannot be linked into a shared library; build zlib with \
CFLAGS="-O2 -fPIC", and set ZLIB_ARCHIVE to its libz.a])])
CFLAGS=$saved_CFLAGS LIBS=$saved_LIBS
])
