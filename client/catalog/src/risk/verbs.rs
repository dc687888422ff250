//! What the verb at the start of a name or a summary does, in English and in Chinese.

use crate::words::{among, kebab};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It asks for records.
    Lists,
    /// It changes nothing on a GET, though on a POST it often starts some work: a check, an export.
    Reads,
    /// It changes something if it is a verb, but it also names things: an archive, a run, an import.
    MayChange,
    Changes,
    Destroys,
}

impl Effect {
    pub fn reads(self) -> bool {
        self <= Self::Reads
    }
}

const ENGLISH: [(Effect, &str); 5] = [
    (
        Effect::Lists,
        "get list find fetch search query describe count lookup retrieve read show filter page paginate",
    ),
    (
        Effect::Reads,
        "view return check download export compare preview browse inspect select load display obtain",
    ),
    (
        Effect::MayChange,
        "archive assign ban bind block clone close commit copy deploy dispatch exec flush follow grant import install \
        invite join kill leave link lock mark merge migrate move mute pause pay pin print promote publish push reboot \
        rebuild refresh refund register reload restore resume retry rollback run share start stop sync transfer trigger \
        upgrade upload checkout checkin generate",
    ),
    (
        Effect::Changes,
        "create add insert upsert update edit modify change set save write rename replace reset clear clean cleanup cancel \
        abort revoke send resend submit execute enable disable activate deactivate reactivate toggle restart shutdown \
        suspend terminate approve reject accept decline confirm dismiss regenerate renew reopen rerun revert rotate \
        invalidate evict logout signout subscribe unsubscribe unarchive unassign unban unbind unblock unfollow uninstall \
        unlink unlock unmute unpin unpublish unregister deregister",
    ),
    (
        Effect::Destroys,
        "delete del remove destroy purge wipe erase drop truncate prune",
    ),
];

const CHINESE: [(Effect, &str); 5] = [
    (
        Effect::Lists,
        "查询 查看 查找 获取 获得 取得 读取 列出 搜索 检索 分页 统计",
    ),
    (
        Effect::Reads,
        "下载 导出 预览 检查 校验 判断 返回 显示 加载",
    ),
    (
        Effect::MayChange,
        "更新 设置 变更 发布 发送 推送 提交 审批 审核 执行 运行 启动 同步 刷新 导入 上传 绑定 分配 授权 注册 支付 退款 \
        归还 领用 报废 转移 调拨 移动 复制 合并 锁定 冻结 部署 安装 升级 打印 触发 标记 生成",
    ),
    (
        Effect::Changes,
        "新增 添加 增加 创建 新建 插入 保存 修改 更改 编辑 重置 重命名 清除 清理 取消 撤销 撤回 作废 启用 禁用 停用 开启 \
        关闭 停止 终止 暂停 恢复 还原 回滚 重启 重试 切换 激活 解锁 解绑 解冻 驳回 拒绝 确认 上架 下架 卸载 退出 \
        登出 注销 强退 初始化",
    ),
    (Effect::Destroys, "删除 移除 销毁 清空 抹除"),
];

/// Words that may come before the verb: `batch-delete`, `批量删除`.
const ADVERBS: &str = "batch bulk force hard soft do permanently manually";
const CHINESE_ADVERBS: &str = "批量 一键 强制 手动 立即 重新 彻底 永久 逻辑 物理 软";
/// These begin a clause that comes before the verb: `根据ID删除用户`.
const CHINESE_PREPOSITIONS: &str = "根据 通过 按";

/// After a word that is a noun too, these make the whole a report on it: `import-status`, `审批记录`.
const REPORTS: &str = "status state log logs history list page records info detail details result results progress \
    count stats statistics summary template url settings config options types report captcha";
const CHINESE_REPORTS: &str = "列表 记录 日志 历史 详情 明细 状态 进度 结果 信息 模板 统计 查询 分页 地址 配置 报表 报告 验证码 二维码";
/// Names of things that begin as a verb does.
const COMPOUND_NOUNS: &str = "change-log change-logs change-history change-request change-requests change-set \
    change-sets update-history add-on add-ons drop-down drop-downs";
/// Two words that are one verb.
const PHRASAL_VERBS: &str = "check-in check-out log-out sign-out shut-down roll-back";

