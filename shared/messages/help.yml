flag.limit:
  en: "Only the first N rows, from as many pages as that takes"
  zh: "只取前 N 行，按需读取多页"
flag.raw:
  en: "Make one request, and give its status, headers and body as they came"
  zh: "只发送一次请求，原样给出状态码、响应头和响应体"
help.arguments:
  en: "Arguments"
  zh: "参数"
help.commands:
  en: "Commands"
  zh: "命令"
help.default:
  en: "default: %{value}"
  zh: "默认：%{value}"
help.deprecated:
  en: "deprecated"
  zh: "已弃用"
help.environment:
  en: "Environment"
  zh: "环境变量"
help.examples:
  en: "Examples:"
  zh: "示例:"
help.flags:
  en: "Flags"
  zh: "选项"
help.common_flags:
  en: "Common flags (see yuan api --help): %{flags}\nOutput flags (see yuan --help): --jq --fields --output --out …"
  zh: "通用选项（见 yuan api --help）：%{flags}\n输出选项（见 yuan --help）：--jq --fields --output --out …"
help.groups:
  en: "Groups"
  zh: "命令组"
help.more:
  en: "Flags and variables are in: yuan --help"
  zh: "选项和环境变量见：yuan --help"
help.more_flags:
  en: "%{count} optional flags, described by: yuan schema %{command}"
  zh: "另有 %{count} 个可选选项，说明见：yuan schema %{command}"
help.own_flags:
  en: "Common flags"
  zh: "通用选项"
help.repeatable:
  en: "repeatable"
  zh: "可重复"
help.required:
  en: "required"
  zh: "必填"
help.risk.destructive:
  en: "destructive: needs --yes"
  zh: "破坏性操作：需要 --yes"
help.risk.read:
  en: "read"
  zh: "只读"
help.risk.write:
  en: "write: needs --yes"
  zh: "写操作：需要 --yes"
help.services:
  en: "Services"
  zh: "服务"
help.usage:
  en: "Usage:"
  zh: "用法："
help.variable.yuan_home:
  en: "Keep all state under this folder"
  zh: "把全部状态放在此目录下"
help.variable.yuan_lang:
  en: "zh or en [default: the locale]"
  zh: "zh 或 en [默认：系统语言]"
help.variable.yuan_no_daemon:
  en: "1: run each command in its own process"
  zh: "1：每条命令在自己的进程中运行"
help.variable.yuan_read_only:
  en: "1: refuse every write"
  zh: "1：拒绝一切写操作"
help.variable.yuan_service_token:
  en: "A token for that service, in place of a login"
  zh: "该服务的令牌，代替登录"
flag.allow-partial:
  en: "Accept a list that could not be read whole"
  zh: "接受未能完整读取的列表"
flag.api-version:
  en: "Pin the envelope's version [env: YUAN_API_VERSION]"
  zh: "固定信封版本 [env: YUAN_API_VERSION]"
flag.arg:
  en: "A variable for the jq filter"
  zh: "jq 过滤器的变量"
flag.as:
  en: "Which of several logins to use"
  zh: "使用哪一个登录"
flag.ascii:
  en: "Escape all non-ASCII text in JSON"
  zh: "转义 JSON 中的非 ASCII 字符"
flag.async:
  en: "Run as a job, and print its ID at once"
  zh: "作为任务运行，并立即返回任务 ID"
flag.batch:
  en: "Run once for each row of a CSV, XLSX or JSON Lines file; - reads JSON Lines from stdin"
  zh: "对 CSV、XLSX 或 JSON Lines 文件的每一行执行一次；- 表示从标准输入读取 JSON Lines"
flag.batch-encoding:
  en: "The file's encoding, such as gb18030"
  zh: "文件编码，如 gb18030"
flag.batch-ignore:
  en: "Leave a column out"
  zh: "忽略某一列"
flag.batch-map:
  en: "Say which flag a column fills"
  zh: "指定某一列对应的选项"
flag.batch-sheet:
  en: "The worksheet to read"
  zh: "要读取的工作表"
flag.batch-skip-done:
  en: "Leave out the rows that another run sent lately"
  zh: "跳过最近已由其他运行发送过的行"
flag.batch-skip-invalid:
  en: "Send the valid rows although others are invalid"
  zh: "即使存在无效行，也发送有效行"
flag.client-id:
  en: "The OAuth client to log in as"
  zh: "登录所用的 OAuth 客户端"
flag.data:
  en: "The body, as JSON"
  zh: "JSON 格式的请求体"
flag.debug:
  en: "Also print each request, on stderr"
  zh: "在 stderr 另行输出每个请求"
flag.diff:
  en: "Show each field before and after, and save that as a plan"
  zh: "显示各字段的前后对比，并保存为计划"
flag.dry-run:
  en: "Print the request and send nothing"
  zh: "只显示请求，不发送"
