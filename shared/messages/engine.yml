batch.duplicate_hint:
  en: "Ask the person. --repeat sends these rows again, and --batch-skip-done leaves them out."
  zh: "请询问用户。--repeat 会再次发送这些行，--batch-skip-done 会略过它们。"
batch.duplicate_rows:
  en: "%{duplicates} of %{total} rows were sent in the last 24 hours by another run, so nothing was sent."
  zh: "%{total} 行中有 %{duplicates} 行在最近 24 小时内已由另一次运行发送过，因此没有发送任何内容。"
batch.earlier_row_failed:
  en: "Not sent, because an earlier row for the same record was not done."
  zh: "未发送：同一记录的前一行没有完成。"
batch.halted:
  en: "Not sent, because the batch had stopped."
  zh: "未发送：批处理已停止。"
batch.invalid_rows:
  en: "%{invalid} of %{total} rows are invalid, so nothing was sent."
  zh: "%{total} 行中有 %{invalid} 行无效，因此未发送任何内容。"
batch.masked_secret:
  en: "This row has *** where a secret was. Put the secret back."
  zh: "该行的机密内容已被替换为 ***。请填回原值。"
batch.more_rows:
  en: "This row's list is longer than the page limit; add --page-limit 0."
  zh: "该行的列表超出了页数上限；请加上 --page-limit 0。"
batch.rows_failed:
  en: "%{undone} of %{total} rows were not done."
  zh: "%{total} 行中有 %{undone} 行未完成。"
batch.run_of_unknowns:
  en: "The batch stopped after %{count} rows in a row whose outcome is unknown."
  zh: "连续 %{count} 行的结果未知，批处理已停止。"
batch.skipped:
  en: "%{skipped} rows had been done already and were not sent again."
  zh: "%{skipped} 行此前已完成，未再次发送。"
daemon.lost_read:
  en: "The daemon went away after part of the result was printed."
  zh: "已输出部分结果后，守护进程退出了。"
daemon.lost_write:
  en: "The daemon went away after it was given this write, which may or may not have been applied."
  zh: "守护进程在收到此写操作后退出，该操作可能已生效，也可能没有。"
daemon.not_stopped:
  en: "The daemon has not stopped. It may be suspended, or finishing a write."
  zh: "守护进程尚未停止。它可能被挂起，或正在完成写操作。"
daemon.running:
  en: "A daemon is running already."
  zh: "已有守护进程在运行。"
gate.confirm:
  en: "\"%{command}\" changes data and was not sent."
  zh: "“%{command}”会修改数据，尚未发送。"
gate.confirm_destructive:
  en: "\"%{command}\" destroys data and was not sent."
  zh: "“%{command}”会删除或销毁数据，尚未发送。"
gate.confirm_plan:
  en: "The plan %{id} changes data and was not applied."
  zh: "计划 %{id} 会修改数据，尚未应用。"
gate.looks_like_read:
  en: "Show the preview to the person, and add --yes once they agree. If this command only reads, they can mark it so for good: %{command}"
  zh: "请把预览给用户看，经其同意后加上 --yes。如果此命令只读取数据，用户可以将其永久标记为读操作：%{command}"
gate.outside_scope:
  en: "--scope does not allow %{scopes}."
  zh: "--scope 未允许 %{scopes}。"
gate.plan_hint:
  en: "Show the preview to the person, and run the suggestion once they agree. It sends exactly what is shown."
  zh: "请向用户展示预览，对方同意后再运行建议的命令。它只会发送所展示的内容。"
gate.read_only:
  en: "YUAN_READ_ONLY is set, so no write is sent."
  zh: "已设置 YUAN_READ_ONLY，不会发送写操作。"
internal.bug:
  en: "yuan has a fault: %{cause}"
  zh: "yuan 内部错误：%{cause}"
job.cancelled:
  en: "The job was cancelled."
  zh: "任务已取消。"
