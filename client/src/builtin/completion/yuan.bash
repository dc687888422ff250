# shellcheck shell=bash
# In ~/.bashrc: eval "$(yuan completion --shell bash)"
_yuan() {
  local current=${COMP_WORDS[COMP_CWORD]} word typed=() lead=
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || typed+=("$word")
  done
  # Bash splits --flag=value into three words, and replaces only the last.
  if [[ $current == = || ${COMP_WORDS[COMP_CWORD-1]} == = ]] && ((${#typed[@]})); then
    lead=${typed[${#typed[@]}-1]}=
    current=${current#=}
    unset "typed[${#typed[@]}-1]"
  fi
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "${word#"$lead"}"
    COMPREPLY+=("$word")
  done < <("${COMP_WORDS[0]}" completion --shell bash "--current=$lead$current" -- "${typed[@]}" 2>/dev/null)
}
complete -o default -F _yuan yuan
