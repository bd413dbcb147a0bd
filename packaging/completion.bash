# shellcheck shell=bash
# Bash's completion of stap and staprun. The options and the probe points come from the programs.

# _tapline_offer START: of the lines of standard input, those that begin so.
_tapline_offer() {
	local line
	while IFS= read -r line; do
		[[ $line != "$1"* ]] || COMPREPLY+=("$line")
	done
}

_tapline_options() {
	"$1" --help 2> /dev/null | sed -nE 's/^  (-[[:alpha:]]), (--[a-z-]+).*/\1\n\2/p;t
		s/^  (--?[[:alpha:]-]+).*/\1/p'
}

# _tapline_points START STAP...: points that may begin so.
_tapline_points() {
	local start=$1
	shift
	if [[ $start =~ \(\"[^\"]*$ ]]; then
		# A tracepoint's system and a function's file are left out, unless they were typed.
		"$@" -l "$start*\")" | sed -E 'p; s/^(kernel.trace\(")[^:"]*:/\1/; s/@[^"]*"\)$/")/' |
			grep -v '@' | sort -u
	else
		{ "$@" --dump-probe-types && "$@" --dump-probe-aliases; } |
			sed -E '/^_/d; s/ .*//; s/\(string\).*/("/; s/\(number\).*/(/' |
			sed -E "s/^(.{${#start}}[^.]*\.).*/\1/" | sort -u
	fi 2> /dev/null
}

# _tapline_point STAP WORD START: completes the point that ends a word.
_tapline_point() {
	local stap=("$1") word=$2 start=$3 before=${COMP_LINE:0:COMP_POINT} i
	for ((i = 1; i < COMP_CWORD - 1; i++)); do
		[[ ${COMP_WORDS[i]} != -[rI] ]] || stap+=("${COMP_WORDS[@]:i:2}")
	done
	_tapline_offer "$start" < <(_tapline_points "$start" "${stap[@]}")
	compopt +o default -o nospace
	# Outside quotes, a bracket would be the shell's.
	[[ $before == *\'"$word" ]] || COMPREPLY=("${COMPREPLY[@]%%\(*}")
	# With a second choice, Bash leaves the quote open for what is to follow.
	if [[ ${#COMPREPLY[@]} == 1 && ($word != "$start" || ${COMPREPLY[0]} == *[.\(\"]) ]]; then
		COMPREPLY+=("${COMPREPLY[0]} ")
	fi
	# A list shows the points alone.
	((COMP_TYPE == 63)) || COMPREPLY=("${COMPREPLY[@]/#/"${word%"$start"}"}")
}

_tapline() {
	local program=$1 word=$2 option=$3
	COMPREPLY=()
	[ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
	case $program:$option in
	*:--format) _tapline_offer "$word" < <(printf '%s\n' text json csv folded) ;;
	*:--color | *:-C) _tapline_offer "$word" < <(printf '%s\n' auto never always) ;;
	*stap:--remote) _tapline_offer "$word" < <(compgen -A hostname) ;;
	*stap:--example)
		_tapline_offer "$word" < <("$program" --example 2> /dev/null |
			grep -oP '^\S+|\. \(\K\S+(?=\)$)')
		compopt +o default
		;;
	*stap:-[lL]) _tapline_point "$program" "$word" "$word" ;;
	*stap:-[eE])
		if [[ $word =~ (^|[^[:alnum:]_])probe\ +([^{]*,\ *)?([^\ ,{]*)$ ]]; then
			_tapline_point "$program" "$word" "${BASH_REMATCH[3]}"
		fi
		;;
	*) [[ $word != -* ]] || _tapline_offer "$word" < <(_tapline_options "$program") ;;
	esac
}

# bash-completion loads this under the command's installed name, which may have a prefix.
complete -o default -F _tapline stap staprun "${BASH_SOURCE[0]##*/}"
