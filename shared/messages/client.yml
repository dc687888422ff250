api.git_bash:
  en: "Git Bash rewrites an argument that starts with a slash. Leave the slash out, or set MSYS_NO_PATHCONV=1."
  zh: "Git Bash 会改写以斜杠开头的参数。请去掉开头的斜杠，或设置 MSYS_NO_PATHCONV=1。"
api.other_address:
  en: "The path must lie under the service's address, %{base}."
  zh: "路径必须位于服务地址 %{base} 之下。"
api.windows_path:
  en: "%{path} is a Windows path, not a path of the service."
  zh: "%{path} 是 Windows 路径，不是服务的路径。"
confirm.destructive:
  en: "\"%{command}\" destroys data and was not run."
  zh: "“%{command}”会删除或销毁数据，尚未执行。"
confirm.read_only:
  en: "YUAN_READ_ONLY is set, so nothing is changed."
  zh: "已设置 YUAN_READ_ONLY，不会做任何更改。"
file.also_replaced:
  en: "%{message} --yes also replaces %{path}, which exists already."
  zh: "%{message}--yes 还会覆盖已存在的 %{path}。"
file.exists:
  en: "%{path} exists already."
  zh: "%{path} 已存在。"
file.missing_in_dry_run:
  en: "%{path} does not exist; a real run needs it."
  zh: "%{path} 不存在；实际执行时需要该文件。"
file.no_stdin:
  en: "Standard input is not a pipe or a file, and yuan never prompts."
  zh: "标准输入不是管道或文件，而 yuan 从不提示输入。"
file.not_a_body:
  en: "%{path} holds no JSON or YAML object or list."
  zh: "%{path} 中没有 JSON 或 YAML 对象或列表。"
file.not_a_file:
  en: "%{path} is not an ordinary file."
  zh: "%{path} 不是普通文件。"
file.not_unicode:
  en: "%{path} is not Unicode text; save it as UTF-8."
  zh: "%{path} 不是 Unicode 文本；请另存为 UTF-8。"
file.stdin_open:
  en: "Standard input was still open after %{seconds} seconds."
  zh: "%{seconds} 秒后标准输入仍未关闭。"
file.too_large:
  en: "%{path} is larger than the limit of %{limit}."
  zh: "%{path} 超过 %{limit} 的限制。"
file.unreadable:
  en: "%{path} cannot be read: %{cause}."
  zh: "无法读取 %{path}：%{cause}。"
file.unwritable:
  en: "%{path} cannot be written: %{cause}."
  zh: "无法写入 %{path}：%{cause}。"
jq.failed:
  en: "The jq filter failed: %{cause}"
  zh: "jq 过滤器执行失败：%{cause}"
jq.memory_limited:
  en: "The jq filter ran out of stack or memory under this shell's limit of %{limit} (ulimit)."
  zh: "jq 过滤器在当前 shell 的 %{limit} 内存限制（ulimit）下耗尽了栈或内存。"
jq.no_limits:
  en: "The jq filter was not run, since no process could be started with its limits: %{cause}."
  zh: "无法启动带资源限制的进程，jq 过滤器未运行：%{cause}。"
jq.ran_away:
  en: "The jq filter ran out of stack or memory."
  zh: "jq 过滤器耗尽了栈或内存。"
jq.syntax:
  en: "The jq filter is invalid at character %{at}: expected %{expected}."
  zh: "jq 过滤器在第 %{at} 个字符处无效：应为 %{expected}。"
jq.too_deep:
  en: "A result of the jq filter is nested too deeply to print."
  zh: "jq 过滤器的结果嵌套过深，无法输出。"
jq.too_long:
  en: "The jq filter is longer than 64 KiB or nests more than 128 levels."
  zh: "jq 过滤器超过 64 KiB，或嵌套超过 128 层。"
jq.too_much_output:
  en: "The jq filter printed more than the limit of %{limit}."
  zh: "jq 过滤器的输出超过 %{limit} 的限制。"
jq.too_slow:
  en: "The jq filter did not finish in %{seconds} seconds."
  zh: "jq 过滤器未能在 %{seconds} 秒内完成。"
jq.undefined:
  en: "The jq filter uses %{name}, which is not defined."
  zh: "jq 过滤器使用了未定义的 %{name}。"
jq.unsupported:
  en: "The jq filter needs what only jq itself has: %{what}."
  zh: "jq 过滤器用到了只有 jq 本身才支持的功能：%{what}。"
jq.use_fields:
  en: "Use --fields, or a filter that only picks fields; neither needs a second process."
  zh: "请改用 --fields 或只提取字段的过滤器，二者都不需要另起进程。"