job.goes_on:
  en: "The job %{id} has not finished, and is not cancelled."
  zh: "任务 %{id} 尚未完成，也未被取消。"
job.needs_token:
  en: "This job ran on a token from the environment, which is never stored. Set %{variable} again."
  zh: "该任务使用环境变量中的令牌，而这类令牌不会被保存。请重新设置 %{variable}。"
job.no_daemon:
  en: "No daemon is running, so the job works only during: yuan job resume %{id}"
  zh: "没有守护进程，任务仅在此命令运行期间执行：yuan job resume %{id}"
job.result_lost:
  en: "The job %{id} ended, and its result could not be stored. The audit log has each write that it sent."
  zh: "任务 %{id} 已结束，但其结果未能保存。它发送的每个写操作都记录在审计日志中。"
job.still_queued:
  en: "The job %{id} is queued behind other jobs. It has not started, and is not cancelled."
  zh: "任务 %{id} 正在其他任务之后排队，尚未开始，也未被取消。"
job.unfinished:
  en: "The job %{id} has not finished."
  zh: "任务 %{id} 尚未完成。"
job.unknown:
  en: "There is no job %{id}."
  zh: "任务 %{id} 不存在。"
job.would_lose_secret:
  en: "This command's reply may hold a secret, which is never stored. Run it without --async."
  zh: "此命令的响应可能含有机密内容，而机密内容不会被保存。请去掉 --async 后运行。"
lookup.ambiguous:
  en: "\"%{value}\" matches %{count} records of %{kind}."
  zh: "“%{value}”在 %{kind} 中匹配到 %{count} 条记录。"
lookup.digits_ambiguous:
  en: "\"%{value}\" could be an ID, and is also the %{key} of another record of %{kind}."
  zh: "“%{value}”可能是 ID，同时也是 %{kind} 中另一条记录的 %{key}。"
lookup.digits_hint:
  en: "Say which is meant: %{id} or %{name}."
  zh: "请指明是哪一个：%{id} 或 %{name}。"
lookup.digits_unchecked:
  en: "Nothing was sent, since yuan could not check whether %{value} names another record. If it is an ID, write %{id}."
  zh: "未发送任何内容：yuan 无法确认 %{value} 是否指向另一条记录。如果它是 ID，请写作 %{id}。"
lookup.no_match:
  en: "\"%{value}\" matches no record of %{kind}."
  zh: "“%{value}”在 %{kind} 中没有匹配的记录。"
network.interrupted:
  en: "The connection to %{host} broke: %{cause}."
  zh: "与 %{host} 的连接中断：%{cause}。"
network.proxy_unreachable:
  en: "%{host} cannot be reached through the proxy %{proxy}: %{cause}."
  zh: "无法通过代理 %{proxy} 连接 %{host}：%{cause}。"
network.silent:
  en: "%{host} was silent for %{seconds} seconds."
  zh: "%{host} 在 %{seconds} 秒内没有响应。"
network.timeout:
  en: "The command did not finish within --timeout."
  zh: "命令未能在 --timeout 限定的时间内完成。"
network.tls:
  en: "No secure connection to %{host} could be made: %{cause}."
  zh: "无法与 %{host} 建立安全连接：%{cause}。"
network.unreachable:
  en: "%{host} cannot be reached: %{cause}."
  zh: "无法连接 %{host}：%{cause}。"
paging.bad_cursor:
  en: "--page-cursor must be copied from meta.next."
  zh: "--page-cursor 必须从 meta.next 原样复制。"
paging.cut_short:
  en: "The list stops after %{rows} rows, since the next page could not be read."
  zh: "列表在 %{rows} 行后中断：无法读取下一页。"
paging.cut_short_of_total:
  en: "The list stops after %{rows} of its %{total} rows, since the next page could not be read."
  zh: "列表共 %{total} 行，在 %{rows} 行后中断：无法读取下一页。"
