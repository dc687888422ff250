hint.identity_changed:
  en: "Log in as that identity again and resume the job, or cancel it and run its command again."
  zh: "请以原身份重新登录并恢复任务，或取消任务后重新运行其命令。"
hint.irreversible:
  en: "--skip-conflicts undoes only the other steps. An overlay can declare an inverse with x-yuan-undo."
  zh: "--skip-conflicts 只撤销其余步骤。可在 overlay 中用 x-yuan-undo 声明逆操作。"
hint.list_incomplete:
  en: "--allow-partial accepts the rows that can be read. If the list is whole, declare how it ends with x-yuan-paging in an overlay."
  zh: "--allow-partial 可接受已能读取的行。如果列表其实完整，请在 overlay 中用 x-yuan-paging 声明它如何结束。"
hint.plan_stale:
  en: "Show the person the fresh preview, which is the plan in error.plan_id, and apply that if they agree."
  zh: "请向用户展示新的预览（即 error.plan_id 所指的计划），对方同意后再应用该计划。"
hint.refused:
  en: "Read the service's message, and check the command's inputs with --help."
  zh: "请阅读服务返回的消息，并用 --help 核对命令的输入。"
hint.not_found:
  en: "Take the ID from a list; never guess one."
  zh: "请从列表中获取 ID，不要猜测。"
hint.conflict:
  en: "This clashes with the record's state or with another record; read them before trying again."
  zh: "此操作与该记录的状态或其他记录冲突；请先读取再重试。"
hint.server_error:
  en: "The fault is the service's. After a write, read the record before trying again."
  zh: "这是服务端的故障。若是写操作，请先读取记录再重试。"
hint.invalid_reply:
  en: "Check the service's address with: yuan service check"
  zh: "请检查服务地址：yuan service check"
hint.list_changed:
  en: "Read it again when the list is quiet, or accept gaps with --allow-partial."
  zh: "请在列表稳定时重新读取，或用 --allow-partial 接受可能的缺漏。"
hint.paging_unknown:
  en: "Declare the paging with x-yuan-paging in an overlay; \"yuan service check --draft-overlay FILE\" drafts one."
  zh: "请在覆盖文件中用 x-yuan-paging 声明分页方式；“yuan service check --draft-overlay FILE”可生成草稿。"
hint.foreign_origin:
  en: "If the service has moved, add it again under its new address."
  zh: "若服务已迁移，请用新地址重新添加。"
hint.undo_conflict:
  en: "Somebody has changed these records since. --skip-conflicts undoes only the other steps."
  zh: "这些记录此后已被改动。--skip-conflicts 只撤销其余步骤。"
hint.unknown_plan:
  en: "A preview is kept for 24 hours, and an applied plan for 30 days."
  zh: "预览保留 24 小时，已应用的计划保留 30 天。"
hint.work_failed:
  en: "error.details has the service's last report."
  zh: "服务最后的报告见 error.details。"
hint.rows_failed:
  en: "Fix error.failed_file and feed it back, or run the same command again: rows that are done are not resent."
  zh: "请修正 error.failed_file 后重新提交，或再次运行同一命令：已完成的行不会重发。"
hint.cancelled:
  en: "Run the same command again to do the rest."
  zh: "再次运行同一命令即可完成剩余部分。"
hint.unknown_command:
  en: "Find the command with: yuan search WORDS"
  zh: "请这样查找命令：yuan search 关键词"
hint.unknown_flag:
  en: "See --help for the flags; --param and --field pass what the description leaves out."
  zh: "--help 会列出全部选项；描述中没有的参数可用 --param 和 --field 传递。"
hint.missing_argument:
  en: "--help shows what the command needs."
  zh: "--help 会说明命令需要哪些内容。"
hint.invalid_value:
  en: "--help shows what each value may be."
  zh: "--help 会说明各个值的取值范围。"
hint.invalid_file:
  en: "Check the file's path and contents."
  zh: "请检查文件的路径和内容。"
hint.invalid_description:
  en: "It must be an OpenAPI 2.0, 3.0 or 3.1 document, in JSON or YAML."
  zh: "必须是 JSON 或 YAML 格式的 OpenAPI 2.0、3.0 或 3.1 文档。"
