# Lays out lines of "ROW TOOL FIGURE [REMARK]" as a Markdown table, with a column for each tool.

# Rows are printed in the order of these calls, under a heading that gives their unit.
function row(name, text) {
	order[++rows] = name
	title[name] = text
	unit_of[name] = unit
}

BEGIN {
	columns = split(tools, tool, " ")
	title["tapline"] = "Tapline"
	title["floor"] = "Floor"
	title["libbpf"] = "libbpf, best"
	title["libbpf-maps"] = "libbpf, maps"
	title["bpftrace"] = "bpftrace"
	title["systemtap"] = "SystemTap"

	unit = "Instructions for each event"
	row("count", "`count`: one counter")
	row("count-on-2", "... on 2 CPUs")
	row("count-on-4", "... on 4 CPUs")
	row("intkey", "`intkey`: a count by two integers")
	row("strkey", "`strkey`: a count by process name")
	row("strkey-on-2", "... on 2 CPUs")
	row("strkey-on-4", "... on 4 CPUs")
	row("latency", "`latency`: a histogram by name")
	row("manykeys", "`manykeys`: 100,000 keys")
	row("manykeys-run", "... over a whole run")
	row("kprobe", "`kprobe`: a function's entry")
	row("printf", "`printf`: a line for each event")
	row("printf-run", "... over a whole run")
	row("reject", "`reject`: not the target's event")
	row("read", "`read`: one system call's latency")
	row("unprobed", "`unprobed`: other calls meanwhile")
	row("pointer", "`pointer`: store, read and delete")
	row("kcalls", "`kcalls`: count entries and returns")
	row("kreturn", "`kreturn`: time a kernel function")
	row("callee", "`callee`: one named call in a function")
	row("callees", "`callees`: any call in that function")
	row("uncalled", "`uncalled`: other system calls meanwhile")
	row("ureturn", "`ureturn`: time a user function")
	row("tailreturn", "`tailreturn`: one that ends in `jmp *`")
	row("regex", "`regex`: a pattern on a path")
	row("groups", "`groups`: a count by a part of it")
	row("isinstr", "`isinstr`: a word in a path")
	row("filename", "`filename`: a count by name and path")
	row("openline", "`openline`: a line with a result and a path")
	row("argstr", "`argstr`: a line for each of two calls")
	row("bystander", "`bystander`: other processes meanwhile")
	row("parms", "`parms`: a line with `$$parms`")
	row("indent", "`indent`: two with `thread_indent()`")
	row("dated", "`dated`: a line with the date")
	row("fullpath", "`fullpath`: a count by a file's full path")
	row("kstack", "`kstack`: a count by kernel stack")
	row("dentry", "`dentry`: a sum by file name and inode")
	row("vfsread", "`vfsread`: `vfs.read.return` by device")
	row("cgroup", "`cgroup`: a count by container and cgroup")
	row("sprintf", "`sprintf`: a count by formatted text")
	row("anycall", "`anycall`: a count by name and system call")
	row("runqlat", "`runqlat`: run-queue latency, a round trip")
	row("marktop", "`marktop`: a context switch")
	row("percputop", "`percputop`: its per-CPU version")
	row("malloc-run", "`malloc`: a user stack as the key")
	row("malloc-task", "... of which in the traced task")
	row("pystack-run", "`pystack`: one with 20 Python frames")
	row("pystack-task", "... of which in the traced task")
	row("pyfunction", "`pyfunction`: the innermost as the key")
	row("sample-run", "`sample`: kernel and user stacks")
	row("sample-task", "... of which in the traced task")
	unit = "Share of a CPU"
	row("profile", "`profile`: both stacks at 19 Hz")
	unit = "Millions of instructions"
	row("start-new", "A new one-liner, to its first event")
	row("start-new-stop", "... and from Ctrl-C to the prompt")
	row("start-again", "A repeated one, to its first event")
	row("start-again-stop", "... and from Ctrl-C to the prompt")
	row("arming", "`arming`: a whole run on 40,000 functions")
	unit = "KiB of kernel memory"
	row("memory-count-on-4", "`count` on 4 CPUs")
	row("memory-count-on-256", "... extended to 256")
	row("memory-marktop-on-4", "`marktop` on 4 CPUs")
	row("memory-marktop-on-256", "... extended to 256")
	unit = "Seconds on the host"
	row("build-new", "Build a new script")
	row("build-first", "Build the first for a kernel")
}

{
	measured[$1] = 1
	figure[$1, $2] = $3 == "-0" ? 0 : $3
	if (NF > 3) {
		remarks = remarks "\n\\* " title[$2]
		for (i = 4; i <= NF; i++)
			remarks = remarks " " $i
		figure[$1, $2] = "\\*" $3
	}
}

# Memory on 256 CPUs goes on in a straight line from that on 4 and 16.
$1 ~ /^memory-.*-16$/ && $3 != "wrong" {
	stem = substr($1, 1, length($1) - 2)
	measured[stem 256] = 1
	figure[stem 256, $2] = $3 + ($3 - figure[stem 4, $2]) * (256 - 16) / (16 - 4)
}

function line(text, name,    i) {
	printf "| %-35s |", text
	for (i = 1; i <= columns; i++)
		printf " %12s |", name == "tools" ? title[tool[i]] : figure[name, tool[i]]
	print ""
}

END {
	print ""
	line("Linux " release, "tools")
	printf "|-------------------------------------|"
	for (i = 1; i <= columns; i++)
		printf "-------------:|"
	print ""
	for (i = 1; i <= rows; i++) {
		if (!(order[i] in measured))
			continue
		if (unit_of[order[i]] != heading)
			line("**" (heading = unit_of[order[i]]) "**")
		line(title[order[i]], order[i])
	}
	print remarks
}