paging.endless:
  en: "The service gave %{pages} empty pages in a row and still names another."
  zh: "服务连续返回 %{pages} 个空页，却仍给出下一页。"
paging.expired:
  en: "The service no longer has the list as it was when reading began."
  zh: "服务已不再保留开始读取时的列表状态。"
paging.fewer_than_total:
  en: "The service counts %{total} rows but gave %{rows}."
  zh: "服务声称有 %{total} 行，但只返回了 %{rows} 行。"
paging.foreign_link:
  en: "The service points to another origin, %{origin}, which is not followed."
  zh: "服务指向了另一个来源 %{origin}，不会跟随。"
paging.from_zero:
  en: "The service counts its pages from 0, so the first page was missed."
  zh: "服务的页码从 0 开始，因此遗漏了第一页。"
paging.incomplete:
  en: "The service says that its answer is incomplete (\"%{field}\")."
  zh: "服务声明其结果不完整（“%{field}”）。"
paging.key_repeats:
  en: "%{rows} rows came on more than one page, so others may have come on none."
  zh: "有 %{rows} 行出现在多个页中，因此其他行可能被遗漏。"
paging.limit_reached:
  en: "The list goes on past the default limit of %{pages} pages, and this output could not show that."
  zh: "列表超出默认的 %{pages} 页上限，而此输出形式无法体现这一点。"
paging.may_be_capped:
  en: "The service does not say whether these %{rows} rows are all, and names no way to ask for more."
  zh: "服务没有说明这 %{rows} 行是否为全部，也没有给出获取更多数据的方式。"
paging.may_go_on:
  en: "The service does not say whether more rows follow; --page-all reads to the end."
  zh: "服务没有说明后面是否还有数据；用 --page-all 可读到末尾。"
paging.not_with_write:
  en: "A write that is paged can be neither a job nor a batch, nor have an idempotency key."
  zh: "分页的写操作不能作为任务或批处理运行，也不能使用幂等键。"
paging.total:
  en: "%{total} rows in all."
  zh: "共 %{total} 行。"
paging.more_rows:
  en: "More rows exist; --page-all --page-limit 0 reads them."
  zh: "还有更多数据；用 --page-all --page-limit 0 可全部读取。"
paging.more_pages:
  en: "More rows exist (page %{page} of %{pages}, %{total} rows in all); --page-all --page-limit 0 reads them."
  zh: "还有更多数据（第 %{page}/%{pages} 页，共 %{total} 行）；用 --page-all --page-limit 0 可全部读取。"
paging.no_cursor:
  en: "The page is full, and the reply does not say where the next begins."
  zh: "本页已满，但响应没有说明下一页从何处开始。"
paging.no_rows:
  en: "Rows were asked for, and the reply holds no list that can be recognised."
  zh: "请求的是若干行数据，但响应中没有可识别的列表。"
paging.not_a_page:
  en: "A later page was not a list."
  zh: "后续某一页不是列表。"
paging.same_page:
  en: "The service says that more rows exist, but gives the same page again."
  zh: "服务声称还有更多数据，却重复返回同一页。"
paging.total_changed:
  en: "The list changed from %{before} to %{now} rows while it was being read."
  zh: "读取期间列表从 %{before} 行变为 %{now} 行。"
paging.unclear:
  en: "The reply's \"%{field}\" speaks of more rows, but not of how to get them."
  zh: "响应中的“%{field}”表明还有更多数据，但没有说明如何获取。"
plan.bad_placeholder:
  en: "%{text} must name an earlier command of the plan that is no batch."
  zh: "%{text} 必须指向计划中更早的、非批量的命令。"
plan.cannot_carry:
  en: "This update replaces the whole record, and the present value of %{names} cannot be read back in a form that can be written. Nothing was sent."
  zh: "此更新会替换整条记录，而 %{names} 的当前值无法以可写入的形式读回。没有发送任何内容。"
plan.cannot_carry_hint:
  en: "Give these fields too, or give the whole body with --data or --file."
  zh: "请同时给出这些字段，或用 --data、--file 给出完整的请求体。"