flag.examples:
  en: "List examples of each of yuan's own commands"
  zh: "列出 yuan 各内置命令的示例"
flag.field:
  en: "A field of the body, unchecked"
  zh: "请求体字段，不做校验"
flag.fields:
  en: "Keep only these fields"
  zh: "只保留这些字段"
flag.file:
  en: "The body as JSON or YAML, or the file to upload"
  zh: "JSON 或 YAML 请求体，或要上传的文件"
flag.help:
  en: "Show help"
  zh: "显示帮助"
flag.idempotency-key:
  en: "With the same key, a write happens once"
  zh: "同一幂等键的写操作只执行一次"
flag.issuer:
  en: "The OAuth server for device login"
  zh: "设备登录所用的 OAuth 服务器"
flag.jq:
  en: "Filter the envelope with jq"
  zh: "用 jq 过滤信封"
flag.jq-file:
  en: "Read the jq filter from a file, or with - from stdin"
  zh: "从文件读取 jq 过滤器，- 表示标准输入"
flag.json:
  en: "Short for --output json: compact when piped"
  zh: "等同于 --output json：经管道时为紧凑格式"
flag.jsonl:
  en: "Short for --output jsonl"
  zh: "等同于 --output jsonl"
flag.no-color:
  en: "Use no colour"
  zh: "不使用颜色"
flag.no-stream:
  en: "Print one envelope when the stream ends"
  zh: "数据流结束后输出一个信封"
flag.no-wait:
  en: "Print the link and return at once"
  zh: "输出链接后立即返回"
flag.out:
  en: "Write the result to a file; a list, every page"
  zh: "将结果写入文件；列表会读取所有页"
flag.output:
  en: "json|jsonl|table|csv|xlsx|toon|id-only [default: json]"
  zh: "json|jsonl|table|csv|xlsx|toon|id-only [默认：json]"
flag.overlay:
  en: "An OpenAPI Overlay file"
  zh: "OpenAPI 覆盖文件"
flag.page:
  en: "The page, from 1"
  zh: "页码，从 1 开始"
flag.page-all:
  en: "Read the following pages too"
  zh: "继续读取后续各页"
flag.page-cursor:
  en: "Go on from where meta.next says"
  zh: "从 meta.next 给出的位置继续"
flag.page-limit:
  en: "The most pages to read: 20 unless given, 0 for all"
  zh: "最多读取的页数：默认 20，0 表示不限"
flag.page-size:
  en: "Rows on a page"
  zh: "每页行数"
flag.param:
  en: "A query parameter, unchecked"
  zh: "查询参数，不做校验"
flag.quiet:
  en: "No progress bar, nor its JSON lines off a terminal"
  zh: "不显示进度条，非终端时也不输出进度行"
flag.repeat:
  en: "Send it although the same was sent lately"
  zh: "即使刚发送过相同请求也再次发送"
flag.scope:
  en: "Allow this call only these scopes"
  zh: "将本次调用限制在这些权限内"
flag.service:
  en: "The service, if not the default one [env: YUAN_SERVICE]"
  zh: "指定服务，代替默认服务 [env: YUAN_SERVICE]"
flag.spec:
  en: "The OpenAPI description"
  zh: "OpenAPI 描述"
flag.stdin:
  en: "As --file, from standard input"
  zh: "同 --file，但从标准输入读取"
flag.stream:
  en: "Print text as it arrives"
  zh: "边接收边输出文本"
flag.strip-unsafe:
  en: "Remove hidden characters from the input"
  zh: "去除输入中的隐藏字符"
flag.timeout:
  en: "Bound the whole command"
  zh: "限定整条命令的用时"
flag.token-prefix:
  en: "The word before the token, such as Token"
  zh: "令牌前缀，如 Token"
flag.verbose:
  en: "Also print each step, on stderr"
  zh: "在 stderr 另行输出每个步骤"
flag.version:
  en: "Show the version"
  zh: "显示版本"
flag.wait:
  en: "Wait at most this long for the approval"
  zh: "等待批准的最长时间"
flag.yes:
  en: "Confirm the write, or replacing a file"
  zh: "确认执行写操作或覆盖文件"
cli.about:
  en: "Run a company's assets, and any other OpenAPI service, from an AI agent."
  zh: "让 AI 智能体管理公司资产，并调用任何 OpenAPI 服务。"
cli.demo:
  en: "A sample company; reading it needs no login"
  zh: "示例公司；读取无需登录"
cli.api.about:
  en: "Send any request, with the same login, paging and gate"
  zh: "发送任意请求，沿用同样的登录、分页和确认"
cli.api.header:
  en: "A request header"
  zh: "请求头"
cli.api.method:
  en: "The HTTP method"
  zh: "HTTP 方法"
cli.api.path:
  en: "The path under the service's address"
  zh: "服务地址之下的路径"
