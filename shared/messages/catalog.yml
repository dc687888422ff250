catalog.action_does_nothing:
  en: "%{file}, line %{line}: an action needs exactly one of update, copy and remove"
  zh: "%{file} 第 %{line} 行：每个 action 须且仅须包含 update、copy、remove 之一"
catalog.broken_reference:
  en: "the reference %{reference} leads nowhere"
  zh: "引用 %{reference} 没有目标"
catalog.command_taken:
  en: "%{file}, line %{line}: the command \"%{name}\" clashes with another x-yuan-command; a name can be one command or a group, not both"
  zh: "%{file} 第 %{line} 行：命令“%{name}”与另一个 x-yuan-command 冲突；一个名称只能是一条命令或一个分组"
catalog.copy_matches_many:
  en: "%{file}, line %{line}: copy must match one value, but %{target} matches several"
  zh: "%{file} 第 %{line} 行：copy 只能匹配一个值，而 %{target} 匹配了多个"
catalog.foreign_reference:
  en: "%{reference} was not read: a description may refer only to its own origin, and only a local file to other files"
  zh: "未读取 %{reference}：描述文件只能引用同源地址，只有本地文件才能引用其他文件"
catalog.held_login:
  en: "it changes how the service logs in or how its token is sent"
  zh: "它改变了服务的登录方式或令牌的发送方式"
catalog.held_origin:
  en: "it sends \"%{command}\" to a new address, %{origin}"
  zh: "它把“%{command}”发往新的地址 %{origin}"
catalog.held_risk:
  en: "it lowers the risk of \"%{command}\" from %{from} to %{to}"
  zh: "它把“%{command}”的风险从 %{from} 降为 %{to}"
catalog.held_trial:
  en: "it has previews of \"%{command}\" send the write as a trial (x-yuan-dry-run)"
  zh: "它使“%{command}”的预览以试运行方式发送写请求（x-yuan-dry-run）"
catalog.held_undo:
  en: "it changes how \"%{command}\" is undone (x-yuan-undo)"
  zh: "它改变了“%{command}”的撤销方式（x-yuan-undo）"
catalog.ignored_extension:
  en: "%{name} at %{place} was ignored; did you mean %{choices}?"
  zh: "已忽略 %{place} 处的 %{name}；是否应为 %{choices}？"
catalog.index_damaged:
  en: "the command index %{file} is damaged or was made by an older yuan"
  zh: "命令索引 %{file} 已损坏，或由旧版 yuan 生成"
catalog.index_too_large:
  en: "the description compiles to more than %{limit} MiB"
  zh: "描述文件编译后超过 %{limit} MiB"
catalog.index_too_new:
  en: "the command index %{file} was made by a newer yuan"
  zh: "命令索引 %{file} 由更新版本的 yuan 生成"
catalog.index_unreadable:
  en: "cannot read the command index %{file}: %{cause}"
  zh: "无法读取命令索引 %{file}：%{cause}"
catalog.invalid_command:
  en: "%{file}, line %{line}: \"%{name}\" is not a command; use lower-case words such as \"assets check-out\""
  zh: "%{file} 第 %{line} 行：“%{name}”不是有效的命令；请使用小写单词，如“assets check-out”"
catalog.invalid_condition:
  en: "%{file}, line %{line}: a condition is at status, header.NAME or body.PATH, not at \"%{at}\""
  zh: "%{file} 第 %{line} 行：条件的 at 须为 status、header.NAME 或 body.PATH，不能是“%{at}”"
catalog.invalid_flag:
  en: "%{file}, line %{line}: \"%{name}\" cannot be a flag; use a kebab-case name that yuan does not reserve"
  zh: "%{file} 第 %{line} 行：“%{name}”不能用作选项；请使用未被 yuan 保留的 kebab-case 名称"
catalog.invalid_path:
  en: "its path is malformed or leads away from the service"
  zh: "其路径格式有误，或指向服务之外"
catalog.invalid_target:
  en: "%{file}, line %{line}: %{target} is not a JSONPath: %{cause}"
  zh: "%{file} 第 %{line} 行：%{target} 不是有效的 JSONPath：%{cause}"
catalog.invalid_value:
  en: "%{file}, line %{line}: invalid %{name}: %{cause}"
  zh: "%{file} 第 %{line} 行：%{name} 无效：%{cause}"
catalog.malformed:
  en: "%{file}, line %{line}: not valid JSON or YAML: %{cause}"
  zh: "%{file} 第 %{line} 行：不是有效的 JSON 或 YAML：%{cause}"
catalog.marked_as_read:
  en: "%{file}, line %{line}: %{method} %{path} is marked as a read with --read, so an overlay cannot give it another risk"
  zh: "%{file} 第 %{line} 行：%{method} %{path} 已用 --read 标记为读操作，overlay 不能再为其指定其他风险"
catalog.method_override:
  en: "%{file}, line %{line}: the header %{name} would turn one operation into another"
  zh: "%{file} 第 %{line} 行：请求头 %{name} 会把一个操作变成另一个操作"
catalog.no_operations:
  en: "%{file} holds no operation that can be used"
  zh: "%{file} 中没有可用的操作"
catalog.not_a_read:
  en: "%{file}, line %{line}: %{name} is a write, and yuan runs only reads unasked; if it changes nothing, give it x-yuan-risk: read"
  zh: "%{file} 第 %{line} 行：%{name} 是写操作，而 yuan 只会自动执行读操作；若它不做修改，请为其设置 x-yuan-risk: read"
catalog.not_an_operation:
  en: "it is not an operation object"
  zh: "它不是操作对象"
