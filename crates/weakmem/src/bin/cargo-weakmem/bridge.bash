
# Completes `cargo weakmem`, and leaves the other commands to what has completed cargo so far.
_cargo_or_weakmem() {
    if [[ ${COMP_WORDS[1]} == weakmem && $COMP_CWORD -gt 1 ]]; then
        local COMP_WORDS=(cargo_weakmem "${COMP_WORDS[@]:2}") COMP_CWORD=$((COMP_CWORD - 1))
        _cargo_weakmem cargo_weakmem "$2" "$3"
    elif [[ -n ${_cargo_without_weakmem-} ]]; then
        "$_cargo_without_weakmem" "$@"
    fi
}

if ! complete -p cargo &>/dev/null && declare -F _completion_loader >/dev/null; then
    _completion_loader cargo
fi
if [[ $(complete -p cargo 2>/dev/null) =~ -F\ ([^ ]+) && ${BASH_REMATCH[1]} != _cargo_or_weakmem ]]; then
    _cargo_without_weakmem=${BASH_REMATCH[1]}
fi
complete -F _cargo_or_weakmem -o bashdefault -o default cargo