cli.audit.about:
  en: "See every write that was attempted"
  zh: "查看所有尝试过的写操作"
cli.audit.list.about:
  en: "List write attempts, the newest first"
  zh: "列出写操作记录，最新的在前"
cli.audit.list.by-plan:
  en: "One entry for each plan"
  zh: "每个计划只显示一条记录"
cli.audit.list.limit:
  en: "The most entries: 50 unless given, 0 for all"
  zh: "最多显示的条数：默认 50，0 表示不限"
cli.audit.list.outcome:
  en: "Only those that ended so"
  zh: "只显示该结果的记录"
cli.audit.list.since:
  en: "From this date, time or span ago, such as 24h"
  zh: "起始日期、时间或时长，如 24h"
cli.audit.list.until:
  en: "Up to this date, time or span ago"
  zh: "截止日期、时间或时长"
cli.auth.about:
  en: "Log in and out, and ask for permissions"
  zh: "登录、登出和申请权限"
cli.auth.login.about:
  en: "Log in by a link, with a token, or as an app"
  zh: "通过链接、令牌或应用身份登录"
cli.auth.login.app-id:
  en: "Log in as this app"
  zh: "以该应用身份登录"
cli.auth.login.app-secret-stdin:
  en: "Read the app's secret from standard input"
  zh: "从标准输入读取应用密钥"
cli.auth.login.device-code:
  en: "Ask after a pending login"
  zh: "查询待批准的登录"
cli.auth.login.scope:
  en: "Scopes to ask for besides the usual ones"
  zh: "在默认权限之外申请的权限"
cli.auth.login.secret-file:
  en: "Read the token or secret from this file"
  zh: "从该文件读取令牌或密钥"
cli.auth.login.with-token:
  en: "Read a token, key or USER:PASSWORD from standard input"
  zh: "从标准输入读取令牌、密钥或 USER:PASSWORD"
cli.auth.logout.about:
  en: "Revoke the login and forget it"
  zh: "撤销并删除登录"
cli.auth.request-permission.about:
  en: "Start a login that adds scopes"
  zh: "发起登录以增加权限"
cli.auth.request-permission.scope:
  en: "Scopes such as assets:write"
  zh: "权限，如 assets:write"
cli.auth.status.about:
  en: "Say whether there is a login"
  zh: "查看是否已登录"
cli.auth.whoami.about:
  en: "Show the identity and its scopes"
  zh: "显示身份及其权限"
cli.config.about:
  en: "Show and change settings"
  zh: "查看和修改设置"
cli.config.get.about:
  en: "Show one setting and where it comes from"
  zh: "显示一项设置及其来源"
cli.config.key:
  en: "The setting"
  zh: "设置项"
cli.config.list.about:
  en: "Show every setting and where it comes from"
  zh: "显示全部设置及其来源"
cli.config.set.about:
  en: "Change a setting"
  zh: "修改设置"
cli.config.set.value:
  en: "The new value, or \"default\""
  zh: "新的值，或 default"
cli.daemon.about:
  en: "Look at or stop the background process"
  zh: "查看或停止后台进程"
cli.daemon.logs.about:
  en: "Show the end of the daemon's log"
  zh: "显示守护进程日志的末尾"
cli.daemon.logs.limit:
  en: "The most lines: 50 unless given, 0 for all"
  zh: "最多显示的行数：默认 50，0 表示不限"
cli.daemon.run.about:
  en: "Run the daemon in the foreground"
  zh: "在前台运行守护进程"
cli.daemon.run.idle:
  en: "Leave after this long with nothing to do"
  zh: "空闲这么久后退出"
cli.daemon.status.about:
  en: "Say whether a daemon is running, without starting one"
  zh: "查看守护进程是否在运行（不会启动它）"
cli.daemon.stop.about:
  en: "Let writes finish, then stop the daemon"
  zh: "等写操作完成后停止守护进程"
cli.job.about:
  en: "Follow work that outlives a command"
  zh: "跟踪命令结束后仍在进行的任务"
cli.job.cancel.about:
  en: "Send nothing more, and report what was done"
  zh: "停止发送，并报告已完成的部分"
cli.job.list.about:
  en: "List jobs, the newest first"
  zh: "列出任务，最新的在前"
cli.job.result.about:
  en: "Print what the job's command would have printed"
  zh: "输出任务对应命令的结果"
cli.job.resume.about:
  en: "Carry on with an interrupted job"
  zh: "继续被中断的任务"
cli.job.status.about:
  en: "Show a job's status and progress"
  zh: "显示任务的状态和进度"
cli.job.id:
  en: "The job"
  zh: "任务 ID"
cli.job.status.wait:
  en: "Wait at most this long for its end"
  zh: "等待任务结束的最长时间"
