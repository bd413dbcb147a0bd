# The service, the shell's and the editor's support, the manual, and the recipes of the packages.
systemdunitdir = $(prefix)/lib/systemd/system
completionsdir = $(datadir)/bash-completion/completions
vimsyntaxdir = $(datadir)/vim/vimfiles/syntax
vimdetectdir = $(datadir)/vim/vimfiles/ftdetect
vimplugindir = $(datadir)/vim/vimfiles/ftplugin

systemdunit_DATA = packaging/tapline@.service
dist_vimsyntax_DATA = packaging/vim/syntax/tapline.vim
dist_vimdetect_DATA = packaging/vim/ftdetect/tapline.vim
dist_vimplugin_DATA = packaging/vim/ftplugin/tapline.vim
dist_doc_DATA = README.md packaging/prometheus.yml
dist_man_MANS += doc/tapline-guest.1

CLEANFILES += packaging/tapline@.service
EXTRA_DIST += debian packaging/completion.bash packaging/tapline.service.in packaging/tapline.spec

# How $(transform) renames a command.
RENAME = sed '$(transform)'

packaging/tapline@.service: packaging/tapline.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]sysconfdir@|$(sysconfdir)|' \
		-e "s|[@]staprun@|$(bindir)/$$(echo staprun | $(RENAME))|" $< > $@

install-data-local: install-packaging
uninstall-local: uninstall-packaging
.PHONY: install-packaging uninstall-packaging

# Bash looks for a completion under its command's name.
install-packaging:
	$(MKDIR_P) '$(DESTDIR)$(completionsdir)' '$(DESTDIR)$(docdir)/doc'
	for name in $$(printf 'stap\nstaprun\n' | $(RENAME)); do \
		$(INSTALL_DATA) $(srcdir)/packaging/completion.bash \
			"$(DESTDIR)$(completionsdir)/$$name" || exit 1; \
	done
	$(INSTALL_DATA) $(srcdir)/doc/*.md $(srcdir)/doc/*.svg '$(DESTDIR)$(docdir)/doc'

uninstall-packaging:
	for name in $$(printf 'stap\nstaprun\n' | $(RENAME)); do \
		rm -f "$(DESTDIR)$(completionsdir)/$$name"; \
	done
	for page in $(srcdir)/doc/*.md $(srcdir)/doc/*.svg; do \
		rm -f "$(DESTDIR)$(docdir)/doc/$${page##*/}"; \
	done

# distcheck runs the cases that start no guest. Automake would drop its rule if it saw the name.
DISTCHECK = distcheck
DISTCHECK_CASES = golden reject run unit host
$(DISTCHECK): AM_MAKEFLAGS = CASES='$(DISTCHECK_CASES)'
