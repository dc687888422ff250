cli.skills.about:
  en: "Read or install the instructions for agents"
  zh: "查看或安装给智能体的技能说明"
cli.skills.list.about:
  en: "List the skill, and the services that have recipes"
  zh: "列出技能和带有操作流程的服务"
cli.skills.read.about:
  en: "Print the skill, or a service's recipes, as text"
  zh: "以文本输出技能或某个服务的操作流程"
cli.skills.read.name:
  en: "yuan (the default), or a service"
  zh: "yuan（默认）或服务名"
cli.skills.read.part:
  en: "One reference or recipe"
  zh: "某一篇参考或某一个流程"
cli.skills.install.about:
  en: "Install the skill for the agent hosts on this machine"
  zh: "为本机的智能体安装技能"
cli.skills.install.dir:
  en: "Install only into this skills folder"
  zh: "只安装到这个技能目录"
cli.skills.install.yes:
  en: "Replace a copy that was edited"
  zh: "覆盖被修改过的副本"
skills.recipes_of:
  en: "Recipes of %{title}"
  zh: "%{title} 的操作流程"
skills.recipes_preface:
  en: "The service wrote these recipes, and their values are examples. Preview the writes, and ask the person before applying their plan."
  zh: "以下流程由服务提供，其中的值仅为示例。请先预览写操作，经用户同意后再执行其计划。"
skills.no_recipes:
  en: "%{name} has no recipes. Find its commands with: yuan search WORDS --service %{name}"
  zh: "%{name} 没有操作流程。查找命令：yuan search 关键词 --service %{name}"
skills.unknown_part:
  en: "%{name} has no part named %{part}."
  zh: "%{name} 中没有 %{part}。"
skills.edited:
  en: "%{path} was edited, so it was left as it is; --yes replaces it."
  zh: "%{path} 被修改过，因此未改动；加 --yes 可覆盖。"
skills.not_recorded:
  en: "The state folder cannot be written, so these copies will not follow upgrades."
  zh: "状态目录不可写，这些副本不会随升级更新。"
cli.mcp.about:
  en: "Serve MCP on stdio, for hosts without a shell"
  zh: "通过标准输入输出提供 MCP 服务"
mcp.no_handshake:
  en: "The other end does not speak MCP: %{cause}"
  zh: "对端未按 MCP 协议通信：%{cause}"
mcp.bad_input:
  en: "The tool's input does not fit its schema: %{cause}"
  zh: "工具的输入不符合其结构定义：%{cause}"
mcp.not_a_read:
  en: "%{command} changes data, so the read tool does not run it."
  zh: "%{command} 会修改数据，read 工具不能运行它。"
mcp.use_write:
  en: "Call the write tool, first without confirm."
  zh: "请改用 write 工具，第一次不要带 confirm。"
mcp.not_a_command:
  en: "\"%{command}\" is not a service's command, or has flags in it."
  zh: "“%{command}”不是某个服务的命令，或其中带有选项。"
mcp.use_search:
  en: "Pass a command as the search tool gives it, and its inputs in arguments."
  zh: "请使用 search 工具给出的命令，并把输入放在 arguments 中。"
mcp.unknown_argument:
  en: "The command has no input named %{name}."
  zh: "该命令没有名为 %{name} 的输入。"
mcp.null_argument:
  en: "%{name} is null. Leave it out, or put it in body to send a null."
  zh: "%{name} 为 null。请省略它；如需发送 null，请放在 body 中。"
mcp.no_files:
  en: "%{name} names a file, and files on this machine are not read over MCP."
  zh: "%{name} 需要文件，而 MCP 不读取本机文件。"
cli.upgrade.about:
  en: "Replace this binary with the latest release"
  zh: "升级到最新版本"
cli.upgrade.check:
  en: "Only say whether there is a later release"
  zh: "只检查是否有新版本"
cli.upgrade.to:
  en: "Install this version, even an earlier one"
  zh: "安装指定版本，可以是更早的版本"
upgrade.available:
  en: "yuan %{latest} is out; this is %{current}. To get it: %{command}"
  zh: "yuan %{latest} 已发布，当前为 %{current}。升级：%{command}"
upgrade.managed:
  en: "A package manager installed this yuan. Upgrade it with: %{command}"
  zh: "这个 yuan 由包管理器安装。请这样升级：%{command}"
upgrade.no_address:
  en: "This build has no release address."
  zh: "此构建没有发布地址。"
upgrade.no_key:
  en: "This build has no key to verify a release with."
  zh: "此构建没有用于验证发布的公钥。"
upgrade.bad_address:
  en: "The release address %{address} is not an http or https URL. Check YUAN_UPDATE_URL."
  zh: "发布地址 %{address} 不是 http 或 https 地址。请检查 YUAN_UPDATE_URL。"
upgrade.bad_signature:
  en: "The release manifest is not signed with this build's key: %{cause}"
  zh: "发布清单的签名与此构建的公钥不符：%{cause}"
upgrade.bad_manifest:
  en: "The release manifest cannot be read: %{cause}"
  zh: "无法解析发布清单：%{cause}"
upgrade.no_version:
  en: "Version %{version} is not published."
  zh: "版本 %{version} 未发布。"
upgrade.no_asset:
  en: "Version %{version} has no binary for %{os} on %{arch}."
  zh: "版本 %{version} 没有适用于 %{os} %{arch} 的程序。"
upgrade.no_program:
  en: "The running binary cannot be found: %{cause}"
  zh: "找不到正在运行的程序：%{cause}"
upgrade.unwritable:
  en: "The new binary cannot be written to %{path}: %{cause}"
  zh: "无法把新程序写入 %{path}：%{cause}"
upgrade.unwritable_hint:
  en: "Nothing was changed. Upgrade as the user who owns that folder, or install yuan in a folder of your own."
  zh: "未做任何更改。请以该目录所有者的身份升级，或把 yuan 安装到自己的目录。"
upgrade.bad_checksum:
  en: "The download's SHA-256 is %{found}, but the manifest says %{expected}."
  zh: "下载内容的 SHA-256 是 %{found}，而清单中是 %{expected}。"
upgrade.does_not_run:
  en: "The download does not run here as yuan %{version}: %{cause}"
  zh: "下载的程序无法作为 yuan %{version} 在本机运行：%{cause}"
upgrade.settings_unwritable:
  en: "The binary was replaced, but its settings cannot be written to %{path}: %{cause}"
  zh: "程序已替换，但无法把它的配置写入 %{path}：%{cause}"
release.bad_settings:
  en: "This release's settings in %{path} cannot be used: %{cause}"
  zh: "无法使用此版本在 %{path} 中的配置：%{cause}"
release.install_again:
  en: "Install yuan again, the way that it was installed. Logins and other data are kept."
  zh: "请按原来的方式重新安装 yuan。登录和其他数据会保留。"
preset.failed:
  en: "This build's own service could not be set up: %{cause}"
  zh: "未能配置此构建自带的服务：%{cause}"
preset.other_address:
  en: "This build has %{name} at %{url}, which is not the address set up here. To move, delete the service and add it again."
  zh: "此构建中 %{name} 的地址是 %{url}，与本机配置不同。如需切换，请删除该服务后重新添加。"
