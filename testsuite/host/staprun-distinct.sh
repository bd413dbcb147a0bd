#!/bin/bash
# Different keys look different in every form, and ordinary ones look as they are.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# The keys are all strings of up to three of these pieces.
cat > keys.stp << 'END'
global piece, keys, pairs

function pieces_add(list) {
	for (p = tokenize(list, "|"); p != ""; p = tokenize("", "|"))
		piece[p] = 1
}

probe oneshot {
	piece[""] = 1
	pieces_add("\\|\xff|xff|x5c|\n|n|x0a|\t|x09|\x1b|x1b|;|:|x3b| |x20|'|=")
	foreach (a in piece) foreach (b in piece) foreach (c in piece)
		keys[a . b . c] = 1
	keys["[unknown]"] = keys["\\x5bunknown]"] = 1
	foreach (key in keys) {
		@one[key] = @sum(1)
		count++
	}
	delete piece
	pieces_add("a|a, a|a\",\"a|a\",|,\"a|a\\x2c a|a\\x22,\"a")
	foreach (a in piece) foreach (b in piece) {
		pairs[a, b] = 1
		@two[a, b] = @hist_log(1)
	}
	warn(sprint(count))
}
END
runs 0 "$STAP" -p4 -m keys keys.stp
for format in json csv folded text; do
	runs 0 "$STAPRUN" --format=$format -o $format --flamegraph svg --pprof pprof keys.ko
done
gunzip < pprof | protoc-c --decode_raw > decoded || fail "the profile is not a gzipped message"
python3 - "$(tr -dc 0-9 < err)" << 'END' || fail "some keys look alike"
import csv, json, re, sys
from xml.etree import ElementTree

count, pairs = int(sys.argv[1]), 49
text, folded = open("text").read(), open("folded").read()
boxes = [g for g in ElementTree.parse("svg").iter("{http://www.w3.org/2000/svg}g") if g.get("data-name")]
end = next(int(g.get("data-end")) for g in boxes if g.get("data-name") == "@one")
for form, names, wanted in [
    ("json", [row["keys"][0] for line in map(json.loads, open("json")) if line["name"] == "@one"
              for row in line["rows"]], count),
    ("csv", [row[1] for row in csv.reader(open("csv", newline="")) if row[0] == "one"], count),
    ("folded", re.findall(r"^([^;\n]*?) +1$", folded, re.M), count),
    ("table", re.findall(r"^  (.*?) +1$", text.split("@one:\n")[1].split("\n\n")[0], re.M), count),
    ("titles", re.findall(r"^@two\[.*", text, re.M), pairs),
    ("assignments", re.findall(r"^pairs\[.*", text, re.M), pairs),
    ("flame graph", [g.get("data-name") for g in boxes
                     if g.get("data-level") == "2" and int(g.get("data-end")) <= end], count),
]:
    assert len(names) == len(set(names)) == wanted, (form, len(names), len(set(names)), wanted)
assert count > 5000 and open("decoded").read().count("\n5 {") == count + 7
END

# shellcheck disable=SC1003 # a key ends with a backslash
for key in 'C:\new\table' 'dev\x2dsda\x20a' 'write(1, "a\n", 2)' '\\host\' 'größe \xFF'; do
	for format in text folded; do
		runs 0 "$STAP" --format=$format -e 'probe oneshot { @[@1] = @count() }' "$key"
		grep -qF -- "$key " out || fail "$key is shown as $(< out)"
	done
done
