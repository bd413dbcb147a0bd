#!/busybox sh
# shellcheck shell=dash
# The guest's first process. It boots, takes a job from the host, makes the host's files its root,
# and runs the job there. It talks to the host in lines on the control port: see relay.c.
set -eu

# Our own files stay here when the root changes.
home=/run/.guest

# Prints the kernel's name for the virtio port that the host gave this name.
port() {
	until name=$(grep -lsx "$1" /sys/class/virtio-ports/*/name); do
		usleep 10000
	done
	name=${name%/name}
	echo "${name##*/}"
}

# Does all that no job can change, since the host saves the machine afterwards and reuses it.
boot() {
	/busybox mkdir -p /proc /sys /dev /host /run
	/busybox mount -t tmpfs -o mode=755 tmpfs /run
	/busybox mkdir -p $home/bin
	/busybox cp /busybox /init $home
	/busybox mount -t proc proc /proc
	$home/busybox --install -s $home/bin
	export PATH=$home/bin
	mount -t sysfs sysfs /sys
	mount -t devtmpfs devtmpfs /dev
	for module in /*.ko; do
		[ ! -e "$module" ] || insmod "$module"
	done
	mount -t debugfs debugfs /sys/kernel/debug
	mount -t tracefs tracefs /sys/kernel/tracing
	mkdir /dev/pts /dev/shm
	mount -t devpts devpts /dev/pts
	mount -t tmpfs tmpfs /dev/shm
	ln -s /proc/self/fd /dev/fd
	ln -s fd/0 /dev/stdin
	ln -s fd/1 /dev/stdout
	ln -s fd/2 /dev/stderr
	ip link set lo up
	hostname guest
	mkfifo $home/stdin $home/stdout $home/stderr
	mkdir $home/tmp $home/work
	chmod 1777 $home/tmp
	export stdout stderr
	stdout=$(port stdout) stderr=$(port stderr)
	exec 3<> "/dev/$(port control)" 4< "/dev/$(port stdin)" 5> "/dev/$stdout" 6> "/dev/$stderr"
}

mount_share() {
	mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$2" "$1" "$3"
}

# Writes go straight to the host, and a file can be mapped. Since Linux 6.4, which is when the
# mount table began to say "cache=", cache=mmap holds writes back, and a stat that races with one
# restores the file's old size, which loses data. Only cache=loose leaves the size alone there.
mount_folder() {
	if grep -q '^host .*,cache=' /proc/mounts; then
		mount_share folder cache=loose,directio,negtimeout=0 "$1"
	else
		mount_share folder cache=mmap "$1"
	fi
}

enter_host() {
	mount_share host ro,cache=loose /host
	# Programs expect to write in /tmp, and users to find their files there.
	mount -t overlay -o lowerdir=/host/tmp,upperdir=$home/tmp,workdir=$home/work tmp /host/tmp
	[ "$folder" != / ] || mount_folder /host
	for place in /dev /sys /proc /run; do
		/busybox mount --move $place /host$place
	done
	exec /busybox switch_root /host $home/busybox sh $home/init run
}

# Runs in the job's process group, and signals all of it, as a terminal would.
pass_signals() {
	# A redirection of the call would leave the shell a copy of each pipe.
	exec > /dev/null 2>&1
	trap '' HUP INT QUIT TERM
	echo started >&3
	while read -r word; do
		case $word in
		ping) echo alive >&3 ;;
		*) kill "-$word" 0 ;;
		esac
	done <&3
}

# What the job left running gets a moment to finish; then its hold on the pipes is broken.
stop_stragglers() {
	sleep 3
	read -r self _ < /proc/self/stat
	for process in /proc/[0-9]*; do
		case " $self $* " in
		*" ${process#/proc/} "*) ;;
		*) kill -KILL "${process#/proc/}" 2> /dev/null || : ;;
		esac
	done
}

# The kernel runs modprobe without the job's environment, which says where its modules are.
allow_autoloading() {
	ln -s "$kernel_root" $home/kernel
	printf '#!/bin/sh\nexec /sbin/modprobe -d %s "$@"\n' $home/kernel > $home/modprobe
	chmod +x $home/modprobe
	echo $home/modprobe > /proc/sys/kernel/modprobe
}

run() {
	date -s "@$now" > /dev/null
	[ -z "$kernel_root" ] || [ ! -e /proc/sys/kernel/modprobe ] || allow_autoloading
	if [ "$folder" != / ]; then
		[ -d "$folder" ] || mkdir -p "$folder"
		mount_folder "$folder"
	fi
	cd "$folder"
	# A port can be opened only once, so the job gets pipes, with which /dev/stderr works.
	cat <&4 > $home/stdin &
	cat $home/stdout >&5 &
	copiers=$!
	cat $home/stderr >&6 &
	copiers="$copiers $!"
	status=0
	# In a subshell, which has no child whose end could interrupt the opening of a pipe.
	(exec setsid sh $home/init job < $home/stdin > $home/stdout 2> $home/stderr) || status=$?
	# shellcheck disable=SC2086 # a list of numbers
	{
		stop_stragglers $copiers &
		wait $copiers
	}
	# It would take our own commands for stragglers, while the host may still be reading output.
	kill -KILL $! 2> /dev/null || :
	sync
	awk -v status=$status '$1 == "bytes_sent:" { sent = sent " " $2 }
		END { print "exit " status sent }' \
		"/sys/kernel/debug/virtio-ports/$stdout" "/sys/kernel/debug/virtio-ports/$stderr" >&3
	# The kernel would panic if we left.
	while :; do
		sleep 60
	done
}

# The kernel passes on those words of its command line that it does not know, such as nokaslr.
stage=boot
[ "$0" = /init ] || stage=$1
if [ "$stage" = boot ]; then
	boot
	echo ready >&3
	read -r length <&3
	head -c "$length" <&3 > $home/job
fi

# The job sets these, and makes its environment and command our arguments.
folder='' kernel_root='' now=''
# shellcheck source=/dev/null
. $home/job

case $stage in
boot) enter_host ;;
run) run ;;
job)
	(pass_signals &)
	# Not busybox's env, which would take a command's name for one of its own applets.
	exec /usr/bin/env -i -- "$@" 3>&- 4>&- 5>&- 6>&-
	;;
esac
