auth.denied:
  en: "The login was denied."
  zh: "登录被拒绝。"
auth.environment_token_rejected:
  en: "The token came from the environment and wins over any login. Correct or unset it, and check the service's --token-prefix."
  zh: "该令牌来自环境变量，优先于任何登录。请更正或取消该变量，并检查服务的 --token-prefix。"
auth.environment_wins:
  en: "A token in the environment is still used for this service, whatever is stored."
  zh: "环境变量中的令牌仍会用于此服务，与已保存的登录无关。"
auth.expired:
  en: "The login has expired (%{reason})."
  zh: "登录已过期（%{reason}）。"
auth.identity_changed:
  en: "This work was begun as %{before}, and the login is now %{now}, so nothing more of it is sent."
  zh: "此项工作由 %{before} 发起，而当前登录的是 %{now}，因此不再继续发送。"
auth.insecure_http:
  en: "Credentials are not sent over plain HTTP to %{origin}."
  zh: "不会通过明文 HTTP 向 %{origin} 发送凭据。"
auth.keychain_absent:
  en: "This login is in the system keychain, which this shell cannot reach."
  zh: "该登录保存在系统钥匙串中，而当前终端无法访问钥匙串。"
auth.keychain_failed:
  en: "The system keychain failed: %{cause}."
  zh: "系统钥匙串出错：%{cause}。"
auth.keychain_lost:
  en: "The keychain no longer holds the login that %{path} points to. Remove that file to log in afresh."
  zh: "钥匙串中已没有 %{path} 指向的登录。删除该文件后可重新登录。"
auth.keychain_silent:
  en: "The system keychain did not answer in %{seconds} seconds; it may be locked."
  zh: "系统钥匙串在 %{seconds} 秒内没有响应，可能已锁定。"
auth.locked:
  en: "Another process has held %{path} for too long."
  zh: "另一个进程占用 %{path} 的时间过长。"
auth.login_failed:
  en: "The login failed: %{reason}."
  zh: "登录失败：%{reason}。"
auth.missing_scope:
  en: "This command needs the scope %{scopes}."
  zh: "此命令需要权限 %{scopes}。"
auth.missing_scope_fixed:
  en: "This token or app does not have the scope. Its owner must grant it at the service and log in again (an app with --scope), or you can log in as a person."
  zh: "该令牌或应用没有此权限。需由其所有者在服务端授予后重新登录（应用需加 --scope），或改用个人账号登录。"
auth.no_client_id:
  en: "Register an OAuth app with the service, then run: yuan service update NAME --client-id ID. Or log in with --with-token."
  zh: "请先在服务端注册 OAuth 应用，再运行：yuan service update NAME --client-id ID。也可用 --with-token 登录。"
auth.no_metadata:
  en: "%{issuer} publishes no OAuth metadata."
  zh: "%{issuer} 没有发布 OAuth 元数据。"
auth.nobody_polls:
  en: "No daemon is polling, so the next command completes the login. The demo's consent page is open only while `next` runs, so give that a long --wait."
  zh: "没有守护进程在轮询，下一条命令会完成登录。演示服务的授权页仅在 `next` 命令运行期间开放，请为它设置较长的 --wait。"
auth.not_a_secret:
  en: "%{path} must hold the secret alone, on one line."
  zh: "%{path} 必须只含一行密钥。"
auth.not_logged_in:
  en: "You are not logged in to %{service}."
  zh: "尚未登录 %{service}。"
auth.not_stored:
  en: "Nothing was stored, and any earlier login stays. Check the token, and the service's --token-prefix."
  zh: "未保存任何内容，原有登录保持不变。请检查令牌以及服务的 --token-prefix。"
auth.open_link:
  en: "Open %{link} and approve the code %{code}."
  zh: "请打开 %{link} 并确认代码 %{code}。"
auth.other_keychain:
  en: "The daemon belongs to another desktop session."
  zh: "守护进程属于另一个桌面会话。"
auth.pending:
  en: "The login has not been approved yet."
  zh: "登录尚未获得批准。"
auth.refresh_failed:
  en: "The token could not be renewed: %{reason}."
  zh: "无法续期令牌：%{reason}。"
auth.revoke_failed:
  en: "The server did not confirm revoking the login \"%{profile}\"; it is gone from this machine only."
  zh: "服务端未确认撤销登录“%{profile}”，它仅从本机删除。"
auth.revoke_unsupported:
  en: "The credential of \"%{profile}\" cannot be revoked from here; it is gone from this machine only."
  zh: "无法在此撤销“%{profile}”的凭据，它仅从本机删除。"
auth.role_hint:
  en: "An administrator must raise the role; then run: yuan %{command}. Or log in as another account with --as PROFILE."
  zh: "需由管理员提升该账号的角色，然后运行：yuan %{command}。也可用 --as PROFILE 登录另一个账号。"
auth.role_forbids:
  en: "This account's role cannot grant %{scopes}."
  zh: "该账号的角色无权授予 %{scopes}。"
auth.secret_argument:
  en: "This command takes one service name at most, and a secret is never an argument. Give a secret on standard input or with --secret-file."
  zh: "此命令最多接受一个服务名，且密钥不能作为命令行参数。请通过标准输入或 --secret-file 提供。"
auth.token_not_a_header:
  en: "The token holds characters that the %{header} header cannot carry."
  zh: "令牌含有 %{header} 请求头无法携带的字符。"
auth.token_rejected:
  en: "%{service} rejected the token: %{said}"
  zh: "%{service} 拒绝了该令牌：%{said}"
auth.unknown_code:
  en: "No login with this code is pending."
  zh: "没有使用该代码的待批准登录。"
auth.unsupported:
  en: "%{service} does not offer this way to log in."
  zh: "%{service} 不支持这种登录方式。"
auth.ways_in:
  en: "Log in, or have the token's owner set %{variable} or run: yuan auth login --service %{service} --with-token --secret-file FILE"
  zh: "请登录，或请令牌所有者设置 %{variable}，或运行：yuan auth login --service %{service} --with-token --secret-file FILE"
