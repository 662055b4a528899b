## One make process builds everything; each folder lists its files in local.am.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/cuda-shim -I$(srcdir)/plugin \
  -I$(srcdir)/tools
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wconversion -Wshadow \
  -Wstrict-prototypes -Wmissing-prototypes -fvisibility=hidden

bin_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LTLIBRARIES =
pkglib_LTLIBRARIES =
dist_man_MANS =
dist_doc_DATA =
EXTRA_DIST =
CLEANFILES =

## bin/ and lib/warpfit/ in the build tree mirror an installation, so that the
## command finds its plugin and simulator in the same way in both.
BUILD_LINKS =
all-local: $(BUILD_LINKS)
CLEANFILES += $(BUILD_LINKS)

## Folders of generated files, which 'make clean' removes whole.
CLEANDIRS =
clean-local:
	rm -rf $(CLEANDIRS)

include cuda-shim/local.am
include plugin/local.am

if TOOLS
include tools/local.am
endif

include docs/local.am
include testsuite/local.am
include testsuite/release/local.am

if TOOLS
include bench/kit/local.am
include bench/local.am
include bench/tune/local.am
endif

## Libtool would advise putting the plugin's and the simulator's folders in
## ld.so.conf, where they would shadow GCC's plugin and NVIDIA's driver.
AM_LIBTOOLFLAGS = --quiet

## Nothing is linked with those two, and a libtool archive would tie the
## library to its first prefix.
install-exec-hook:
	cd "$(DESTDIR)$(libdir)" && rm -f libwarpfit.la
	cd "$(DESTDIR)$(pkglibdir)" && \
	  rm -f libgomp-plugin-nvptx.la libgomp-plugin-nvptx.so preload.la

install-data-hook:
	rm -f "$(DESTDIR)$(pkglibdir)/simulator/libcuda.la" \
	  "$(DESTDIR)$(pkglibdir)/simulator/libcuda.so"

## Without its archives, libtool does not know what it installed.
uninstall-hook:
	rm -f "$(DESTDIR)$(libdir)"/libwarpfit.so* \
	  "$(DESTDIR)$(pkglibdir)"/libgomp-plugin-nvptx.so.* \
	  "$(DESTDIR)$(pkglibdir)"/preload.so \
	  "$(DESTDIR)$(pkglibdir)"/simulator/libcuda.so.*
	for folder in "$(pkglibdir)/simulator" "$(pkglibdir)" \
	  "$(cmakedir)" "$(docdir)/examples" "$(docdir)"; do \
	  rmdir "$(DESTDIR)$$folder" 2> /dev/null || :; \
	done