plan.changed_since:
  en: "These fields have changed since the step was applied: %{fields}."
  zh: "该步骤应用之后，这些字段已被改动：%{fields}。"
plan.conflicts:
  en: "%{count} of %{total} steps cannot be undone, since their records have changed or cannot be read. Nothing was sent."
  zh: "%{total} 个步骤中有 %{count} 个无法撤销，因为其记录已被改动或无法读取。没有发送任何内容。"
plan.duplicate_steps:
  en: "%{count} of this plan's steps were sent lately by another command, so nothing was sent."
  zh: "此计划中有 %{count} 个步骤最近已由其他命令发送过，因此没有发送任何内容。"
plan.earlier_command_failed:
  en: "Not sent, because an earlier command of the plan was not done."
  zh: "未发送，因为计划中更早的命令没有完成。"
plan.inputs_not_kept:
  en: "This step's secrets or uploads are not kept any more. Run its command again."
  zh: "该步骤的机密或上传内容已不再保留。请重新运行其命令。"
plan.irreversible:
  en: "%{count} of %{total} steps have no known inverse, or an unknown outcome. Nothing was sent."
  zh: "%{total} 个步骤中有 %{count} 个没有已知的逆操作，或结果未知。没有发送任何内容。"
plan.is_a_read:
  en: "\"%{command}\" only reads, and a plan is made of writes. Run it first, and put its result in the line."
  zh: "“%{command}”只读取数据，而计划由写操作组成。请先运行它，再把结果写入该行。"
plan.left_out:
  en: "%{count} steps were left as they are."
  zh: "%{count} 个步骤保持原样，未撤销。"
plan.moved:
  en: "The plan is for %{service} at %{address}, which has since been moved or deleted."
  zh: "该计划针对位于 %{address} 的 %{service}，而该服务此后已迁移或被删除。"
plan.no_such_result:
  en: "The earlier command's result has no value for %{text}."
  zh: "更早命令的结果中没有 %{text} 对应的值。"
plan.not_applied:
  en: "The plan %{id} has not been applied, so there is nothing to undo."
  zh: "计划 %{id} 尚未应用，无可撤销。"
plan.not_saved:
  en: "The plan could not be saved (%{cause}), so only the command itself can be confirmed."
  zh: "计划无法保存（%{cause}），因此只能直接确认该命令。"
plan.old_version:
  en: "The row is from version %{exported} of its record, which is now at version %{now}. Export it again."
  zh: "该行导出自记录的第 %{exported} 版，而记录现在已是第 %{now} 版。请重新导出。"
plan.placeholder_in_cell:
  en: "A cell looks like a placeholder, in a batch whose line has one. Give that batch's value another way."
  zh: "批量命令所在行含有占位符，而某个单元格看起来也像占位符。请改用其他方式给出该值。"
plan.record_gone:
  en: "The record has been deleted since."
  zh: "该记录此后已被删除。"
plan.running:
  en: "The plan %{id} is being applied."
  zh: "计划 %{id} 正在应用中。"
plan.stale:
  en: "The record \"%{record}\" of step %{step} has changed since the preview, so the plan stopped."
  zh: "第 %{step} 步的记录“%{record}”在预览之后已被改动，计划已停止。"
plan.superseded:
  en: "The plan %{id} was stale, and a fresh preview has replaced it."
  zh: "计划 %{id} 已过时，并已被新的预览取代。"
plan.trial_failed:
  en: "The service's trial of step %{step} did not pass: %{cause}"
  zh: "服务对第 %{step} 步的试运行未通过：%{cause}"
plan.unknown:
  en: "There is no plan %{id}."
  zh: "没有计划 %{id}。"
plan.unread:
  en: "A record could not be read (%{cause}), so its step is unchecked."
  zh: "有记录无法读取（%{cause}），因此其步骤未经核对。"