cli.schema.about:
  en: "Show one command in full, or a row for each"
  zh: "显示一条命令的详情，或每条命令一行"
cli.schema.all:
  en: "A row for each command of the service or group"
  zh: "列出服务或命令组的每条命令"
cli.schema.command:
  en: "A service, a group or a command"
  zh: "服务、命令组或命令"
cli.plan.about:
  en: "Preview several writes, then apply exactly those"
  zh: "预览多个写操作，再原样执行"
cli.plan.apply.about:
  en: "Send a plan, unless its records have changed since"
  zh: "执行计划；若记录此后有变则不执行"
cli.plan.apply.repeat:
  en: "Also send steps of unknown outcome, and those sent lately"
  zh: "同时发送结果未知的步骤和最近已发送过的步骤"
cli.plan.apply.yes:
  en: "Confirm the plan that was previewed"
  zh: "确认执行已预览的计划"
cli.plan.create.about:
  en: "Preview commands as one plan, and save it"
  zh: "把多条命令作为一个计划预览并保存"
cli.plan.create.file:
  en: "A file with one command a line; # starts a comment"
  zh: "每行一条命令的文件；# 之后为注释"
cli.plan.create.step:
  en: "A command; repeatable. A value {{N.path}} is read from the Nth result"
  zh: "一条命令，可重复。值 {{N.path}} 取自第 N 条命令的结果"
cli.plan.delete.about:
  en: "Forget a plan, with all that would undo it"
  zh: "删除计划及其撤销所需的数据"
cli.plan.get.about:
  en: "Show every step, with its changes and its outcome"
  zh: "显示每个步骤及其变更和结果"
cli.plan.id:
  en: "The plan_id of a preview or a write"
  zh: "预览或写操作给出的 plan_id"
cli.plan.list.about:
  en: "List saved and applied plans"
  zh: "列出已保存和已执行的计划"
cli.undo.about:
  en: "Reverse a write, a batch or a plan"
  zh: "撤销写操作、批量操作或计划"
cli.undo.id:
  en: "The meta.plan_id of what was done"
  zh: "已执行操作的 meta.plan_id"
cli.undo.skip-conflicts:
  en: "Leave out steps that have no inverse, or were changed since"
  zh: "跳过无法撤销或此后已被改动的步骤"
cli.undo.yes:
  en: "Confirm the undo; without it, only a preview"
  zh: "确认撤销；否则只做预览"
cli.search.about:
  en: "Find the command for a task"
  zh: "按任务查找命令"
cli.search.limit:
  en: "Rows on a page [default: 5]"
  zh: "每页的行数 [默认：5]"
cli.search.words:
  en: "The task, in English or Chinese"
  zh: "用中文或英文描述的任务"
cli.service.about:
  en: "Add, choose and check services"
  zh: "添加、选择和检查服务"
cli.service.add.about:
  en: "Add a service from its OpenAPI description"
  zh: "根据 OpenAPI 描述添加服务"
cli.service.add.base-url:
  en: "The service's address, in place of the description's"
  zh: "服务地址，取代描述中的地址"
cli.service.add.from:
  en: "A built-in description: assets, snipeit, linkai, github, lark"
  zh: "内置描述：assets、snipeit、linkai、github、lark"
cli.service.add.insecure-http:
  en: "Let credentials travel over plain HTTP"
  zh: "允许通过明文 HTTP 传送凭据"
cli.service.add.name:
  en: "What to call it in commands"
  zh: "在命令中使用的名称"
cli.service.check.about:
  en: "Report skipped operations, paging, reach and login"
  zh: "报告跳过的操作、分页、连通性和登录"
cli.service.check.draft-overlay:
  en: "Write an overlay to start from"
  zh: "生成一份覆盖文件草稿"
cli.service.delete.about:
  en: "Remove a service and its logins from this machine"
  zh: "从本机删除服务及其登录"
cli.service.delete.yes:
  en: "Confirm the removal"
  zh: "确认移除"
cli.service.get.about:
  en: "Show how a service is set up"
  zh: "显示服务的配置"
cli.service.name:
  en: "The service"
  zh: "服务名称"
cli.service.list.about:
  en: "List the services"
  zh: "列出服务"
cli.service.update.about:
  en: "Read the description again, and show what changed"
  zh: "重新读取描述并显示变更"
cli.service.update.dry-run:
  en: "Show the changes without applying them"
  zh: "只显示变更，不应用"
cli.service.update.read:
  en: "Mark a command that only reads, so that it needs no --yes"
  zh: "将只读取数据的命令标记为读操作，使其不再需要 --yes"
cli.service.update.yes:
  en: "Confirm --read"
  zh: "确认 --read"
cli.service.use.about:
  en: "Choose the default service"
  zh: "选择默认服务"
cli.version.about:
  en: "Show the version and the build"
  zh: "显示版本和构建信息"
