# The directory is taken whole, so a new library needs no line here. A new subject needs one in
# translator/front/search.c. A directory that is named after an architecture is read only for that.
EXTRA_DIST += tapset
TAPSET_FILES = cd $(srcdir) && find tapset -name '*.stp' -o -name '*.stpm'

install-data-local: install-tapsets
uninstall-local: uninstall-tapsets
.PHONY: install-tapsets uninstall-tapsets

install-tapsets:
	for file in $$($(TAPSET_FILES)); do \
		$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${file%/*}" && \
		$(INSTALL_DATA) "$(srcdir)/$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit 1; \
	done

uninstall-tapsets:
	for file in $$($(TAPSET_FILES)); do rm -f "$(DESTDIR)$(pkgdatadir)/$$file"; done