mcp.not_for_action:
  en: "This action does not take %{name}."
  zh: "此操作不接受 %{name}。"
mcp.wait_needs_status:
  en: "Only the action status takes wait."
  zh: "只有 status 操作接受 wait。"
output.absent_fields:
  en: "No row has %{fields}. The fields are: %{offered}."
  zh: "没有任何一行含有 %{fields}。现有字段：%{offered}。"
output.deprecated:
  en: "Deprecated: %{names}."
  zh: "已弃用：%{names}。"
output.large:
  en: "This result is %{kilobytes} KB. Narrow it with --fields or --jq, or save it with --out FILE."
  zh: "此结果有 %{kilobytes} KB。可用 --fields 或 --jq 精简，或用 --out FILE 保存。"
output.next:
  en: "Next:"
  zh: "下一步："
output.no_id:
  en: "A row has no ID field; choose one with --fields."
  zh: "有一行没有 ID 字段；请用 --fields 指定。"
output.sanitized:
  en: "%{count} hidden characters were removed from the output."
  zh: "已从输出中移除 %{count} 个隐藏字符。"
plan.create_sends_nothing:
  en: "plan create only previews, so --yes confirms nothing. Leave it out, then run plan apply with it."
  zh: "plan create 只做预览，--yes 在此不确认任何操作。请去掉它，之后在 plan apply 时再加上。"
plan.flag_in_line:
  en: "--%{name} has no meaning in a plan's line."
  zh: "--%{name} 不能用在计划的行中。"
plan.in_line:
  en: "Line %{line}: %{message}"
  zh: "第 %{line} 行：%{message}"
plan.no_lines:
  en: "The plan has no commands. Give --step LINE, --file FILE or --stdin."
  zh: "计划中没有命令。请提供 --step LINE、--file FILE 或 --stdin。"
plan.not_a_call:
  en: "A plan holds only a service's commands and yuan api."
  zh: "计划中只能包含服务的命令和 yuan api。"
plan.of_recipe:
  en: "Its writes, previewed as one plan:"
  zh: "把其中的写操作作为一个计划预览："
plan.only_on_create:
  en: "A plan keeps its own services and logins, so only plan create takes --%{name}."
  zh: "计划自带其服务和登录身份，只有 plan create 接受 --%{name}。"
plan.open_quote:
  en: "A quote is not closed, or the line ends with a backslash. Each command must be on one line."
  zh: "引号未闭合，或行以反斜杠结尾。每条命令必须写在一行内。"
plan.stdin_twice:
  en: "Standard input is used already, and can be read only once."
  zh: "标准输入已被使用，且只能读取一次。"
plan.too_many_lines:
  en: "A plan has at most %{limit} commands. One line with --batch can hold more rows."
  zh: "一个计划最多包含 %{limit} 条命令。使用 --batch 的一行可以容纳更多数据行。"
preview.after:
  en: "after"
  zh: "修改后"
preview.before:
  en: "before"
  zh: "修改前"
preview.field:
  en: "field"
  zh: "字段"
preview.more:
  en: "These are the first %{shown}. See all: %{command}"
  zh: "以上是前 %{shown} 步。查看全部：%{command}"
preview.no:
  en: "no"
  zh: "否"
preview.none:
  en: "(none)"
  zh: "（无）"
preview.record:
  en: "record"
  zh: "记录"
preview.row:
  en: "row %{row}"
  zh: "第 %{row} 行"
preview.step:
  en: "step"
  zh: "步骤"
preview.summary:
  en: "Steps: %{steps}, unchanged: %{unchanged}, unchecked: %{unchecked}, irreversible: %{irreversible}."
  zh: "共 %{steps} 步：无变化 %{unchanged}，未核对 %{unchecked}，不可撤销 %{irreversible}。"
preview.undoable:
  en: "undoable"
  zh: "可撤销"
preview.yes:
  en: "yes"
  zh: "是"
progress.of:
  en: "%{done} of %{total}"
  zh: "%{done}/%{total}"
progress.so_far:
  en: "%{done} so far"
  zh: "已完成 %{done}"
search.nothing:
  en: "Nothing matches. Try other words, another --service (demo is searched only when named or chosen), or: yuan %{service} --help"
  zh: "没有匹配项。请换个说法、指定其他 --service（demo 仅在被指定或选用时才会搜索），或运行：yuan %{service} --help"
service.bad_name:
  en: "\"%{name}\" is not a valid name: use up to 40 lower-case letters, digits and hyphens, starting with a letter."
  zh: "“%{name}”不是有效名称：请以字母开头，使用至多 40 个小写字母、数字和连字符。"