hint.invalid_overlay:
  en: "Correct the line that the message names."
  zh: "请修正消息指出的那一行。"
hint.too_large:
  en: "Split the input, ask for smaller pages, or download with --out FILE."
  zh: "请拆分输入、减小每页数量，或用 --out FILE 下载。"
hint.unsafe_character:
  en: "Type the value again, or remove such characters with --strip-unsafe."
  zh: "请重新输入该值，或用 --strip-unsafe 去除这类字符。"
hint.already_exists:
  en: "Use the one that exists, or choose another name."
  zh: "请使用已有的，或换一个名称。"
hint.jq_syntax:
  en: "The filter is given the whole envelope, as in --jq '.data[].id'. In PowerShell, use --jq-file."
  zh: "过滤器作用于整个信封，例如 --jq '.data[].id'。在 PowerShell 中请用 --jq-file。"
hint.jq_failed:
  en: "The filter is given the whole envelope; run the command without --jq to see its shape."
  zh: "过滤器作用于整个信封；去掉 --jq 运行即可查看其结构。"
hint.jq_limit:
  en: "Bound the filter's recursion or output, or allow more time with --timeout."
  zh: "请限制过滤器的递归或输出，或用 --timeout 放宽时间。"
hint.page_limit:
  en: "--page-limit 0 reads every page; --page-limit N accepts a partial result."
  zh: "--page-limit 0 读取所有页；--page-limit N 表示接受部分结果。"
hint.no_match:
  en: "Names match exactly. Choose from error.candidates, or search the list."
  zh: "名称须完全一致。请从 error.candidates 中选择，或在列表中搜索。"
hint.ambiguous_match:
  en: "Ask which of error.candidates is meant, then give its ID."
  zh: "请确认指的是 error.candidates 中的哪一个，再提供其 ID。"
hint.idempotency_key_reused:
  en: "Use a new key for a new request."
  zh: "新的请求请使用新的幂等键。"
hint.invalid_rows:
  en: "Fix error.bad_rows, or send the rest with --batch-skip-invalid."
  zh: "请修正 error.bad_rows，或用 --batch-skip-invalid 发送其余行。"
hint.unknown_job:
  en: "Jobs are kept for 7 days after they end."
  zh: "任务结束后保留 7 天。"
hint.job_unfinished:
  en: "Wait for it, then ask for the result again."
  zh: "请等待任务完成后再获取结果。"
hint.no_service:
  en: "Add one with \"yuan service add NAME --base-url URL\", or try the sample company with \"yuan demo org users\"."
  zh: "请用“yuan service add NAME --base-url URL”添加服务，或用“yuan demo org users”试用示例公司。"
hint.unknown_service:
  en: "Add it with: yuan service add NAME --base-url URL"
  zh: "请这样添加：yuan service add NAME --base-url URL"
hint.invalid_setting:
  en: "Correct the setting that the message names."
  zh: "请修正消息指出的设置。"
hint.insecure_http:
  en: "Use an https address. On a network that you trust, add the service again with --insecure-http."
  zh: "请使用 https 地址。若网络可信，可加 --insecure-http 重新添加服务。"
hint.state_unavailable:
  en: "Make the folder writable, free some disk space, or point YUAN_HOME at another folder."
  zh: "请让该目录可写、释放磁盘空间，或将 YUAN_HOME 指向其他目录。"
hint.state_damaged:
  en: "Nothing was deleted. Restore the file from a backup, or move it aside to start it afresh."
  zh: "未删除任何内容。请从备份恢复该文件，或将其移走以重新开始。"
hint.state_too_new:
  en: "Use the newer yuan; the file was left as it is."
  zh: "请使用较新版本的 yuan；该文件未被改动。"
hint.credential_store:
  en: "Unlock the keychain, or run this in the desktop session. With YUAN_KEYRING=file, a new login is kept in a private file."
  zh: "请解锁钥匙串，或在桌面会话中运行。设置 YUAN_KEYRING=file 后，新的登录会保存在私有文件中。"
hint.other_keychain:
  en: "Stop that daemon with \"yuan daemon stop\", or set YUAN_NO_DAEMON=1."
  zh: "请用“yuan daemon stop”停止该守护进程，或设置 YUAN_NO_DAEMON=1。"
