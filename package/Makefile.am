# What tells pkg-config and CMake about the installed library, and the checks of a release.
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = starsolve.pc starsolve-starpu.pc
cmakedir = $(libdir)/cmake/starsolve
cmake_DATA = starsolve-config.cmake starsolve-config-version.cmake
CLEANFILES += $(pkgconfig_DATA) $(cmake_DATA)
EXTRA_DIST += package/starsolve.pc.in package/starsolve-starpu.pc.in \
  package/starsolve-config.cmake.in package/starsolve-config-version.cmake.in \
  package/bundle-starpu.sh package/check-distributed.sh package/check-installed.sh \
  package/check-release.sh

RPATH_FLAG = -Wl,-rpath,
LINKER_RPATHS = $(patsubst -R%,$(RPATH_FLAG)%,$(RPATHS))
OWN_RUN_PATH = $(addprefix $(RPATH_FLAG),$(filter-out /usr/lib% /lib%,$(libdir)))
PRIVATE_LIBS = $(strip $(DEPENDENCY_LIBS) -pthread $(LINKER_RPATHS))
if !SHARED
PUBLIC_LIBS = $(PRIVATE_LIBS)
endif

$(pkgconfig_DATA) $(cmake_DATA): %: package/%.in Makefile
	$(AM_V_GEN)$(SED) -e 's|[@]prefix@|$(prefix)|g; s|[@]libdir@|$(libdir)|g' \
	  -e 's|[@]includedir@|$(includedir)|g; s|[@]VERSION@|$(VERSION)|g' \
	  -e 's|[@]FEATURES@|$(FEATURES)|; s|[@]OWN_RUN_PATH@|$(OWN_RUN_PATH)|' \
	  -e 's|[@]PUBLIC_LIBS@|$(PUBLIC_LIBS)|; s|[@]PRIVATE_LIBS@|$(PRIVATE_LIBS)|' \
	  -e 's|[@]STARPU_CFLAGS@|$(strip $(STARPU_CFLAGS))|' \
	  -e 's|[@]STARPU_LIBS@|$(strip $(STARPU_LIBS) $(LINKER_RPATHS))|' \
	  $(RELOCATE_STARPU) $< >$@.new && mv $@.new $@

if BUNDLED_STARPU
RELOCATE_STARPU = -e 's|$(STARPU_PREFIX)/|$(pkglibdir)/|g'
install-exec-hook:
	$(srcdir)/package/bundle-starpu.sh '$(STARPU_PREFIX)' '$(DESTDIR)' '$(pkglibdir)' \
	  '$(DESTDIR)$(libdir)'/libstarsolve.* '$(DESTDIR)$(bindir)'/$$(echo starsolve | $(SED) '$(transform)')
uninstall-hook:
	rm -rf '$(DESTDIR)$(pkglibdir)'
endif

installcheck-local:
	CC='$(CC)' CXX='$(CXX)' $(srcdir)/package/check-installed.sh '$(bindir)' '$(libdir)' \
	  '$(exampledir)' '$(abspath $(abs_top_srcdir))'

dist-hook: check-distributed
check-distributed:
	@$(srcdir)/package/check-distributed.sh '$(srcdir)' $(DISTFILES)

AM_DISTCHECK_CONFIGURE_FLAGS = PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)'

releasecheck: distcheck
	$(srcdir)/package/check-release.sh $(distdir).tar.gz 'file://$(abspath $(abs_top_srcdir))'
.PHONY: check-distributed releasecheck
