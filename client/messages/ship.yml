_version: 2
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
  en: "The service wrote these recipes, and their values are examples. Dry-run each write and ask the person before adding --yes."
  zh: "以下流程由服务提供，其中的值仅为示例。每个写操作先用 --dry-run 预览，经用户同意后再加 --yes。"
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