plan.will_carry:
  en: "This update replaces the whole record, so its other fields will be read and sent along."
  zh: "此更新会替换整条记录，因此会先读取其他字段并一同发送。"
reply.accepted:
  en: "The service has accepted the request (202), and has not finished the work."
  zh: "服务已接受请求（202），但尚未完成处理。"
reply.bad_line:
  en: "Line %{line} of the reply is not JSON."
  zh: "响应的第 %{line} 行不是 JSON。"
reply.bad_stream:
  en: "The stream of events is invalid: %{cause}."
  zh: "事件流无效：%{cause}。"
reply.goes_on:
  en: "The service names a next page, so this record is only a part of the answer."
  zh: "服务给出了下一页，因此这条记录只是结果的一部分。"
reply.masked:
  en: "The reply held the caller's credential, which is shown as ***."
  zh: "响应中含有调用者的凭据，已显示为 ***。"
reply.not_found_anonymous:
  en: "No credential was sent, and some services hide what is private. Log in, or check the ID."
  zh: "未发送凭据，而有些服务会隐藏私有内容。请登录或检查 ID。"
reply.not_json:
  en: "The reply (%{kind}) is not JSON. It starts: %{start}"
  zh: "响应（%{kind}）不是 JSON。开头为：%{start}"
reply.not_ready:
  en: "The service has accepted the request (202), and has no rows yet."
  zh: "服务已接受请求（202），但数据尚未就绪。"
reply.not_text:
  en: "The reply (%{kind}) is not text in the charset that it names."
  zh: "响应（%{kind}）不是其声明字符集的文本。"
reply.not_text_hint:
  en: "Save it with --out FILE."
  zh: "请用 --out FILE 保存。"
reply.redirect_loop:
  en: "%{url} redirects without end."
  zh: "%{url} 无休止地重定向。"
reply.redirected:
  en: "%{service} redirects to %{target}, which is not followed."
  zh: "%{service} 重定向到 %{target}，不会跟随。"
reply.refused:
  en: "%{service} says: %{said}"
  zh: "%{service} 返回：%{said}"
reply.stream_cut:
  en: "The stream ended before it was complete."
  zh: "数据流在完成前中断。"
reply.stream_failed:
  en: "The service failed in mid-stream: %{said}"
  zh: "服务在传输中途出错：%{said}"
reply.warning:
  en: "The service warns: %{said}"
  zh: "服务警告：%{said}"
step.end_counted:
  en: "The list has ended: all the rows or pages that the service counts are read."
  zh: "列表已结束：已读完服务给出的总行数或总页数。"
step.end_declared:
  en: "The list has ended: the description says so."
  zh: "列表已结束：接口描述如此声明。"
step.end_empty:
  en: "The list has ended: a page was empty."
  zh: "列表已结束：读到了空页。"
step.end_no_cursor:
  en: "The list has ended: the reply names no next page."
  zh: "列表已结束：响应没有给出下一页。"
step.end_repeated:
  en: "The list has ended: a page came again, and no more was promised."
  zh: "列表已结束：同一页再次出现，且服务未表示还有更多。"
step.end_said:
  en: "The list has ended: the reply says that no page follows."
  zh: "列表已结束：响应表明没有下一页。"
step.end_short:
  en: "The list has ended: a page had room for more rows than it held."
  zh: "列表已结束：某一页的行数少于其可容纳的行数。"
step.record_declared:
  en: "The reply is one record: the description puts it at \"%{path}\"."
  zh: "响应是一条记录：接口描述指明它位于“%{path}”。"
step.record_whole:
  en: "The reply is one record: nothing shows it to be a list or a wrapper."
  zh: "响应是一条记录：没有迹象表明它是列表或包装。"
step.record_wrapped:
  en: "The reply is one record, at \"%{path}\": all around it is a known wrapper."
  zh: "响应是一条记录，位于“%{path}”：其余部分都是已知的包装字段。"
