server.about:
  en: "Run the asset service for a team"
  zh: "为团队运行资产管理服务"
server.command.init:
  en: "Create the database and the first administrator"
  zh: "创建数据库和第一个管理员"
server.command.run:
  en: "Serve until stopped"
  zh: "启动服务，直到被停止"
server.command.backup:
  en: "Copy the database, also while it is being served"
  zh: "备份数据库，服务运行时也可执行"
server.command.accounts:
  en: "Manage the people who can sign in"
  zh: "管理可以登录的账号"
server.command.accounts_list:
  en: "List the accounts"
  zh: "列出账号"
server.command.accounts_create:
  en: "Add an account"
  zh: "新增账号"
server.command.accounts_update:
  en: "Change an account's role"
  zh: "修改账号的角色"
server.command.accounts_reset_password:
  en: "Set a new password and end the account's logins"
  zh: "重置密码，并结束该账号的所有登录"
server.command.accounts_delete:
  en: "Delete an account and end its logins"
  zh: "删除账号，并结束其所有登录"
server.command.apps:
  en: "Manage the apps that log in with an ID and secret"
  zh: "管理使用 ID 和密钥登录的应用"
server.command.apps_list:
  en: "List the apps"
  zh: "列出应用"
server.command.apps_create:
  en: "Add an app and show its secret, once"
  zh: "新增应用，密钥只显示一次"
server.command.apps_update:
  en: "Change an app's role"
  zh: "修改应用的角色"
server.command.apps_reset_secret:
  en: "Make a new secret and end the app's tokens"
  zh: "重置密钥，并使该应用的令牌失效"
server.command.apps_delete:
  en: "Delete an app and end its tokens"
  zh: "删除应用，并使其令牌失效"
server.flag.database:
  en: "The service's database"
  zh: "服务的数据库文件"
server.flag.file:
  en: "Where to write the copy; it must not exist"
  zh: "备份文件的路径，不能已存在"
server.flag.name:
  en: "Letters, digits and . _ - @"
  zh: "可使用字母、汉字、数字和 . _ - @"
server.flag.role:
  en: "viewer reads, operator also writes, admin also deletes"
  zh: "viewer 可查看，operator 还可修改，admin 还可删除"
server.flag.company:
  en: "The name shown on the sign-in page"
  zh: "登录页上显示的公司名称"
server.flag.time_zone:
  en: "Such as Asia/Shanghai or +08:00; default: this machine's"
  zh: "如 Asia/Shanghai 或 +08:00，默认取本机时区"
server.flag.admin:
  en: "The first administrator's user name"
  zh: "第一个管理员的用户名"
server.flag.password_stdin:
  en: "Read the password from stdin; without one, it is generated and shown once"
  zh: "从标准输入读取密码；不提供则随机生成，只显示一次"
server.flag.password_file:
  en: "Read the password from this file"
  zh: "从此文件读取密码"
server.flag.sample:
  en: "Fill it with the fictional sample company"
  zh: "填入虚构的示例公司数据"
server.flag.sample_assets:
  en: "The sample company, with this many assets"
  zh: "填入示例公司数据，并指定资产数量"
server.flag.listen:
  en: "The address to listen on; port 0 picks a free one"
  zh: "监听地址；端口为 0 时自动选择"
server.flag.tls_cert:
  en: "The certificate chain, in PEM"
  zh: "PEM 格式的证书链"
server.flag.tls_key:
  en: "The certificate's private key, in PEM"
  zh: "PEM 格式的证书私钥"
server.flag.behind_proxy:
  en: "A proxy in front does TLS and appends to X-Forwarded-For"
  zh: "由前置代理处理 TLS，并追加 X-Forwarded-For"
server.flag.public_url:
  en: "The address that people use to reach the service"
  zh: "用户访问本服务所用的地址"
server.flag.access_token_seconds:
  en: "How long an access token lasts"
  zh: "访问令牌的有效期"
server.flag.refresh_token_seconds:
  en: "How long a login lasts without use"
  zh: "登录闲置多久后失效"
server.flag.device_code_seconds:
  en: "How long a login waits for approval"
  zh: "登录等待授权的时限"
server.flag.poll_seconds:
  en: "How often a waiting device may ask"
  zh: "等待授权的设备的轮询间隔"
server.flag.rate_limit:
  en: "Requests a second for each account or app; 0 is no limit"
  zh: "每个账号或应用每秒的请求数，0 表示不限"
server.flag.login_rate_limit:
  en: "Login requests a second for each address; 0 is no limit"
  zh: "每个地址每秒的登录请求数，0 表示不限"
server.bad_company:
  en: "The company's name may not be blank or hold hidden characters."
  zh: "公司名称不能为空，也不能含有隐藏字符。"
server.no_database:
  en: "There is no database at %{path}."
  zh: "%{path} 处没有数据库。"
server.foreign_database:
  en: "%{path} is not a database of the asset service."
  zh: "%{path} 不是资产管理服务的数据库。"
server.file_exists:
  en: "%{path} already exists, and was left as it is."
  zh: "%{path} 已存在，未做改动。"
server.storage_failed:
  en: "The asset service's database failed: %{cause}"
  zh: "资产管理服务的数据库出错：%{cause}"
server.unreadable:
  en: "Cannot use %{path}: %{cause}"
  zh: "无法使用 %{path}：%{cause}"
server.unknown_time_zone:
  en: "%{name} is not a time zone that this machine knows. Use a name such as Asia/Shanghai or an offset such as +08:00."
  zh: "本机无法识别时区 %{name}。请使用 Asia/Shanghai 这样的名称，或 +08:00 这样的偏移量。"
server.name_taken:
  en: "The name %{name} is taken."
  zh: "名称 %{name} 已被使用。"
server.unknown_name:
  en: "Nothing here is named %{name}."
  zh: "没有名为 %{name} 的账号或应用。"
server.bad_name:
  en: "%{name} cannot be a name: use 1 to %{most} letters, digits and . _ - @"
  zh: "%{name} 不能用作名称：请使用 1 到 %{most} 个字母、汉字、数字或 . _ - @"
server.bad_password:
  en: "A password is one line of %{least} to %{most} characters."
  zh: "密码须为一行，长度为 %{least} 到 %{most} 个字符。"
server.bad_public_url:
  en: "--public-url takes a scheme, a host and perhaps a port, such as https://assets.example.com."
  zh: "--public-url 只能包含协议、主机和端口，例如 https://assets.example.com。"
server.needs_tls:
  en: "Plain HTTP on %{address} would expose passwords and tokens to the network."
  zh: "在 %{address} 上使用明文 HTTP 会把密码和令牌暴露在网络中。"
server.needs_tls_hint:
  en: "Add --tls-cert and --tls-key, or --behind-proxy and --public-url."
  zh: "请加上 --tls-cert 和 --tls-key，或 --behind-proxy 和 --public-url。"
server.cannot_listen:
  en: "Cannot serve on %{address}: %{cause}"
  zh: "无法在 %{address} 上提供服务：%{cause}"
