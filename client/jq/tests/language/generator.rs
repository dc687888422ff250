//! Random programs that end, and inputs for them, from a seed.
//!
//! A form's placeholders are filled at random: `E` is an expression, `P` a path, `J` a JSON value, `S` a string,
//! `N` a number, `K` a key, `R` a regular expression, `F` its flags, `D` a date's format, `V` a variable and `B` a pattern.
//! Each is written with `§` before it.

/// Forms are separated by ` ¦ ` or by the end of a line.
const LEAVES: &str = r#". ¦ . ¦ .a ¦ .b ¦ .[]? ¦ .[] ¦ .[0] ¦ .a? ¦ .. ¦ §J ¦ §N ¦ §S ¦ §V ¦ §V ¦ §P ¦ empty ¦ null ¦ f ¦ length
keys ¦ keys_unsorted ¦ type ¦ not ¦ add ¦ any ¦ all ¦ sort ¦ unique ¦ min ¦ max ¦ reverse ¦ flatten ¦ first ¦ last ¦ abs
tostring ¦ tojson ¦ fromjson ¦ tonumber ¦ toboolean ¦ to_entries ¦ from_entries ¦ paths ¦ tostream ¦ transpose ¦ values
scalars ¦ iterables ¦ numbers ¦ strings ¦ arrays ¦ objects ¦ booleans ¦ nulls ¦ floor ¦ error ¦ explode ¦ implode ¦ trim
ascii_downcase ¦ utf8bytelength ¦ @csv ¦ @tsv ¦ @sh ¦ @json ¦ @text ¦ @html ¦ @uri ¦ @base64 ¦ [limit(9; combinations)]"#;