step.rows_bare:
  en: "The reply is a list: it is an array."
  zh: "响应是列表：它本身是数组。"
step.rows_declared:
  en: "The reply is a list: the description puts its rows at \"%{path}\"."
  zh: "响应是列表：接口描述指明数据行位于“%{path}”。"
step.rows_found:
  en: "The reply is a list: \"%{path}\" is an array in a wrapper."
  zh: "响应是列表：“%{path}”是包装中的数组。"
step.rows_in_lines:
  en: "The reply is a list: each of its lines is JSON."
  zh: "响应是列表：它的每一行都是 JSON。"
step.rows_left_out:
  en: "The reply is an empty list: it is a list's wrapper without rows."
  zh: "响应是空列表：它是不含数据行的列表包装。"
value.too_deep:
  en: "The input nests too deeply: a body or a row may use %{most} of the limit of %{limit} levels."
  zh: "输入的嵌套过深：请求体或一行数据最多可用 %{limit} 层限制中的 %{most} 层。"
reply.too_deep:
  en: "The reply nests more deeply than the limit of %{limit} levels allows."
  zh: "响应的嵌套超出 %{limit} 层的限制。"
reply.too_large:
  en: "The reply is larger than the limit of %{limit}."
  zh: "响应超过 %{limit} 的限制。"
reply.work_failed:
  en: "The service's work failed: %{said}"
  zh: "服务端任务失败：%{said}"
setting.invalid:
  en: "%{name} is invalid: %{cause}."
  zh: "%{name} 无效：%{cause}。"
state.damaged:
  en: "%{path} is damaged: %{cause}."
  zh: "%{path} 已损坏：%{cause}。"
state.demo_read_only:
  en: "The demo's folder cannot be written, so the demo can only be read."
  zh: "演示数据目录不可写，因此演示服务只能读取。"
state.no_home:
  en: "There is no home folder to keep state in."
  zh: "没有可用于保存状态的主目录。"
state.too_new:
  en: "%{path} was written by a newer yuan."
  zh: "%{path} 由更新版本的 yuan 写入。"
state.unavailable:
  en: "%{path} cannot be used: %{cause}."
  zh: "无法使用 %{path}：%{cause}。"
step.awaiting_login:
  en: "Waiting for one more poll of the pending login."
  zh: "正在等待待批准登录的下一次轮询。"
step.job:
  en: "Running as the job %{id}."
  zh: "正在作为任务 %{id} 运行。"
step.refreshing:
  en: "Renewing the token."
  zh: "正在续期令牌。"
step.reply:
  en: "%{method} %{url} gave %{status} in %{ms} ms."
  zh: "%{method} %{url} 返回 %{status}，用时 %{ms} 毫秒。"
step.request:
  en: "%{method} %{url}"
  zh: "%{method} %{url}"
step.retry:
  en: "Trying %{url} again in %{ms} ms."
  zh: "%{ms} 毫秒后重试 %{url}。"
step.waiting:
  en: "The service's work is %{state}."
  zh: "服务端任务状态：%{state}。"
value.bad_url:
  en: "The request's address is invalid: %{cause}."
  zh: "请求地址无效：%{cause}。"
value.field_conflict:
  en: "The field %{path} does not fit the rest of the body."
  zh: "字段 %{path} 与请求体的其余部分冲突。"
value.forbidden_header:
  en: "%{name} cannot be set: it would change the operation, its address or its caller."
  zh: "不能设置 %{name}：它会改变操作、地址或调用者。"
value.missing:
  en: "Missing: %{names}."
  zh: "缺少：%{names}。"
value.missing_body:
  en: "This command needs a body: give --file, --stdin or --data."
  zh: "此命令需要请求体：请提供 --file、--stdin 或 --data。"
value.not_a_choice:
  en: "%{name} cannot be \"%{value}\". The choices are: %{choices}."
  zh: "%{name} 不能是“%{value}”。可选值：%{choices}。"
