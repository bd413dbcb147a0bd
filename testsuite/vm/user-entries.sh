#!/bin/bash
# A C++ function has several entries: for deleting, for each base, and inlined in those. Whichever
# a call takes, it counts once, and `this` is the object.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cat > cart.cc <<'END'
#include <cstdio>

struct priced {
	virtual ~priced() {}
	long price = 1;
};

struct weighed {
	virtual ~weighed() {}
	virtual int weigh(int) = 0;
};

struct cart : priced, weighed {
	explicit cart(long);
	~cart();
	int weigh(int);
	long mark;
};

cart::cart(long mark) : mark(mark) {}

cart::~cart()
{
	std::fprintf(stderr, "%.0ld", mark - mark * price);
}

int cart::weigh(int times)
{
	for (int i = 0; i < times; i++)
		std::fprintf(stderr, "%.0d", 0);
	return std::fprintf(stderr, "%.0ld", price - 1) + times;
}

void shop()
{
	weighed *volatile second = new cart(10);
	cart *volatile whole = new cart(200);
	priced *volatile first = new cart(3000);

	second->weigh(1);
	whole->weigh(2);
	delete second;
	delete whole;
	first->~priced();
}
END
echo 'void shop(); int main() { shop(); }' > main.cc
builds=('g++ -O0' 'g++ -O2 -fno-devirtualize' 'clang++ -O0' 'clang++ -O2')
for i in "${!builds[@]}"; do
	read -ra compiler <<< "${builds[i]}"
	runs 0 "${compiler[@]}" -g -o "cart$i" cart.cc main.cc
	runs 0 "${compiler[@]}" -g -fPIC -shared -o "cart$i.so" cart.cc
	runs 0 "${compiler[@]}" -o "main$i" main.cc "$PWD/cart$i.so"
done
cat > probe.stp <<'END'
probe process("./cart[0-9]*").function("cart::weigh") { printf("%d:%d ", $this->mark, $times) }
probe process("./cart[0-9]*").function("~cart") { printf("~%d ", $this->mark) }
probe process("./main?").end, process("./cart?").end { println("") }
END

for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" --vm -c "for program in ./cart? ./main?; do \$program; done" probe.stp
	same "on $release" "$(uniq -c out | xargs)" "$((2 * ${#builds[@]})) 10:1 200:2 ~10 ~200 ~3000"
done