catalog.not_an_overlay:
  en: "%{file}, line %{line}: an overlay needs \"overlay: 1.0.0\" and a list of actions"
  zh: "%{file} 第 %{line} 行：overlay 文件须包含“overlay: 1.0.0”和 actions 列表"
catalog.not_openapi:
  en: "%{file} is not an OpenAPI description: it has no \"openapi\" or \"swagger\" field"
  zh: "%{file} 不是 OpenAPI 描述文件：缺少“openapi”或“swagger”字段"
catalog.not_text:
  en: "%{file}, line %{line}: not valid %{encoding} text"
  zh: "%{file} 第 %{line} 行：不是有效的 %{encoding} 文本"
catalog.null_default:
  en: "%{file}, line %{line}: a default or constant needs a value other than null"
  zh: "%{file} 第 %{line} 行：默认值或常量不能为 null"
catalog.paging_needs_param:
  en: "%{file}, line %{line}: this style of paging needs param, the parameter that carries the position"
  zh: "%{file} 第 %{line} 行：这种分页方式需要 param，即表示位置的参数"
catalog.target_gone:
  en: "%{file}: %{target} no longer matches anything in the description"
  zh: "%{file}：%{target} 在描述文件中已没有匹配项"
catalog.target_matches_nothing:
  en: "%{file}, line %{line}: %{target} matches nothing in the description"
  zh: "%{file} 第 %{line} 行：%{target} 在描述文件中没有匹配项"
catalog.target_too_complex:
  en: "%{file}, line %{line}: a target may have at most %{length} characters, %{depth} levels of brackets, %{sweeps} uses of \"..\" or an inner \"$\", and %{branches} combinations of listed selectors"
  zh: "%{file} 第 %{line} 行：target 最多 %{length} 个字符、%{depth} 层括号、%{sweeps} 处“..”或内层的“$”、%{branches} 种并列选择器的组合"
catalog.too_deep:
  en: "%{file} is nested more than %{limit} levels deep"
  zh: "%{file} 的嵌套超过 %{limit} 层"
catalog.too_large:
  en: "%{file}, with all that it refers to or repeats, is larger than %{limit} MiB"
  zh: "%{file} 连同其引用和重复的内容超过 %{limit} MiB"
catalog.too_many_files:
  en: "the description refers to more than %{limit} files"
  zh: "描述文件引用的文件超过 %{limit} 个"
catalog.trial_fits_nothing:
  en: "%{file}, line %{line}: no operation has one parameter \"%{name}\" that takes this value"
  zh: "%{file} 第 %{line} 行：没有任何操作具有唯一且接受该值的参数“%{name}”"
catalog.trial_needs_place:
  en: "%{file}, line %{line}: the operation takes \"%{name}\" in several places; choose query, header or body with \"in\""
  zh: "%{file} 第 %{line} 行：该操作在多个位置接受“%{name}”；请用“in”指定 query、header 或 body"
catalog.trial_value:
  en: "%{file}, line %{line}: \"%{name}\" does not take this value; check its type and its listed values"
  zh: "%{file} 第 %{line} 行：“%{name}”不接受该值；请核对其类型和可选值"
catalog.undo_cannot_keep:
  en: "%{file}, line %{line}: \"%{name}\" is a secret or a file, and yuan keeps neither for an undo"
  zh: "%{file} 第 %{line} 行：“%{name}”是密钥或文件，yuan 不会为撤销而保留它们"
catalog.undo_cannot_set:
  en: "%{file}, line %{line}: \"%{name}\" is a constant or a file, which an undo cannot set"
  zh: "%{file} 第 %{line} 行：“%{name}”是常量或文件，撤销时无法设置"
catalog.undo_has_no_record:
  en: "%{file}, line %{line}: \"before\" needs a GET of the record, at the path of the write or one segment above it"
  zh: "%{file} 第 %{line} 行：“before”需要一个读取该记录的 GET，其路径与写操作相同或在其上一级"
catalog.undo_is_a_read:
  en: "%{file}, line %{line}: %{name} is a read, so it undoes nothing"
  zh: "%{file} 第 %{line} 行：%{name} 是读操作，无法撤销任何修改"
catalog.undo_lacks_argument:
  en: "%{file}, line %{line}: the inverse needs \"%{name}\"; add it to \"arguments\""
  zh: "%{file} 第 %{line} 行：逆操作需要“%{name}”；请将其加入“arguments”"
catalog.unknown_extension:
  en: "%{file}, line %{line}: %{name} means nothing here; did you mean %{choices}?"
  zh: "%{file} 第 %{line} 行：此处不能使用 %{name}；是否应为 %{choices}？"
catalog.unknown_lookup:
  en: "%{file}, line %{line}: x-yuan-lookups has no \"%{name}\""
  zh: "%{file} 第 %{line} 行：x-yuan-lookups 中没有“%{name}”"
catalog.unknown_operation:
  en: "%{file}, line %{line}: there is no operation \"%{name}\"; give its operationId, or its method and path as in \"GET /users\""
  zh: "%{file} 第 %{line} 行：没有操作“%{name}”；请填写 operationId，或方法加路径，如“GET /users”"
catalog.unknown_parameter:
  en: "%{file}, line %{line}: %{method} %{path} has no parameter \"%{name}\""
  zh: "%{file} 第 %{line} 行：%{method} %{path} 没有参数“%{name}”"
catalog.unknown_version:
  en: "%{file} is OpenAPI %{version}; yuan reads versions 2 and 3"
  zh: "%{file} 的 OpenAPI 版本为 %{version}；yuan 支持版本 2 和 3"
catalog.update_not_an_object:
  en: "%{file}, line %{line}: the target is an object, so update must be one too"
  zh: "%{file} 第 %{line} 行：target 是对象，update 也必须是对象"