value.not_a_header:
  en: "%{name} cannot be sent as a header."
  zh: "%{name} 不能作为请求头发送。"
value.not_boolean:
  en: "%{name} must be true or false, not \"%{value}\"."
  zh: "%{name} 必须是 true 或 false，而不是“%{value}”。"
value.not_integer:
  en: "%{name} must be a whole number, not \"%{value}\"."
  zh: "%{name} 必须是整数，而不是“%{value}”。"
value.not_number:
  en: "%{name} must be a number, not \"%{value}\"."
  zh: "%{name} 必须是数字，而不是“%{value}”。"
value.not_object:
  en: "%{name} must be a JSON object; or give its parts as --field %{field}.NAME=VALUE."
  zh: "%{name} 必须是 JSON 对象；也可用 --field %{field}.NAME=VALUE 逐项提供。"
value.not_text:
  en: "%{name} must be text, not %{value}."
  zh: "%{name} 必须是文本，而不是 %{value}。"
value.odd_path:
  en: "%{name} cannot be \"%{value}\": it would address something else."
  zh: "%{name} 不能是“%{value}”：它会指向别的对象。"
value.unsafe:
  en: "%{field} holds the hidden character %{code_point}."
  zh: "%{field} 含有隐藏字符 %{code_point}。"
write.answer_unclear:
  en: "%{method} %{url} was answered with %{status} (%{said}), so it may or may not have been applied."
  zh: "%{method} %{url} 得到的响应是 %{status}（%{said}），可能已生效，也可能没有。"
write.applied_hint:
  en: "The write was applied. Do not send it again; its result is in error.record."
  zh: "写操作已生效，请勿再次发送；结果见 error.record。"
write.applied_timeout:
  en: "The write was applied, but --timeout ran out before its work ended."
  zh: "写操作已生效，但其后续工作未能在 --timeout 内结束。"
write.diff_of_action:
  en: "This is an action: diff lists the fields that it is sent, which may not be the ones that it changes."
  zh: "这是一个操作：diff 列出的是发送的字段，未必是实际会改变的字段。"
write.duplicate_pending:
  en: "The same request has been in flight since %{at}."
  zh: "相同的请求自 %{at} 起仍在进行中。"
write.duplicate_succeeded:
  en: "The same request succeeded at %{at}."
  zh: "相同的请求已于 %{at} 成功。"
write.duplicate_unknown:
  en: "The same request was sent at %{at}, and its outcome is unknown."
  zh: "相同的请求已于 %{at} 发送，结果未知。"
write.key_reused:
  en: "This idempotency key was used for another request, or by another identity."
  zh: "该幂等键已用于其他请求，或已被其他身份使用。"
write.outcome_unknown:
  en: "%{method} %{url} was sent but not answered, so it may or may not have been applied."
  zh: "%{method} %{url} 已发送但未得到答复，可能已生效，也可能没有。"
write.raw_refused:
  en: "The service did not apply this write."
  zh: "服务未执行此写操作。"
write.result_not_kept:
  en: "The result was not kept: it was a stream, too large, or may hold a secret."
  zh: "结果未被保存：它是数据流、过大，或可能含有机密内容。"
network.no_sockets:
  en: "yuan cannot make a local socket pair, which a sandbox may forbid: %{cause}."
  zh: "yuan 无法创建本地套接字对，可能被沙箱禁止：%{cause}。"
network.silent_hint:
  en: "The service is stuck or overloaded. Try again later, or ask for less at a time."
  zh: "服务卡住或过载。请稍后重试，或减少单次请求的数据量。"
value.not_date:
  en: "%{name} must be a date such as 2026-01-31, not \"%{value}\"."
  zh: "%{name} 必须是形如 2026-01-31 的日期，而不是“%{value}”。"
write.unknown_hint:
  en: "The service may have applied this write before it failed. Read the record before you send it again."
  zh: "服务在出错前可能已执行此写操作。再次发送前请先读取该记录。"
