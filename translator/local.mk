# What stap, and any test of its parts, links with.
TRANSLATOR_LIBS = libtranslator.a libcore.a $(GLIB_LIBS) $(ELFUTILS_LIBS) $(LIBBPF_LIBS) \
	$(LIBARCHIVE_LIBS) $(XXHASH_LIBS) $(ZYDIS_LIBS) $(IBERTY_LIBS)

libtranslator_a_SOURCES += translator/passes.h

include translator/base/local.mk
include translator/tree/local.mk
include translator/os/local.mk
include translator/cache/local.mk
include translator/ctype/local.mk
include translator/location/local.mk
include translator/arch/local.mk
include translator/kernel/local.mk
include translator/elf/local.mk
include translator/btf/local.mk
include translator/program/local.mk
include translator/dwarf/local.mk
include translator/call/local.mk
include translator/image/local.mk
include translator/lookup/local.mk
include translator/arch/x86_64/local.mk
include translator/front/local.mk
include translator/provider/local.mk
include translator/variables/local.mk
include translator/pass/local.mk
include translator/place/local.mk
include translator/ir/local.mk
include translator/lower/local.mk
include translator/emit/local.mk
include translator/bytecode/local.mk
include translator/build/local.mk
include translator/setup/local.mk
