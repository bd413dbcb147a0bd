libtranslator_a_SOURCES += \
	translator/front/automaton.c \
	translator/front/c_words.c \
	translator/front/check.c \
	translator/front/condition.c \
	translator/front/declare.c \
	translator/front/library.c \
	translator/front/library.h \
	translator/front/limits.h \
	translator/front/macro.c \
	translator/front/nodes.c \
	translator/front/nodes.h \
	translator/front/parser.c \
	translator/front/parser.h \
	translator/front/preprocess.c \
	translator/front/preprocess.h \
	translator/front/regex.c \
	translator/front/regex.h \
	translator/front/search.c \
	translator/front/search.h \
	translator/front/skim.c \
	translator/front/skim.h \
	translator/front/skim_cache.c \
	translator/front/source.c \
	translator/front/syntax.c \
	translator/front/token.c \
	translator/front/token.h

FRONT_GENERATED = translator/front/grammar.c translator/front/grammar.h translator/front/scanner.c
nodist_libtranslator_a_SOURCES += $(FRONT_GENERATED)
BUILT_SOURCES += $(FRONT_GENERATED)
CLEANFILES += $(FRONT_GENERATED)
EXTRA_DIST += translator/front/grammar.y translator/front/scanner.l

translator/front/grammar.h: translator/front/grammar.c
translator/front/grammar.c: translator/front/grammar.y
	$(AM_V_GEN)$(MKDIR_P) translator/front && $(BISON) -Wall $(WERROR) -d -o $@ $<

translator/front/scanner.c: translator/front/scanner.l
	$(AM_V_GEN)$(MKDIR_P) translator/front && $(FLEX) -o $@ $<
