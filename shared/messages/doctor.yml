cli.doctor.about:
  en: "Check the set-up, and say how to fix it"
  zh: "检查环境并给出修复方法"
doctor.clock_fix:
  en: "Turn on network time; certificates and tokens are judged by the clock."
  zh: "请开启网络对时；证书和令牌的有效期依赖时钟。"
doctor.clock_off:
  en: "The clock is %{seconds} seconds away from the service's."
  zh: "本机时钟与服务端相差 %{seconds} 秒。"
doctor.clock_ok:
  en: "The clock agrees with the service's."
  zh: "本机时钟与服务端一致。"
doctor.clock_unknown:
  en: "No service gave a time to compare with."
  zh: "没有服务提供可供比对的时间。"
doctor.daemon_absent:
  en: "No daemon is running; the next call starts one."
  zh: "守护进程未运行；下一次调用会启动它。"
doctor.daemon_other:
  en: "The daemon is of another build, %{version}."
  zh: "守护进程属于另一个构建版本：%{version}。"
doctor.daemon_running:
  en: "The daemon is running as process %{pid}."
  zh: "守护进程正在运行，进程号 %{pid}。"
doctor.daemon_stop:
  en: "Run \"yuan daemon stop\", and keep only one yuan on the path."
  zh: "请运行“yuan daemon stop”，并在 PATH 中只保留一个 yuan。"
doctor.daemon_unreachable:
  en: "A daemon is alive but does not answer (%{cause}), so commands run without it."
  zh: "守护进程存在但没有响应（%{cause}），命令将绕过它运行。"
doctor.daemon_unreachable_fix:
  en: "If it was suspended, continue or end the \"yuan daemon run\" process. YUAN_NO_DAEMON=1 skips the wait for it."
  zh: "若它被挂起，请恢复或结束“yuan daemon run”进程。设置 YUAN_NO_DAEMON=1 可免去等待。"
doctor.logged_out:
  en: "The service answers, but there is no login."
  zh: "服务可以连通，但尚未登录。"
doctor.network:
  en: "Proxy: %{proxy}. Certificate authorities in place of the system's: %{roots}."
  zh: "代理：%{proxy}。替代系统证书的 CA 文件：%{roots}。"
doctor.no_daemon:
  en: "YUAN_NO_DAEMON is set, so commands run in their own process."
  zh: "已设置 YUAN_NO_DAEMON，命令在自身进程中运行。"
doctor.other_sandbox:
  en: "The daemon sees another network or other files than this shell, so it is not used."
  zh: "守护进程所见的网络或文件与当前终端不同，因此不会使用它。"
doctor.path_absent:
  en: "yuan is not on the path."
  zh: "PATH 中没有 yuan。"
doctor.path_fix:
  en: "Put %{folder} first on PATH."
  zh: "请将 %{folder} 放到 PATH 的最前面。"
doctor.path_ok:
  en: "yuan is %{path}."
  zh: "yuan 位于 %{path}。"
doctor.path_other:
  en: "Another yuan comes first on the path: %{path}."
  zh: "PATH 中排在前面的是另一个 yuan：%{path}。"
doctor.run:
  en: "Run: %{command}"
  zh: "请运行：%{command}"
doctor.sandbox_fix:
  en: "Everything works, but jobs run only during \"job resume\" or \"job status --wait\". Run yuan outside the sandbox to change that."
  zh: "所有功能仍可用，但任务只在“job resume”或“job status --wait”期间执行。如需后台运行，请在沙箱外使用 yuan。"
doctor.sandbox_ok:
  en: "Nothing keeps this shell from a daemon."
  zh: "当前终端可以使用守护进程。"
doctor.service_ok:
  en: "The service answers, and there is a login."
  zh: "服务可以连通，且已登录。"
doctor.skill_behind:
  en: "The skill at %{path} is missing or out of date."
  zh: "%{path} 处的技能缺失或已过期。"
doctor.skill_ok:
  en: "The skill is installed."
  zh: "技能已安装。"
doctor.sockets_forbidden:
  en: "The daemon's socket cannot be used here: %{cause}."
  zh: "此处无法使用守护进程的套接字：%{cause}。"
doctor.state_ok:
  en: "%{path} can be read and written."
  zh: "%{path} 可读写。"
doctor.store_file:
  en: "New logins are kept in a private file."
  zh: "新的登录保存在私有文件中。"
doctor.store_keychain:
  en: "New logins are kept in the system keychain, if the session has one."
  zh: "若会话提供系统钥匙串，新的登录会保存在其中。"
