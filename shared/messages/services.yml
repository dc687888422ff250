cli.completion.about:
  en: "Print a shell's completion script, or the command tree"
  zh: "输出 shell 补全脚本或命令树"
cli.completion.shell:
  en: "bash, zsh, fish or powershell for a script; agent for the command tree"
  zh: "bash、zsh、fish 或 powershell 输出脚本；agent 输出命令树"
cli.completion.words:
  en: "With --shell agent, the service, group or command to start from"
  zh: "与 --shell agent 同用：作为起点的服务、分组或命令"
help.with_endings:
  en: "Each as it is, or ending in -%{endings}:"
  zh: "以下各项可直接使用，也可加后缀 -%{endings}："
