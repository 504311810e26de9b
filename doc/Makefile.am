EXTRA_DIST += doc build-aux/generate-manual.py
dist_man1_MANS = doc/starsolve.1
doc_DATA = README.md CHANGELOG.md LICENSE

# The pages link to the headers, which are the reference.
install-data-local:
	cd $(srcdir) && for file in doc/*.md doc/*.png doc/*.svg doc/*/*.md include/*.h include/*/*.h; do \
	  $(MKDIR_P) '$(DESTDIR)$(docdir)'/"$${file%/*}" && \
	  $(INSTALL_DATA) "$$file" '$(DESTDIR)$(docdir)'/"$$file" || exit 1; \
	done
uninstall-local:
	rm -rf '$(DESTDIR)$(docdir)/doc' '$(DESTDIR)$(docdir)/include'

# Rewrites the parts of the manual that come from the tables of options and flags.
update-manual: starsolve$(EXEEXT)
	python3 $(srcdir)/build-aux/generate-manual.py ./starsolve$(EXEEXT)
.PHONY: update-manual

SCRIPT_TESTS += tests/manual/test_manual.sh
EXTRA_DIST += tests/manual/manual.py
