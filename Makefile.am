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