fn effect_of_word(word: &str) -> Option<Effect> {
    let (effect, _) = ENGLISH.iter().find(|(_, verbs)| among(word, verbs))?;
    Some(*effect)
}

/// Whether any word of a kebab-case name is a verb that can only change something.
pub fn mentions_change(name: &str) -> bool {
    name.split('-')
        .any(|word| effect_of_word(word) >= Some(Effect::Changes))
}

/// Whether any word of a kebab-case name asks for records.
pub fn mentions_listing(name: &str) -> bool {
    name.split('-')
        .any(|word| effect_of_word(word) == Some(Effect::Lists))
}

/// The effect of a kebab-case name: a path's segment, an operation's ID or a command's verb.
pub fn effect_of_name(name: &str) -> Option<Effect> {
    if name.is_ascii() {
        effect_of_words(&name.split('-').collect::<Vec<_>>())
    } else {
        effect_of_chinese(name)
    }
}

/// The effect of a sentence, whose verb may be in the third person: "Deletes a user".
pub fn effect_of_summary(summary: &str) -> Option<Effect> {
    let summary = summary.trim_start_matches(|c: char| !c.is_alphabetic());
    if !summary.starts_with(|c: char| c.is_ascii()) {
        return effect_of_chinese(summary);
    }
    let sentence = kebab(summary);
    let mut words: Vec<_> = sentence.split('-').collect();
    if let Some(effect) = effect_of_words(&words) {
        // "Set of rules" and "Archive for a year" are things.
        let is_noun = words.get(1).is_some_and(|next| among(next, "of for"));
        return if is_noun && !effect.reads() {
            None
        } else {
            Some(effect)
        };
    }
    let third_person = words[0];
    let stems = [
        third_person.strip_suffix('s').map(str::to_owned),
        third_person.strip_suffix("es").map(str::to_owned),
        third_person
            .strip_suffix("ies")
            .map(|stem| format!("{stem}y")),
    ];
    // "Updates of a user" and "Runs in a project" are plurals.
    let has_object = words
        .get(1)
        .is_some_and(|next| !among(next, "of for in by on from to with that which per"));
    for stem in stems.iter().flatten() {
        words[0] = stem;
        match effect_of_words(&words) {
            Some(effect) if has_object || effect.reads() => return Some(effect),
            _ => {}
        }
    }
    None
}

fn effect_of_words(words: &[&str]) -> Option<Effect> {
    let start = words.iter().position(|word| !among(word, ADVERBS))?;
    let words = &words[start..];
    if let [first, second, ..] = words {
        let pair = format!("{first}-{second}");
        if among(&pair, COMPOUND_NOUNS) {
            return None;
        }
        if among(&pair, PHRASAL_VERBS) {
            return unless_report(Effect::MayChange, words);
        }
    }
    unless_report(effect_of_word(words[0])?, words)
}

fn unless_report(effect: Effect, words: &[&str]) -> Option<Effect> {
    // In "Sync the settings" the article shows a verb.
    let is_report = !words.iter().any(|word| among(word, "a an the all"))
        && words.last().is_some_and(|last| among(last, REPORTS));
    if effect == Effect::MayChange && is_report {
        None
    } else {
        Some(effect)
    }
}

fn effect_of_chinese(mut text: &str) -> Option<Effect> {
    let without = |text, openings: &str| {
        let mut openings = openings.split_ascii_whitespace();
        openings.find_map(|opening| str::strip_prefix(text, opening))
    };
    let is_report = CHINESE_REPORTS
        .split_ascii_whitespace()
        .any(|report| text.trim_end_matches("接口").ends_with(report));
    while let Some(rest) = without(text, CHINESE_ADVERBS) {
        text = rest;
    }
    let follows_clause = without(text, CHINESE_PREPOSITIONS).is_some();
    // The clause may hold a verb of its own, as in 根据创建时间查询, so one that reads is looked for first.
    let (effect, _) = CHINESE.iter().find(|(_, verbs)| {
        verbs
            .split_ascii_whitespace()
            .any(|verb| text.starts_with(verb) || (follows_clause && text.contains(verb)))
    })?;
    if *effect == Effect::MayChange && is_report {
        None
    } else {
        Some(*effect)
    }
}
