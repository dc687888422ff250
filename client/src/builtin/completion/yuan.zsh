#compdef yuan
# In ~/.zshrc, after compinit: eval "$(yuan completion --shell zsh)"
_yuan() {
  local -a found
  found=(${(f)"$("${(Q)words[1]}" completion --shell zsh "--current=${(Q)PREFIX}" -- "${(@Q)words[2,CURRENT-1]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
# A file named _yuan on fpath is itself the function's body.
if [[ $funcstack[1] == _yuan ]]; then _yuan "$@"; else compdef _yuan yuan; fi
