#!/bin/bash
# The usual recipes name a planted split in Java and in JavaScript, on the CPU and off it, in stacks
# that go from native code through the compiled code and back.
# shellcheck source=testsuite/lib/shares.sh
. "$SRCDIR/lib/shares.sh"

release=${KERNELS##* }
cat > Split.java << 'END'
public class Split {
	static volatile long sink;
	static void spin(int turns) { while (turns-- > 0) sink++; }
	static void most(int size) throws Exception { spin(3000 * size); if (size > 1) Thread.sleep(60); }
	static void least(int size) throws Exception { spin(1000 * size); if (size > 1) Thread.sleep(20); }
	public static void main(String[] arguments) throws Exception {
		for (int i = 0; i < 1000; i++) { most(i / 999 * 2); least(i / 999 * 2); }
		for (int i = 0; i < 20; i++) { most(1000); least(1000); }
		if (arguments.length > 0)
			new ProcessBuilder("jcmd", "" + ProcessHandle.current().pid(), "Compiler.perfmap").start().waitFor();
	}
}
END
cat > split.js << 'END'
const cell = new Int32Array(new SharedArrayBuffer(4));
function spin(turns) { while (turns--) cell[0] ^= 2; }
function most() { spin(3000000); Atomics.wait(cell, 0, 0, 60); }
function least() { spin(1000000); Atomics.wait(cell, 0, 0, 20); }
for (let i = 0; i < 20; i++) { most(); least(); }
END
javac Split.java || fail 'cannot compile'
builds busy 'probe timer.profile.freq.hz(997) { if (pid() == target()) @[ubacktrace()] = @count() }' -r "$release"
runs 0 "$STAP" -r "$release" -p4 -m waiting --example offcputime

# profile NAME MODULE COMMAND
profile() {
	"$GUEST" -r "$release" -c 1 -i -m 2048 "$STAPRUN" --save "$1.saved" -c "$3" "$2.ko" \
		> /dev/null 2> "$1.err" || fail "$1: the run failed: $(< "$1.err")"
	"$STAPRUN" --merge --format=folded --flamegraph "$1.svg" "$1.saved" > "$1" || fail "$1: no merge"
}

# whole NAME PATTERN: nearly all stacks that have `spin` match.
whole() {
	PATTERN=$2 awk '/spin/ && /most|least/ { all += $NF; if ($0 ~ ENVIRON["PATTERN"]) good += $NF }
		END { exit !(all && good >= 0.95 * all) }' "$1" || fail "$1: too few stacks are whole"
}

java='java -XX:+PreserveFramePointer -XX:-Inline -XX:TieredStopAtLevel=1 -Xbatch'
at_exit='-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit'
profile java-exit busy "$java $at_exit Split"
profile java-jcmd busy "$java Split jcmd"
for name in java-exit java-jcmd; do
	near "$name" "$(share $name Split.most Split.least)" 75 5
	whole $name ';start_thread;.*JavaCalls::call_helper;.*Split\.spin'
done
holds java-exit.svg 'data-name="[^"]*Split.most.*hsl\(1[345].,'
profile java-waits waiting "$java $at_exit Split"
near 'Java off the CPU' "$(share java-waits Split.most Split.least)" 75 5
holds java-waits 'JavaCalls::call_helper;.*Split\.most.*;JVM_Sleep'
profile java-bare busy 'java Split'
holds java-bare.err "\(java\) has frames with no name.* 'jcmd [0-9]+ Compiler.perfmap'"

node='node --no-turbo-inlining --interpreted-frames-native-stack'
profile node-map busy "$node --perf-basic-prof split.js"
profile node-dump busy "$node --perf-prof split.js"
for name in node-map node-dump; do
	near "$name" "$(share $name 'most ' 'least ')" 75 5
	whole $name '^_start;.*node::Start.*(most|least) .*spin '
done
holds node-map.svg 'data-name="[^"]*most .*hsl\([56].,'
profile node-waits waiting "$node --perf-basic-prof split.js"
near 'Node off the CPU' "$(share node-waits 'most ' 'least ')" 75 5
holds node-waits 'node::Start.*most .*pthread_cond'
profile node-bare busy 'node split.js'
holds node-bare.err '\(node\) has frames with no name.* --perf-basic-prof'
