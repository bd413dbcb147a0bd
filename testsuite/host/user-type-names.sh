#!/bin/bash
# A name finds the type that the compiler would take it for, as the program's own sizeof tells.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cat > names <<'END'
a::node
b::node
::item
item
a::item
a::node::leaf
class a::versioned
a::box<unsigned long, const char *>
a::box<long unsigned int,char const*>
a::box<a::box<short, int>, const a::node *>
a::row<3>
END
cat > one.cc <<END
#include <stdio.h>
namespace a {
struct node { struct leaf { char x[5]; } l; char y[2]; };
struct item { char x[13]; };
inline namespace v2 { class versioned { char x[9]; }; }
template <class A, class B> struct box { A a; B b[3]; };
template <unsigned long N> struct row { char x[N]; };
enum class light { red = 4 };
}
namespace b { struct node { char x[11]; }; struct only { char x[17]; } o; enum class paint { red = 6 }; }
namespace { struct own { char x[2]; }; }
typedef struct { char x[19]; } item;
a::light light; b::paint paint; own *first = new own;
int main() {
$(sed 's/.*/{ static & v; printf("%zu\\n", sizeof(v)); }/' names)
}
END
echo 'namespace { struct own { char x[3]; }; } own *second = new own;' > two.cc
sed 's/.*/println(@cast_module_sizeof(".\/built", "&"))/; 1i probe oneshot {' names > sizes.stp
echo 'println(@cast_module_sizeof("./built", "only"), " ", @enum("paint::red", "./built")) }' >> sizes.stp

# refuses EXPRESSION REASON
refuses() {
	runs 1 "$STAP" -p2 -e "probe oneshot { println($1) }"
	holds err "$2"
}

for compiler in g++ 'clang++ -gdwarf-4'; do
	$compiler -g one.cc two.cc -o built || fail "cannot build"
	runs 0 "$STAP" sizes.stp
	same "the sizes from $compiler" "$(cat out)" "$(./built; echo 17 6)"
	refuses '@cast_module_sizeof("./built", "node")' "did you mean 'a::node' or 'b::node'"
	refuses '@cast_module_sizeof("./built", "a::only")' "did you mean 'b::only'"
	refuses '@cast_module_sizeof("./built", "row")' "did you mean 'a::row<3>'"
	refuses '@cast_module_sizeof("./built", "own")' 'several different'
	refuses '@enum("red", "./built")' "'a::light::red' or 'b::paint::red'"
done
