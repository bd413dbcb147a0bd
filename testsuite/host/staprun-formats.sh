#!/bin/bash
# --format=json and csv, read back by parsers that are not ours.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

"$STAP" -p4 -m tables "$SRCDIR/lib/tables.stp" > /dev/null || fail "cannot build tables.stp"
runs 0 "$STAPRUN" --format=json tables.ko last=60
cat > wanted << 'END'
{"type":"table","name":"@calls","kind":"count","key_names":["key1","key2"],"rows":[{"keys":["read",-1],"value":30},{"keys":["read",0],"value":15},{"keys":["write",0],"value":15}]}
{"type":"table","name":"@","kind":"sum","key_names":[],"rows":[{"keys":[],"value":1830}]}
{"type":"table","name":"@least","kind":"min","key_names":["key1"],"rows":[{"keys":[0],"value":-8},{"keys":[1],"value":-9}]}
{"type":"table","name":"@most","kind":"max","key_names":[],"rows":[{"keys":[],"value":60}]}
{"type":"table","name":"@size","kind":"stat","key_names":["key1"],"rows":[{"keys":["all"],"count":60,"sum":1830,"min":1,"max":60,"avg":30,"p50":30,"p90":54,"p99":60}]}
{"type":"histogram","name":"@size","key_names":["key1"],"keys":["all"],"scale":"log","buckets":[{"low":1,"high":1,"count":1},{"low":2,"high":3,"count":2},{"low":4,"high":7,"count":4},{"low":8,"high":15,"count":8},{"low":16,"high":31,"count":16},{"low":32,"high":63,"count":29}]}
{"type":"table","name":"@spread","kind":"histogram","key_names":[],"rows":[{"keys":[],"count":60,"sum":1650}]}
{"type":"histogram","name":"@spread","key_names":[],"keys":[],"scale":"log","buckets":[{"low":-3,"high":-2,"count":1},{"low":-1,"high":-1,"count":1},{"low":0,"high":0,"count":1},{"low":1,"high":1,"count":1},{"low":2,"high":3,"count":2},{"low":4,"high":7,"count":4},{"low":8,"high":15,"count":8},{"low":16,"high":31,"count":16},{"low":32,"high":63,"count":26}]}
{"type":"table","name":"@steps","kind":"histogram","key_names":["key1"],"rows":[{"keys":[7],"count":60,"sum":1830}]}
{"type":"histogram","name":"@steps","key_names":["key1"],"keys":[7],"scale":"linear","buckets":[{"low":-9223372036854775808,"high":9,"count":9},{"low":10,"high":29,"count":20},{"low":30,"high":49,"count":20},{"low":50,"high":69,"count":11}]}
END
diff -u wanted out || fail "the JSON differs"

runs 0 "$STAPRUN" --format=csv tables.ko first=70 last=71
cat > wanted << 'END'
table,key1,key2,value
"calls","read",0,1
"calls","read",-1,1
table,value
"value",141
table,key1,value
"least",1,61
"least",0,60
table,value
"most",71
table,key1,count,sum,min,max,avg,p50,p90,p99
"size","all",2,141,70,71,70,71,71,71
table,low,high,count
"spread",64,127,2
table,key1,low,high,count
"steps",7,70,9223372036854775807,2
END
diff -u wanted out || fail "the CSV differs"

cat > awkward.stp << 'END'
global s, name, limited[1]

probe begin {
	printf("one")
	printf(" line\n\n=two\nopen")
	s[3, "k"] <<< 5
	print(@hist_log(s[3, "k"]))
	for (i = 1; i < 256; i++)
		@bytes[sprintf("%c", i)] = @count()
	@keys["größe"] = @count()
	@keys["\xff"] = @count()
	@keys["\\xff"] = @count()
	@keys["\\x5cxff"] = @count()
	@keys["\xed\xa0\x80 \xf4\x90\x80\x80 \xc0\xaf \xe2\x82"] = @count()
	@keys["=1+1"] = @count()
	@keys[" @SUM(A1)"] = @count()
	@keys["a;-2\n+3,\"b\""] = @count()
	name = "\"quoted\""
	for (i = 0; i < 30000; i++)
		printf("%s\n", "many lines")
	printf("%c\xfe", 0)
	exit()
}

probe end { print(@hist_log(s[4, "missing"])) }
END
"$STAP" -p4 -m awkward --suppress-handler-errors awkward.stp > /dev/null 2>&1 || fail "cannot build"
runs 0 "$STAPRUN" --format=json -r 0:web1 awkward.ko
same "the losses on standard error" "$(lost err)" 1
python3 - << 'END' || fail "the JSON is wrong"
import json, re

def original(text):
    return re.sub(rb"\\x([89a-f][0-9a-f]|5c)", lambda m: bytes([int(m[1], 16)]), text.encode())

lines = [json.loads(line.decode("utf-8")) for line in open("out", "rb")]
assert all(line.pop("host") == "web1" for line in lines)
assert [line["text"] for line in lines[:4]] == ["one line\n", "\n", "=two\n", "open"], lines[:4]
assert lines[4] == {"type": "histogram", "name": "s", "key_names": ["key1", "key2"],
                    "keys": [3, "k"], "scale": "log",
                    "buckets": [{"low": 4, "high": 7, "count": 1}]}, lines[4]
text = b"".join(original(line["text"]) for line in lines[5:] if line["type"] == "text")
assert text == b"many lines\n" * 30000 + b"\0\xfe"
tables = {line["name"]: line for line in lines if line["type"] == "table"}
keys = {name: [original(row["keys"][0]) for row in tables[name]["rows"]] for name in ("@bytes", "@keys")}
assert keys["@bytes"] == [bytes([i]) for i in range(1, 256)]
assert keys["@keys"][:5] == ["größe".encode(), b"\xff", b"\\xff", b"\\x5cxff",
                             b"\xed\xa0\x80 \xf4\x90\x80\x80 \xc0\xaf \xe2\x82"], keys["@keys"]
assert tables["@keys"]["rows"][0]["keys"] == ["größe"]
assert tables["name"]["rows"] == [{"keys": [], "value": '"quoted"'}]
loss = lines[-1]
assert (loss["type"], loss["count"], loss["what"]) == ("loss", 1, "events"), loss
assert loss["cut_short"] is True, loss
assert loss["place"].startswith("awkward.stp:25:") and loss["cause"] and loss["remedy"], loss
END

runs 0 "$STAPRUN" --format=csv awkward.ko
python3 - << 'END' || fail "the CSV is wrong"
import csv

rows = list(csv.reader(open("out", newline="", encoding="utf-8"), strict=True))
assert rows[:6] == [["one line"], [""], ["'=two"], ["open"],
                    ["table", "key1", "key2", "low", "high", "count"],
                    ["s", "3", "k", "4", "7", "1"]], rows[:6]
assert sum(row[0] == "bytes" for row in rows) == 255
keys = [row[1] for row in rows if row[0] == "keys"]
assert keys[0] == "größe" and keys[5:] == ["'=1+1", " '@SUM(A1)", "a;'-2\n'+3,\"b\""], keys
for delimiter in ",;\t":
    for row in csv.reader(open("out", newline="", encoding="utf-8"), delimiter=delimiter):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row), row
END
