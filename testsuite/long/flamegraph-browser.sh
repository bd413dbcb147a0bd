#!/bin/bash
# In Chromium, a flame graph zooms and searches, and shows every name as text.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

runs 0 "$STAP" --flamegraph graph.svg "$SRCDIR/lib/profile.stp"
cat > page.html << 'END'
<!DOCTYPE html>
<iframe src="graph.svg" width="1250" height="300"></iframe>
<pre id="log"></pre>
<script>
const frame = document.querySelector("iframe");
frame.onload = () => {
	const graph = frame.contentDocument, search = graph.getElementById("search");
	const log = (...words) => document.getElementById("log").append(`\n${words.join(" ")}\n`);
	const box = start => [...graph.querySelectorAll("#boxes g")]
		.find(g => g.dataset.name.startsWith(start));
	const width = start => Math.round(box(start).children[1].getBoundingClientRect().width);
	const click = node => node.dispatchEvent(new MouseEvent("click", { bubbles: true }));

	log("first", width("all"), width("parse"), width("plan"));
	click(box("plan"));
	log("zoomed", width("all"), width("parse"), width("plan"));
	log("label", box("plan").lastChild.textContent === box("plan").dataset.name,
	    box("plan").lastChild.childElementCount, graph.querySelectorAll("script").length);
	click(graph.getElementById("reset"));
	log("reset", width("all"), width("parse"), width("plan"));
	for (const wanted of ["WORK", "(a&b", ""]) {
		search.value = wanted;
		search.dispatchEvent(new Event("input"));
		log("found", graph.querySelectorAll(".found").length,
		    graph.getElementById("matched").textContent);
	}
};
</script>
END

as_root=()
[ $EUID != 0 ] || as_root=(--no-sandbox)
runs 0 "${CHROMIUM:-chromium}" --headless --disable-gpu --disable-quic --no-first-run \
	--disable-background-networking --disable-component-update --disable-sync "${as_root[@]}" \
	--allow-file-access-from-files --user-data-dir="$PWD/browser" --dump-dom "file://$PWD/page.html"
same "what the page saw" "$(grep -E '^(first|zoomed|label|reset|found) ' out)" "first 1180 826 212
zoomed 1180 0 1180
label true 0 1
reset 1180 826 212
found 4 Matched: 98.0%
found 1 Matched: 10.0%
found 0 "