service.bad_url:
  en: "--%{name} must be an http or https address, not \"%{value}\"."
  zh: "--%{name} 必须是 http 或 https 地址，而不是“%{value}”。"
service.change_held:
  en: "The description of %{name} has changed in a way that waits for a person. Review it with: yuan service update %{name} --dry-run."
  zh: "%{name} 的接口描述有需要人工确认的变更。请查看：yuan service update %{name} --dry-run。"
service.changed:
  en: "The description of %{name} has changed. Commands added: %{added}; removed: %{removed}; changed: %{changed}."
  zh: "%{name} 的接口描述已更新。新增命令：%{added}；移除：%{removed}；变更：%{changed}。"
service.confirm_delete:
  en: "Deleting %{name} removes its settings and ends its logins. Nothing was deleted."
  zh: "删除 %{name} 会移除其设置并结束其登录，尚未删除。"
service.confirm_read:
  en: "Marked as reads, these commands would run without --yes, also under YUAN_READ_ONLY: %{commands}. Nothing was changed."
  zh: "标记为读操作后，以下命令无需 --yes 即可运行，设置 YUAN_READ_ONLY 时也是如此：%{commands}。尚未更改。"
service.demo_is_fixed:
  en: "demo is built in, and cannot be changed or removed."
  zh: "demo 是内置服务，不能修改或删除。"
service.description_needs_token:
  en: "The description itself needs a token. Set %{variable}, add --token-prefix if the service has its own, and run this again."
  zh: "接口描述本身需要令牌。请设置 %{variable}（服务如有专用前缀，再加 --token-prefix）后重试。"
service.exists:
  en: "There is a service named %{name} already."
  zh: "已存在名为 %{name} 的服务。"
service.has_faults:
  en: "%{skipped} operations were skipped, and there are %{warnings} warnings: yuan service check %{name}"
  zh: "跳过了 %{skipped} 个操作，另有 %{warnings} 条警告：yuan service check %{name}"
service.index_rebuilt:
  en: "%{path} could not be read, and was made again from the stored description."
  zh: "无法读取 %{path}，已根据保存的接口描述重新生成。"
service.lowers_risk:
  en: "YUAN_READ_ONLY is set, so no command's risk can be lowered."
  zh: "已设置 YUAN_READ_ONLY，不能降低任何命令的风险等级。"
service.mark_has_no_effect:
  en: "\"%{command}\" cannot be marked: the description no longer has it."
  zh: "无法标记“%{command}”：描述中已没有该命令。"
service.needs_address:
  en: "The service's address is not known; give --base-url."
  zh: "服务地址未知；请提供 --base-url。"
service.no_description:
  en: "No OpenAPI description was found at the usual addresses under %{url}."
  zh: "在 %{url} 下的常见位置没有找到 OpenAPI 描述。"
service.no_description_hint:
  en: "Give its file or address with --spec, or a built-in description with --from."
  zh: "请用 --spec 指定其文件或地址，或用 --from 选择内置描述。"
service.none:
  en: "No service is chosen."
  zh: "尚未选择服务。"
service.not_a_read:
  en: "\"%{command}\" is a %{method}, which cannot be marked as a read."
  zh: "“%{command}”是 %{method} 请求，不能标记为读操作。"
service.path_left_out:
  en: "The description serves under %{path}, which --base-url leaves out. If calls give 404, add the service again with that path."
  zh: "接口描述的路径前缀是 %{path}，而 --base-url 没有包含它。若调用返回 404，请带上该路径重新添加服务。"
service.reserved_name:
  en: "%{name} is one of yuan's own names."
  zh: "%{name} 是 yuan 的保留名称。"
service.secret_in_url:
  en: "--%{name} must not hold a user name or password; log in with: yuan auth login --with-token"
  zh: "--%{name} 不能包含用户名或密码；请这样登录：yuan auth login --with-token"
service.stored_overlay:
  en: "The overlay's file is gone, so its stored copy was used."
  zh: "覆盖文件已不存在，改用保存的副本。"
service.unknown:
  en: "There is no service named %{name}."
  zh: "没有名为 %{name} 的服务。"
setting.about.daemon_idle_seconds:
  en: "How long the daemon stays with nothing to do"
  zh: "守护进程空闲多久后退出"
setting.about.language:
  en: "The language of messages and help: en or zh"
  zh: "消息与帮助的语言：en 或 zh"
setting.about.output:
  en: "The output form on a terminal"
  zh: "终端中的输出形式"
setting.about.service:
  en: "The default service"
  zh: "默认服务"
