#!/bin/bash
# What vm/user-values.sh does not plant: the library's classes, constructors, enums, results that
# are lost, floating point as text, and Go's numbered arguments.
# shellcheck disable=SC2016 # scripts have $variables
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cat > classes.cc <<'END'
#include <memory>
#include <string>

#define APART __attribute__((noinline))
volatile long sink;

struct Tag {};
struct Token {
	long id;
	explicit Token(long id) : id(id) {}
	Token(const Token &) = delete;
};
struct Mover {
	long id;
	explicit Mover(long id) : id(id) {}
	Mover(Mover &&) = default;
};
struct Root { long root = 1; };
struct Middle : virtual Root {
	APART Middle(long first, double second) { sink = first + second; }
};
struct Leaf : Middle { Leaf() : Middle(sink + 41, 0.5) {} };

APART std::unique_ptr<long> box(Tag, long low, std::string name, long high)
{
	return std::make_unique<long>(low + name.size() + high);
}
APART Token issue(Mover mover, long extra) { return Token(mover.id + extra); }
template <class... Rest> APART long spread(Rest... rest, long last) { return (rest + ...) + last; }

int main()
{
	Leaf leaf;

	sink = *box(Tag(), 5, "kettle", 6) + issue(Mover(70), 7).id + spread<int, double>(1, 2.0, 3);
}
END
cat > reals.c <<'END'
#include <fcntl.h>
#include <sys/mman.h>

volatile double sink;
struct mixed { float ratio; long double wide; _Complex double wave; } mixed = {
	0.1f, -1e-300L, 1 - 2i
};

__attribute__((noipa)) float scale(double by, float third, long double big, const char *page)
{
	sink = by + third + big + *page;
	return -third;
}

int main(void)
{
	/* To fetch this page puts the task to sleep, which moves its registers to memory. */
	return scale(0.1, 1 / 3.0f, 6.02e23L, mmap(0, 1, PROT_READ, MAP_SHARED, open("page", 0), 0)) > 0;
}
END
cat > lost.c <<'END'
volatile int sink;

static __attribute__((noinline)) int ignored(int a) { sink = a; return sink + 7; }
static __attribute__((noinline)) int wanted(int a, int spare) { sink = a; return sink + 7; }
__attribute__((noinline)) int exported(int a, int spare) { return sink = a; }

int main(int argc, char **argv)
{
	ignored(argc);
	ignored(argc + 1);
	return wanted(argc + 1, argc) + exported(argc, 5) != 10;
}
END
cat > enums.rs <<'END'
#[inline(never)] fn maybe(n: u32) -> Option<u32> { if n > 0 { Some(n + 6) } else { None } }
#[inline(never)] fn either(n: i64) -> Result<i64, u64> { if n > 0 { Ok(-n) } else { Err(3) } }
#[inline(never)] fn tail(text: &str, n: usize) -> &str { &text[n..] }

fn main() {
    let n = std::env::args().count();
    eprintln!("{:?} {:?} {}", maybe(n as u32), either(n as i64), tail("kettle", n));
}
END
mkdir go
printf 'module shop\ngo 1.19\n' > go/go.mod
cat > go/main.go <<'END'
package main

var kept *int

func add(a, b int) int

//go:noinline
func many(a, b, c, d, e, f, g, h, i, j int) (sum int, half float64, pair [2]int) {
	defer func() { recover() }()
	kept = &a
	*kept += 10
	println() // moved
	return a + j, 2.5, [2]int{b, c}
}

func main() { many(1, 2, 3, 4, 5, 6, 7, 8, 9, add(20, 30)) }
END
cat > go/add_amd64.s <<'END'
TEXT ·add(SB), 4, $0-24
	MOVQ a+0(FP), AX
	ADDQ b+8(FP), AX
	MOVQ AX, ret+16(FP)
	RET
END
echo x > page

builds=('g++ -O0' 'g++ -O2' 'clang++ -O0' 'clang++ -O2')
for i in "${!builds[@]}"; do
	# shellcheck disable=SC2086 # each is a command and its option
	runs 0 ${builds[i]} -std=c++17 -g classes.cc -o "classes$i"
done
runs 0 rustc -g enums.rs -o enums0
runs 0 rustc -g -O enums.rs -o enums2
runs 0 gcc -O2 -g reals.c -o reals
runs 0 gcc -O2 -g lost.c -o lost-gcc
runs 0 clang -O2 -g lost.c -o lost-clang
runs 0 env -C go go build -buildvcs=false -o ../gopher
runs 0 objcopy --strip-all gopher stripped

# A closure does not end the lines of the function that it is in.
printf 'fn main() {\n let twice = |n| 2 * n;\n std::process::exit(twice(0));\n}\n' > closure.rs
runs 0 rustc -g closure.rs
runs 0 "$STAP" -l 'process("./closure").statement("main@closure.rs:3")'

# refused POINT VARIABLE REASON
refused() {
	runs 1 "$STAP" -r "${KERNELS%% *}" -p2 -e "probe $1 { println($2) }"
	holds err "$3"
}
refused 'process("./lost-gcc").function("ignored").return' '$return' 'may have left it out'
refused 'process("./lost-clang").function("ignored").return' '$return' 'may have left it out'
refused 'process("./lost-clang").function("exported")' '$spare' 'optimized it out'

cat > probe.stp <<END
probe process("./gopher").statement("main.many@main.go:$(grep -n moved go/main.go | cut -d: -f1)") {
	println(\$a)
}
END
cat >> probe.stp <<'END'
probe process("./classes?").function("Middle").call { printf("%d %s ", $first, $second$) }
probe process("./classes?").function("box").call { printf("%d %s %d ", $low, $name$, $high) }
probe process("./classes?").function("issue").return {
	printf("%d %d %d ", $mover->id, $extra, $return->id)
}
probe process("./classes?").function("spread*").call { println($last) }
probe process("./reals").function("scale") {
	printf("%c %s %s\n", user_char($page), fp_to_string(fp_mul($by, $third), 4), $mixed$$)
}
probe process("./reals").function("scale").return {
	println(substr($$parms, 0, 35), " ", $$return)
}
probe process("./lost-*").function("wanted").return { println($return) }
probe process("./enums0").function("enums::either").return,
      process("./enums?").function("enums::maybe").return,
      process("./enums?").function("enums::tail").return { println($return$) }
probe process("./gopher").function("main.many") { printf("%d ", $a) }
probe process("./gopher").function("main.many").return {
	println($return, " ", $sum, " ", $pair[1], " ", $$return)
}
function numbered() { printf("%d %d %d\n", long_arg(1), int_arg(4), long_arg(10)) }
probe process("./stripped").function("main.many") { numbered() }
probe process("./stripped").function("main.add") { printf("%d %d ", long_arg(1), long_arg(2)) }
END
{
	printf '41 0.5 5 "kettle" 6 70 7 77 3\n%.0s' "${builds[@]}"
	cat <<'END'
x 0.0333 {.ratio=0.1, .wide=-1e-300, .wave={.real=1, .imag=-2}}
by=0.1 third=0.33333334 big=6.02e23 return=-0.33333334
9
9
Some(7)
Ok(-1)
"ettle"
Some(7)
"ettle"
1 11
61 61 3 sum=0x3d half=2.5 pair=[...]
20 30 1 4 50
END
} > wanted
printf '%s 2> /dev/null\n' ./classes? ./reals ./lost-* ./enums? ./gopher ./stripped > job

for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" --vm -c 'sh job' probe.stp
	diff -u wanted out || fail "on $release: $(< err)"
done
