# x.text is the bytes of x.h or x.cuh, to be included between the braces of a char array. The object
# that includes it names it as a prerequisite.
.h.text:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $(top_srcdir)/build-aux/embed.sh $< >$@.tmp && mv $@.tmp $@
.cuh.text:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $(top_srcdir)/build-aux/embed.sh $< >$@.tmp && mv $@.tmp $@
CLEANFILES += codelets/operator/*.text codelets/operator/*/*.text
EXTRA_DIST += build-aux/embed.sh

libcodelets_la_SOURCES += \
  codelets/operator/generated.h \
  codelets/operator/kernel.h

include codelets/operator/cpu/Makefile.am
include codelets/operator/cuda/Makefile.am