setting.about.update_check:
  en: "Whether to look for a new release daily"
  zh: "是否每天检查新版本"
skills.confirm_replace:
  en: "--yes replaces the edited copies of the skill. Nothing was installed."
  zh: "--yes 会覆盖已被编辑的技能副本，尚未安装。"
usage.api_version:
  en: "There is no envelope version %{value}; this yuan speaks %{known}."
  zh: "不存在信封版本 %{value}；当前 yuan 支持 %{known}。"
usage.bad_json:
  en: "--data is not JSON: %{cause}."
  zh: "--data 不是 JSON：%{cause}。"
usage.bad_json_hint:
  en: "Flags, --field NAME=VALUE and --file PATH need no JSON on the command line."
  zh: "使用选项、--field NAME=VALUE 或 --file PATH，就无需在命令行写 JSON。"
usage.bad_key:
  en: "--idempotency-key must be 1 to %{longest} bytes long."
  zh: "--idempotency-key 的长度必须为 1 到 %{longest} 字节。"
usage.conflict:
  en: "%{one} and %{other} cannot be given together."
  zh: "%{one} 与 %{other} 不能同时使用。"
usage.extra_argument:
  en: "\"%{value}\" is one argument too many."
  zh: "多出了参数“%{value}”。"
usage.file_needs_out:
  en: "The result is a file; give --out FILE."
  zh: "结果是文件；请提供 --out FILE。"
usage.invalid:
  en: "%{name} cannot be \"%{value}\": %{cause}."
  zh: "%{name} 不能是“%{value}”：%{cause}。"
usage.missing_command:
  en: "The command is incomplete."
  zh: "命令不完整。"
usage.missing_value:
  en: "%{name} needs a value."
  zh: "%{name} 需要一个值。"
usage.needs_batch:
  en: "--%{name} needs --batch FILE."
  zh: "--%{name} 需要与 --batch FILE 一起使用。"
usage.not_a_count:
  en: "--%{name} must be a whole number from %{least} up, not \"%{value}\"."
  zh: "--%{name} 必须是不小于 %{least} 的整数，而不是“%{value}”。"
usage.not_a_list:
  en: "This command gives one record, so it has no pages and no first rows."
  zh: "此命令只返回一条记录，因此不能分页或只取前几行。"
usage.not_a_pair:
  en: "--%{name} takes NAME=VALUE, not \"%{value}\"."
  zh: "--%{name} 的格式是 NAME=VALUE，而不是“%{value}”。"
usage.not_a_time:
  en: "\"%{value}\" is not a time such as today, 2026-01-31, 2026-01-31T09:00 or 24h."
  zh: "“%{value}”不是时间；示例：today、2026-01-31、2026-01-31T09:00 或 24h。"
usage.not_seconds:
  en: "--%{name} must be a number of seconds, not \"%{value}\"."
  zh: "--%{name} 必须是秒数，而不是“%{value}”。"
usage.not_unicode:
  en: "The argument \"%{value}\" is not Unicode text."
  zh: "参数“%{value}”不是 Unicode 文本。"
usage.quotes_stripped:
  en: "The JSON has no quotes: PowerShell strips them. Use flags, --field NAME=VALUE or --file PATH."
  zh: "JSON 中没有引号：PowerShell 会去掉它们。请改用选项、--field NAME=VALUE 或 --file PATH。"
usage.repeated:
  en: "%{name} takes one value, and was given several."
  zh: "%{name} 只接受一个值，却给了多个。"
usage.unknown_command:
  en: "There is no command \"%{name}\" here."
  zh: "此处没有命令“%{name}”。"
usage.unknown_command_near:
  en: "There is no command \"%{name}\" here; the nearest is \"%{near}\"."
  zh: "此处没有命令“%{name}”；最接近的是“%{near}”。"
usage.unknown_flag:
  en: "This command has no flag %{name}."
  zh: "此命令没有选项 %{name}。"
usage.unknown_flag_near:
  en: "This command has no flag %{name}; the nearest is --%{near}."
  zh: "此命令没有选项 %{name}；最接近的是 --%{near}。"
usage.xlsx_needs_out:
  en: "A workbook cannot be printed; give --out FILE."
  zh: "工作簿无法直接输出；请提供 --out FILE。"
output.misnamed:
  en: "yuan does not write the format that %{path} names. It writes .xlsx, .csv, .json, .jsonl and .toon."
  zh: "yuan 不能生成 %{path} 的扩展名所指的格式；支持 .xlsx、.csv、.json、.jsonl 和 .toon。"
output.no_file_in_dry_run:
  en: "A dry run writes no file."
  zh: "演练不会写入文件。"
