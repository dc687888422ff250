# The functions that are written in the language itself. Each starts a line, and is compiled when a filter first calls it.
# They agree with jq's in their errors, in the paths that they follow, and in the order of their results.

# Selection

def select(f): if f then . else empty end;
def values: select(. != null);
def nulls: select(. == null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(type == "array" or type == "object");
def scalars: select(type != "array" and type != "object");
def normals: select(isnormal);
def finites: select(isfinite);
def isfinite: type == "number" and (isinfinite | not);
def in(container): . as $key | container | has($key);
def inside(whole): . as $part | whole | contains($part);
def IN(candidates): any(candidates == .; .);
def IN(source; candidates): any(source == candidates; .);

# Arrays and objects

def map(f): [.[] | f];
def map_values(f): .[] |= f;
def add(f): reduce f as $more (null; . + $more);
def any: any(.[]; .);
def any(f): any(.[]; f);
def any(source; f): isempty(source | f or empty) | not;
def all: all(.[]; .);
def all(f): all(.[]; f);
def all(source; f): isempty(source | f and empty);
def first: .[0];
def last: .[-1];
def nth($index): .[$index];
def reverse: [.[length - 1 - range(length)]];
def flatten: _flatten(-1);
def flatten($depth): if $depth < 0 then error("flatten depth must not be negative") else _flatten($depth) end;
def sort_by(f): _sort_by(map([f]));
def group_by(f): _group_by(map([f]));
def unique_by(f): _unique_by(map([f]));
def min_by(f): _min_by(map([f]));
def max_by(f): _max_by(map([f]));
def from_entries: map({(.key // .Key // .name // .Name): (if has("value") then .value else .Value end)}) | add // {};
def with_entries(f): to_entries | map(f) | from_entries;
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];
def combinations: if length == 0 then [] else .[0][] as $head | (.[1:] | combinations) as $tail | [$head] + $tail end;
def combinations(count): . as $choices | [range(count) | $choices] | combinations;
def walk(f): def visit: (if type == "array" then map(visit) elif type == "object" then map_values(visit) end) | f; visit;
def indices($part):
  if type == "string" and ($part | type) == "string" then _strindices($part)
  elif type == "array" and ($part | type) != "array" then .[[$part]]
  else .[$part] end;
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1:][0];
def INDEX(key): INDEX(.[]; key);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def JOIN($index; key): [JOIN($index; .[]; key)];
def JOIN($index; rows; key): rows | [., $index[key]];
def JOIN($index; rows; key; f): JOIN($index; rows; key) | f;

# Paths

def del(f): delpaths([path(f)]);
def paths: paths(true);
def paths(f): path(recurse | select(f)) | select(length > 0);
def pick(f): . as $whole | reduce path(f) as $path (null; setpath($path; $whole | getpath($path)));
def recurse: recurse(.[]?);
def recurse(f): def visit: ., (f | visit); visit;
def recurse(f; condition): recurse(f | select(condition));
def tostream:
  path(def children_first: (.[]? | children_first), .; children_first) as $path
  | getpath($path)
  | reduce path(.[]?) as $last ([$path, .]; [$path + $last]);
def fromstream(events):
  {done: false} as $start
  | foreach events as $event ($start;
      if .done then $start end
      | if ($event | length) == 2
        then setpath(["done"]; ($event[0] | length) == 0) | setpath(["x"] + $event[0]; $event[1])
        else setpath(["done"]; ($event[0] | length) == 1) end;
      if .done then .x else empty end);
def truncate_stream(events):
  . as $depth | null | events | select((.[0] | length) > $depth) | setpath([0]; .[0][$depth:]);

# Generators

def range($end): _range(0; $end);
def range($start; $end): _range($start; $end);
def range($start; $end; $step):
  select($step != 0) | $start | while(if $step > 0 then . < $end else . > $end end; . + $step);
def repeat(f): def again: f, again; again;
def while(condition; next): def step: if condition then ., (next | step) else empty end; step;
def until(condition; next): def step: if condition then . else next | step end; step;
def first(f): label $found | f | ., break $found;
def isempty(f): first((f | false), true);
def nth($index; f): if $index < 0 then error("nth doesn't support negative indices") else first(skip($index; f)) end;
def limit($count; f):
  if $count < 0 then error("limit doesn't support negative count")
  elif $count == 0 then empty
  else label $enough | foreach f as $item ($count; . - 1; $item, (select(. <= 0) | break $enough)) end;
def skip($count; f):
  if $count < 0 then error("skip doesn't support negative count")
  elif $count == 0 then f
  else foreach f as $item ($count; . - 1; select(. < 0) | $item) end;

# Text

def ltrimstr($start): if startswith($start) then .[($start | length):] end;
def rtrimstr($end): if endswith($end) then .[:length - ($end | length)] end;
def trimstr($both): ltrimstr($both) | rtrimstr($both);
def _pattern_and_flags:
  if type == "string" then [.]
  elif type == "array" and length > 0 then .
  else error("\(type) not a string or array") end;
def test($pattern): ($pattern | _pattern_and_flags) as $both | test($both[0]; $both[1]);
def match($pattern): ($pattern | _pattern_and_flags) as $both | match($both[0]; $both[1]);
def match(pattern; flags): _matches(pattern; flags) | .[];
def capture($pattern): ($pattern | _pattern_and_flags) as $both | capture($both[0]; $both[1]);
def capture(pattern; flags): _captures(pattern; flags) | .[];
def scan($pattern): scan($pattern; null);
def scan($pattern; $flags):
  match($pattern; "g" + $flags) | if .captures == [] then .string else [.captures[].string] end;
def splits($pattern): splits($pattern; null);
def splits($pattern; $flags): _edits($pattern; $flags + "g") | .[0][][0], .[1];
def split($pattern; $flags): [splits($pattern; $flags)];
def sub($pattern; f): sub($pattern; f; "");
def sub($pattern; f; $flags):
  ( _edits($pattern; $flags)
    | .[1] as $rest
    | reduce .[0][] as [$before, $groups] ([];
        [$groups | f] as $inserts
        | reduce range($inserts | length) as $nth (.; .[$nth] += $before + $inserts[$nth]))
    | .[] + $rest
  ) // .;
def gsub($pattern; f): sub($pattern; f; "g");
def gsub($pattern; f; flags): sub($pattern; f; flags + "g");

# Numbers and dates

def abs: if . < 0 then -. end;
def have_literal_numbers: true;
def todate: strftime("%Y-%m-%dT%H:%M:%SZ");
def todateiso8601: todate;
def fromdate: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
def fromdateiso8601: fromdate;

# Errors and messages. A filter has no standard error, so messages go nowhere.

def error(message): message | error;
def stderr: .;
def debug: .;
def debug(message): (message | empty), .;
