# What jq has and jaq lacks, or has differently.
def join($separator): map(if . == null then "" else tostring end) as $parts
  | if $parts == [] then "" else reduce $parts[1:][] as $part ($parts[0]; . + $separator + $part) end;
def from_entries: reduce .[] as $entry ({}; . + {
  ($entry | first(.key, .k, .name, .Name, .Key, .K | values) // null | tostring):
  ($entry | if has("value") then .value elif has("v") then .v else .Value end)});
def with_entries(f): to_entries | map(f) | from_entries;
def _cells(text): map(if . == null then "" elif isstring then text elif isarray or isobject then error("a cell must be text, a number or a boolean") else tojson end);
def @csv: _cells("\"" + (split("\"") | join("\"\"")) + "\"") | join(",");
def @tsv: _cells(split("\\") | join("\\\\") | split("\t") | join("\\t") | split("\n") | join("\\n") | split("\r") | join("\\r")) | join("\t");
def IN(values): . as $it | any(values; . == $it);
def IN(source; values): any(source | IN(values); .);
def INDEX(rows; key): [rows | {key: (key | tostring), value: .}] | from_entries;
def INDEX(key): INDEX(.[]; key);
def JOIN($index; key): [.[] | [., $index[key | tostring]]];
def leaf_paths: paths(scalars);
def toarray: if isarray then . else [.] end;
def trimstr($text): ltrimstr($text) | rtrimstr($text);
def todate: todateiso8601;
def date: todate;
