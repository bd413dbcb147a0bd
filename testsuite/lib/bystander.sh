# shellcheck shell=bash
# Several tools on one workload, beside a copy of it that they must leave out.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# watched ARGUMENTS 'TOOL [SETTING]...'...: runs ./work with those arguments under each TOOL.ko, whose
# output goes to the file TOOL. Each tool is the command of the next, so only the first sees nothing
# but the workload. The copy is named "bystander", and runs when the workload calls bystander_run().
watched() {
	local command="./work $1" pid tool name settings
	cp work bystander
	bash -c "kill -STOP \$\$; exec ./bystander $1" > /dev/null &
	pid=$!
	awaits grep -q '^State:.T' /proc/$pid/status
	for tool in "${@:2}"; do
		read -r name settings <<< "$tool"
		echo "exec $STAPRUN -o $name -c '$command' $name.ko $settings" > "$name.sh"
		command="sh $name.sh"
	done
	BYSTANDER=$pid runs 0 sh "$name.sh"
	ends $pid 0
	same "the messages" "$(< err)" ""
	for tool in "${@:2}"; do
		same "the bystander in $tool" "$(grep bystander "${tool%% *}")" ""
	done
}