hint.login_unsupported:
  en: "Log in with --with-token, or set up device login with: yuan service update NAME --issuer URL --client-id ID"
  zh: "请用 --with-token 登录，或这样配置设备登录：yuan service update NAME --issuer URL --client-id ID"
hint.upgrade_unavailable:
  en: "Install the new release the way that this one was installed."
  zh: "请按当前版本的安装方式安装新版本。"
hint.upgrade_rejected:
  en: "Nothing was changed. Try again later, or tell whoever publishes the release."
  zh: "未做任何更改。请稍后重试，或通知发布者。"
hint.not_logged_in:
  en: "Log in, then run the command again."
  zh: "请登录后再次运行该命令。"
hint.token_rejected:
  en: "Log in again."
  zh: "请重新登录。"
hint.login_pending:
  en: "Show verification_url to the person, end your turn, and run the command again once they have approved."
  zh: "请把 verification_url 交给用户并结束本轮，待其批准后再次运行该命令。"
hint.login_denied:
  en: "Ask the person before starting another login."
  zh: "再次发起登录前，请先询问用户。"
hint.login_expired:
  en: "Start a new login."
  zh: "请重新发起登录。"
hint.login_failed:
  en: "Check the client ID, the secret and the scopes."
  zh: "请检查客户端 ID、密钥和权限范围。"
hint.missing_scope:
  en: "Run the suggestion, show its link to the person, and run the command again once they have approved."
  zh: "请运行建议的命令，把链接交给用户，待其批准后再次运行本命令。"
hint.role_forbids:
  en: "Another login will not help. An administrator must change the account's role, or do this themselves."
  zh: "重新登录无济于事。需由管理员调整该账号的角色，或由其亲自操作。"
hint.forbidden:
  en: "This account or token may not do this. Ask for the permission, or use another login with --as."
  zh: "该账号或令牌无权执行此操作。请申请权限，或用 --as 切换登录。"
hint.read_only:
  en: "Only whoever set YUAN_READ_ONLY should lift it."
  zh: "只有设置 YUAN_READ_ONLY 的人才应解除它。"
hint.outside_scope:
  en: "--scope narrows a call, and --yes cannot widen it."
  zh: "--scope 用于收窄调用范围，--yes 无法将其放宽。"
hint.rate_limited:
  en: "Wait retry_after seconds, or add --async to let a job do the waiting."
  zh: "请等待 retry_after 秒，或加 --async 让任务代为等待。"
hint.unreachable:
  en: "Check the address, the network and the proxy variables with: yuan doctor"
  zh: "请检查地址、网络和代理变量：yuan doctor"
hint.tls:
  en: "For a private certificate authority, point SSL_CERT_FILE at its certificate."
  zh: "若使用私有证书颁发机构，请将 SSL_CERT_FILE 指向其证书。"
hint.timeout:
  en: "Allow more time with --timeout, or add --async to run it as a job."
  zh: "请用 --timeout 放宽时间，或加 --async 作为任务运行。"
hint.interrupted:
  en: "If retryable is true, run the command again."
  zh: "若 retryable 为 true，可再次运行该命令。"
hint.unavailable:
  en: "The service is down or overloaded; try again later."
  zh: "服务不可用或过载；请稍后重试。"
hint.outcome_unknown:
  en: "Do not send it again yet. The suggestion reads what became of it."
  zh: "先不要重发。建议的命令可查明其结果。"
hint.bug:
  en: "Please report this, with the command and the output of: yuan version"
  zh: "请反馈此问题，并附上命令及 yuan version 的输出。"
hint.confirmation_required:
  en: "Show the preview to the person, and run the suggestion once they agree."
  zh: "请向用户展示预览，对方同意后再运行建议的命令。"
hint.duplicate_write:
  en: "See error.earlier. Add --repeat only if the person wants it done twice."
  zh: "见 error.earlier。仅当用户确实要再执行一次时才加 --repeat。"
hint.file_exists:
  en: "Choose another name, or add --yes to replace the file."
  zh: "请换一个文件名，或加 --yes 覆盖该文件。"
