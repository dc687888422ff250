# In ~/.config/fish/config.fish: yuan completion --shell fish | source
function __yuan_candidates
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    set -l found ($typed[1] completion --shell fish "--current=$current" -- $typed[2..] 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c yuan -f -a '(__yuan_candidates)'