const EXPRESSIONS: &str = r#"§E | §E ¦ §E | §E ¦ (§E | §E) ¦ (§E, §E) ¦ §E, §E ¦ [§E] ¦ [§E] ¦ (§E)? ¦ (§E)? ¦ -(§E) ¦ §E // §E
§E + §E ¦ §E - §E ¦ (§E) * §N ¦ ({a: (§E)} * §E) ¦ §E / §E ¦ §E % §E ¦ (§E == §E) ¦ (§E != §E) ¦ (§E < §E) ¦ (§E >= §E)
§E and §E ¦ §E or §E ¦ {a: (§E), b: (§E)} ¦ {(. as $_ | §E): (§E)} ¦ {a, "b", §V} ¦ {"k\(§E)": §V} ¦ "a\(§E)b\(§E)" ¦ @sh "x \(§E)"
.[§E] ¦ .[§E]? ¦ (§E)[§E] ¦ .[§E:§E] ¦ .[§N:] ¦ (§E)[:§N]? ¦ (§E).a ¦ (§E)[]?
if §E then §E else §E end ¦ if §E then §E end ¦ if §E then §E elif §E then §E else §E end
try (§E) catch . ¦ (try (§E) catch (§E)) ¦ (try error(§E) catch (§E)) ¦ (§E as $x | §E) ¦ (§E as §B | §E)
(§E as §B ?// §B | §E) ¦ reduce (§E) as $x (§E; §E) ¦ reduce .[]? as §B (§J; §E) ¦ foreach (§E) as $y (§E; §E)
foreach (§E) as §B (§J; §E; §E) ¦ (label $out | §E, break $out, §E) ¦ (label $out | (§E) | if §E then break $out end)
(def g: §E; §E | g) ¦ (def g(f): §E; g(§E)) ¦ (def g($x; f): §E; g(§E; §E)) ¦ (def g($x; $y): [$x, $y]; g(§E; §E))
(§P = (§E)) ¦ (§P |= (§E)) ¦ (§P |= (§E)) ¦ (§P += (§E)) ¦ (§P -= §N) ¦ (§P *= §N) ¦ (§P /= §N) ¦ (§P %= §N) ¦ (§P //= (§E))
del(§P) ¦ del(§P, §P) ¦ path(§P) ¦ [path(§P)] ¦ pick(§P) ¦ [paths(§E)] ¦ getpath([§K, §K]) ¦ getpath(§E) ¦ setpath([§K, §K]; §E)
setpath(§E; §J) ¦ delpaths([[§K], [§K, §K]]) ¦ delpaths(§E) ¦ to_entries[] ¦ with_entries(§E) ¦ with_entries(.value |= (§E))
map(§E) ¦ map(§E) ¦ map_values(§E) ¦ select(§E) ¦ walk(§E) ¦ sort_by(§E) ¦ group_by(§E) ¦ unique_by(§E) ¦ min_by(§E)
max_by(§E) ¦ add(§E) ¦ any(§E) ¦ all(§E) ¦ any(§E; §E) ¦ all(§E; §E) ¦ has(§K) ¦ has(§E) ¦ in(§E) ¦ contains(§E) ¦ inside(§E)
IN(§E) ¦ IN(§E; §E) ¦ INDEX(§E) ¦ INDEX(§E; §E) ¦ JOIN(§J; §E) ¦ indices(§E) ¦ index(§E) ¦ rindex(§E) ¦ join(§E) ¦ join(§S)
flatten(§E) ¦ bsearch(§E) ¦ first(§E) ¦ last(§E) ¦ nth(§N) ¦ nth(§N; §E) ¦ limit(§J; §E) ¦ skip(§J; §E) ¦ isempty(§E)
limit(4; range(§E)) ¦ limit(4; range(§E; §E)) ¦ limit(4; range(§J; §J; §J)) ¦ limit(3; repeat(§E, 1)) ¦ limit(4; recurse(§E))
limit(4; recurse(§E; §E)) ¦ limit(3; while(§E; §E)) ¦ fromstream(§E | tostream) ¦ fromstream(§E) ¦ truncate_stream(§J | tostream)
ltrimstr(§E) ¦ rtrimstr(§E) ¦ startswith(§E) ¦ split(§E) ¦ test(§E) ¦ sub(§S; §E) ¦ splits(§E) ¦ pow(§E; §E) ¦ error(§E)"#;

const PATHS: &str = r#". ¦ .a ¦ .b ¦ .a.b ¦ .[] ¦ .[]? ¦ .[]? ¦ .[§K] ¦ .[§K]? ¦ .[§K]? ¦ .[§N:§N] ¦ .[§N:]? ¦ .. ¦ .[§K, §K]? ¦ first ¦ last
(§P | §P) ¦ (§P | §P) ¦ (§P, §P) ¦ (§P // §P) ¦ (§P)? ¦ (§P | select(§E)) ¦ (.. | numbers) ¦ (.. | strings) ¦ first(§P) ¦ last(§P)
limit(2; §P) ¦ getpath([§K, §K]) ¦ (if §E then §P else §P end) ¦ (§E as $x | §P) ¦ empty ¦ recurse(.[]?; §E) ¦ (§P | values)"#;

const TEXT: &str = r#"test(§R) ¦ test(§R; §F) ¦ match(§R; §F) ¦ match([§R, §F]) ¦ match(§R; "g") ¦ capture(§R) ¦ capture(§R; §F) ¦ scan(§R)
scan(§R; §F) ¦ splits(§R) ¦ split(§R; §F) ¦ sub(§R; §S) ¦ gsub(§R; §S) ¦ gsub(§R; "<\(.n)>"; §F) ¦ sub(§R; .n, §S; §F) ¦ gsub(§R; §E)
split(§S) ¦ . / §S ¦ . * §N ¦ .[§N:§N] ¦ .[§N:] ¦ indices(§S) ¦ index(§S) ¦ rindex(§S) ¦ ltrimstr(§S) ¦ rtrimstr(§S) ¦ trimstr(§S)
trim ¦ ltrim ¦ rtrim ¦ ascii_upcase ¦ explode ¦ tojson ¦ fromjson ¦ fromjson ¦ tonumber ¦ contains(§S) ¦ endswith(§S) ¦ (. < §S)
@uri ¦ @urid ¦ @base64 ¦ @base64d ¦ @html ¦ @sh ¦ [., §J] | @csv ¦ [., §J] | @tsv ¦ (@base64 | .[:§N] | @base64d) ¦ . + 1"#;

const ARITHMETIC: &str = r#". ¦ . + §N ¦ . - §N ¦ . * §N ¦ . / §N ¦ . % §N ¦ §N / . ¦ §N % . ¦ -. ¦ (. == §N) ¦ (. < §N) ¦ . * 1 ¦ . / 7 ¦ . * 1e18
. / 1e7 ¦ abs ¦ length ¦ floor ¦ ceil ¦ round ¦ trunc ¦ rint ¦ fabs ¦ sqrt ¦ exp ¦ exp2 ¦ expm1 ¦ log ¦ log2 ¦ log10 ¦ log1p ¦ sin ¦ cos
tan ¦ asin ¦ acos ¦ atan ¦ sinh ¦ cosh ¦ tanh ¦ logb ¦ significand ¦ frexp ¦ modf ¦ isnormal ¦ isinfinite ¦ isnan
pow(.; §N) ¦ atan2(.; §N) ¦ hypot(.; §N) ¦ fmin(.; §N) ¦ fmax(.; §N) ¦ fmod(.; §N) ¦ fdim(.; §N) ¦ drem(.; §N) ¦ copysign(.; §N)
ldexp(.; §N) ¦ nextafter(.; §N) ¦ fma(.; §N; §N) ¦ (tostring | tonumber) ¦ ([., §N] | sort, unique, @csv) ¦ . * 100 | round / 100"#;

const DATES: &str = r#"todate ¦ gmtime ¦ localtime ¦ gmtime | mktime ¦ todate | fromdate ¦ strftime(§D) ¦ strflocaltime(§D) ¦ gmtime | strftime(§D)
gmtime | .[1] += §N | .[2] -= 40 | mktime, todate ¦ gmtime[:§N] | mktime ¦ localtime | strflocaltime(§D) ¦ todate | strptime(§D)
strftime(§D) | strptime(§D) ¦ §D as $format | strftime($format) | strptime($format) | ., mktime
§D as $format | strftime($format) + §S | strptime($format)"#;

const FORMAT_PARTS: &str = "%Y-%m-%d ¦ %Y ¦ %m ¦ %d ¦ %H:%M ¦ %S ¦ T ¦ 年 ¦ / ¦ , ¦ %t ¦ %a ¦ %A ¦ %b ¦ %B ¦ %c ¦ %C ¦ %D ¦ %e ¦ %F ¦ %g ¦ %G
%I%p ¦ %j ¦ %k ¦ %l ¦ %P ¦ %r ¦ %R ¦ %s ¦ %T ¦ %u ¦ %U ¦ %V ¦ %w ¦ %W ¦ %x ¦ %y ¦ %z ¦ %Z ¦ %% ¦ %-d ¦ %-m ¦ %_H ¦ %^b ¦ %f ¦ %0e";

const STRING_PARTS: &str = r#"a ¦ a ¦ b ¦ ab ¦ A ¦ 1 ¦ 20 ¦ .5 ¦ e3 ¦ - ¦ , ¦ \u0020 ¦ \u0020 ¦ \n ¦ \t ¦ \" ¦ \\ ¦ ' ¦ 张三 ¦ 研 ¦ é ¦ 😀 ¦ \u3000
５ ¦ [ ¦ ] ¦ { ¦ } ¦ : ¦ \"a\" ¦ true ¦ null ¦ nan ¦ % ¦ %41 ¦ = ¦ <& ¦ \u007f ¦ \\u00e9 ¦ _"#;

const REGEX_PARTS: &str = r#"a ¦ b ¦ . ¦ \\w ¦ \\w+ ¦ \\W ¦ \\d+ ¦ \\s* ¦ \\s+ ¦ \\b ¦ ^ ¦ $ ¦ a* ¦ .*? ¦ | ¦ (a) ¦ (b)? ¦ (?<n>.) ¦ (?<n>\\d*)
[^a] ¦ [a-z]+ ¦ [[:alpha:]] ¦ \\p{Han}+ ¦ [一-龥] ¦ 三 ¦ (?=a) ¦ (?<!b) ¦ (?i) ¦ \\1 ¦ , ¦ ( ¦ {2} ¦ (?=(.))"#;

const FLAGS: &str =
    r#"null ¦ "" ¦ "g" ¦ "g" ¦ "i" ¦ "gi" ¦ "x" ¦ "gn" ¦ "s" ¦ "m" ¦ "p" ¦ "l" ¦ "q""#;
const NUMBERS: &str = "0 ¦ 0 ¦ 1 ¦ 1 ¦ 1 ¦ 2 ¦ 2 ¦ 3 ¦ 10 ¦ -1 ¦ -1 ¦ -2 ¦ -5 ¦ 0.5 ¦ -0.5 ¦ 1.5 ¦ 1.0 ¦ 2.50 ¦ 0.1 ¦ 1e1 ¦ -0";
const KEYS: &str =
    r#""a" ¦ "a" ¦ "b" ¦ "c" ¦ 0 ¦ 0 ¦ 1 ¦ 2 ¦ -1 ¦ 1.5 ¦ null ¦ {"start": 1, "end": null}"#;
const PATTERNS: &str = r#"$x ¦ $y ¦ [$x] ¦ [$x, $y] ¦ {a: $x} ¦ {a: $x, "b": [$y]} ¦ {$x} ¦ {("a", "b"): $y} ¦ [[$x], {b: $y}]"#;
const SCALARS: &str = r#"null ¦ true ¦ false ¦ §N ¦ §N ¦ §N ¦ §S ¦ "a" ¦ "b" ¦ [] ¦ {}"#;
const CONTAINERS: &str = r#"[§J] ¦ [§J, §J] ¦ [§J, §J, §J, §J] ¦ [§N, §N, §N] ¦ {"a": §J} ¦ {"b": §J, "a": §J} ¦ {"a": §J, "c": §J, "b": §J}
[{"a": §N, "b": §J}, {"a": §N}, {"b": §S, "a": §N}] ¦ [{"key": §S, "value": §J}] ¦ [[§N, §N], [§N]]"#;

pub struct Generator(fastrand::Rng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A program, and inputs of the kind that it is about.
    pub fn case(&mut self, inputs: usize) -> (String, Vec<String>) {
        let depth = self.0.u32(1..=3);
        let (code, input): (_, fn(&mut Self) -> String) = match self.0.u32(..10) {
            0 | 1 => (self.form(TEXT, 1), |generator| {
                generator.string(STRING_PARTS, 8)
            }),
            2 => (
                self.form(ARITHMETIC, 1) + " | " + &self.form(ARITHMETIC, 1),
                Self::any_number,
            ),
            3 => (self.form(DATES, 1), |generator| {
                generator.0.i64(-3_000_000_000..5_000_000_000).to_string()
            }),
            _ => (self.form(EXPRESSIONS, depth), |generator| {
                generator.form(CONTAINERS, 2)
            }),
        };
        let scope = self.fill("def f: .[]?; §J as $x | §J as $y | ", 1);
        (scope + &code, (0..inputs).map(|_| input(self)).collect())
    }

    fn choose(&mut self, forms: &'static str) -> &'static str {
        let forms: Vec<_> = forms.lines().flat_map(|line| line.split(" ¦ ")).collect();
        forms[self.0.usize(..forms.len())]
    }

    fn form(&mut self, forms: &'static str, depth: u32) -> String {
        let form = self.choose(forms);
        self.fill(form, depth.saturating_sub(1))
    }

    fn fill(&mut self, form: &str, depth: u32) -> String {
        let mut parts = form.split('§');
        let mut filled = parts.next().unwrap().to_owned();
        for part in parts {
            let (placeholder, rest) = part.split_at(1);
            let is_leaf = depth == 0 || self.0.u32(..4) == 0;
            filled += &match placeholder {
                "E" => self.form(if is_leaf { LEAVES } else { EXPRESSIONS }, depth),
                "J" => self.form(if is_leaf { SCALARS } else { CONTAINERS }, depth),
                "P" => self.form(PATHS, depth),
                "N" => self.form(NUMBERS, 0),
                "K" => self.form(KEYS, 0),
                "F" => self.form(FLAGS, 0),
                "B" => self.form(PATTERNS, 0),
                "V" => self.form("$x ¦ $y", 0),
                "S" => self.string(STRING_PARTS, 2),
                "R" => self.string(REGEX_PARTS, 3),
                "D" => self.string(FORMAT_PARTS, 4),
                _ => panic!("no placeholder is named {placeholder}"),
            };
            filled += rest;
        }
        filled
    }

    fn string(&mut self, parts: &'static str, most: usize) -> String {
        let text: String = (0..self.0.usize(..=most))
            .map(|_| self.choose(parts))
            .collect();
        format!("\"{text}\"")
    }

    fn any_number(&mut self) -> String {
        let (whole, exponent) = (self.0.i32(-999..9999), self.0.i32(-25..25));
        let fraction: String = (0..self.0.usize(1..22)).map(|_| self.0.digit(10)).collect();
        match self.0.u32(..5) {
            0 => whole.to_string(),
            1 => format!("{whole}.{fraction}"),
            2 => format!("{whole}e{exponent}"),
            3 => format!("0.{fraction}E{exponent}"),
            _ => self.form("§N ¦ §N ¦ 1e1000 ¦ -0.0 ¦ 1e-400", 0),
        }
    }
}
