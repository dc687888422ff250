//! What the fictional company is made of.

pub const DEPARTMENTS: &[&str] = &[
    "总经办", "研发中心", "研发中心/平台组", "研发中心/应用组", "研发中心/测试组", "产品部", "产品部/设计组", "销售部", "销售部/华东区",
    "销售部/华北区", "销售部/International", "市场部", "客户服务部", "财务部", "人力资源部", "行政部", "行政部/IT",
];

pub const LOCATIONS: &[&str] = &[
    "上海总部", "上海总部/库房", "上海总部/3楼", "上海总部/3楼/会议室", "上海总部/4楼", "上海总部/4楼/会议室", "上海总部/机房", "北京分公司",
    "北京分公司/库房", "北京分公司/办公区", "Singapore", "Singapore/Office",
];
/// IDs among the locations.
pub const STORES: [i64; 2] = [2, 9];
pub const OFFICES: [i64; 8] = [3, 3, 4, 5, 5, 6, 10, 12];
pub const SERVER_ROOM: i64 = 7;

/// Each with its pinyin, as are the given names.
pub const SURNAMES: &[(&str, &str)] = &[
    ("王", "wang"), ("李", "li"), ("张", "zhang"), ("刘", "liu"), ("陈", "chen"), ("杨", "yang"), ("黄", "huang"), ("赵", "zhao"),
    ("吴", "wu"), ("周", "zhou"), ("徐", "xu"), ("孙", "sun"), ("马", "ma"), ("朱", "zhu"), ("胡", "hu"), ("郭", "guo"), ("欧阳", "ouyang"),
];
pub const GIVEN_NAMES: &[(&str, &str)] = &[
    ("伟", "wei"), ("芳", "fang"), ("敏", "min"), ("静", "jing"), ("磊", "lei"), ("洋", "yang"), ("子涵", "zihan"), ("雨桐", "yutong"),
    ("浩然", "haoran"), ("思远", "siyuan"), ("佳怡", "jiayi"), ("俊杰", "junjie"), ("晓燕", "xiaoyan"), ("建华", "jianhua"),
    ("欣悦", "xinyue"), ("志强", "zhiqiang"),
];
pub const FIRST_NAMES: &[&str] = &["Alice", "Ben", "Chloé", "Diego", "Emma", "Farid", "Grace"];
pub const LAST_NAMES: &[&str] = &["Tan", "O'Brien", "Müller", "García", "Patel", "Lindqvist"];
pub const JOB_TITLES: &[&str] = &["专员", "高级专员", "工程师", "高级工程师", "主管", "经理"];

pub struct Category {
    pub name: &'static str,
    pub prefix: &'static str,
    pub life_months: i64,
    /// Of every 20 assets.
    pub share: usize,
    /// Name, model and price in yuan.
    pub products: &'static [(&'static str, &'static str, i64)],
}

pub const CATEGORIES: &[Category] = &[
    Category { name: "笔记本电脑", prefix: "LT", life_months: 36, share: 5, products: &[("轻薄笔记本 14寸", "Aero 14", 6499), ("开发笔记本 16寸", "Forge 16", 12999), ("Laptop 13\"", "Aero 13", 5299)] },
    Category { name: "显示器", prefix: "MN", life_months: 36, share: 5, products: &[("显示器 24寸", "View 24", 899), ("4K 显示器 27寸", "View 27U", 2399)] },
    Category { name: "台式机", prefix: "PC", life_months: 36, share: 1, products: &[("办公台式机", "Desk S", 3999), ("图形工作站", "Desk W", 18500)] },
    Category { name: "手机平板", prefix: "MB", life_months: 24, share: 2, products: &[("测试手机", "Pocket 8", 3299), ("平板电脑", "Slate 11", 2799)] },
    Category { name: "办公家具", prefix: "FN", life_months: 60, share: 4, products: &[("人体工学椅", "Sit 3", 1280), ("升降桌", "Rise 140", 2150), ("文件柜", "File 4", 640)] },
    Category { name: "办公设备", prefix: "OE", life_months: 60, share: 1, products: &[("激光打印机", "Print 400", 3100), ("投影仪", "Beam 2", 4599)] },
    Category { name: "服务器", prefix: "SV", life_months: 60, share: 1, products: &[("机架式服务器", "Rack 2U", 42800)] },
    Category { name: "网络设备", prefix: "NW", life_months: 60, share: 1, products: &[("48口交换机", "Link 48", 5600), ("无线接入点", "Link Air", 980)] },
];
pub const CONSUMABLE_CATEGORIES: &[&str] = &["办公用品", "IT耗材"];

/// Name, unit and price in hundredths; twenty of each consumable category.
pub const CONSUMABLES: &[(&str, &str, i64)] = &[
    ("A4打印纸", "包", 2350), ("A3打印纸", "包", 4800), ("黑色中性笔", "支", 180), ("红色中性笔", "支", 180), ("白板笔", "支", 350),
    ("荧光笔", "支", 290), ("记事本", "本", 850), ("便利贴", "本", 320), ("文件夹", "个", 560), ("档案盒", "个", 720),
    ("订书钉", "盒", 150), ("回形针", "盒", 220), ("长尾夹", "盒", 980), ("透明胶带", "卷", 260), ("固体胶", "支", 240),
    ("信封", "包", 1200), ("纸杯", "包", 990), ("抽纸", "包", 390), ("洗手液", "瓶", 1590), ("垃圾袋", "卷", 480),
    ("黑色硒鼓", "个", 28900), ("彩色墨盒", "个", 13900), ("有线鼠标", "个", 3900), ("无线鼠标", "个", 7900), ("键盘", "个", 8900),
    ("鼠标垫", "个", 990), ("网线 3米", "根", 1250), ("HDMI cable", "根", 2500), ("USB-C cable", "根", 1990), ("USB-C hub", "个", 12900),
    ("U盘 64GB", "个", 4290), ("5号电池", "节", 210), ("7号电池", "节", 210), ("插线板", "个", 4590), ("耳机", "副", 9900),
    ("资产标签纸", "卷", 3200), ("屏幕清洁剂", "瓶", 1490), ("扎带", "包", 690), ("电源适配器 65W", "个", 11900), ("笔记本支架", "个", 6900),
];
pub const SUPPLIERS: &[&str] = &["示例文具", "样例数码", "Example Supplies"];
