//! The names that services give to the parts of a wrapper, and to the inputs of paging.

/// What a field of a wrapper is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// The result itself.
    Data,
    Rows,
    /// Whether the request succeeded.
    Verdict,
    Message,
    Errors,
    /// The rows on all pages.
    Total,
    /// The rows on all pages, or on this one.
    Count,
    /// The rows after this page.
    Remaining,
    Pages,
    /// The service did not look everywhere, so rows may be missing from every page.
    Incomplete,
    More,
    Last,
    /// The next page's cursor or address.
    Next,
    /// A cursor that may be the next page's or this one's.
    Cursor,
    /// The page or size that was asked for, and the ways back.
    Position,
    /// An object that holds any of these.
    Group,
    /// Request ids, times and the like.
    Remark,
    /// What only a record has.
    Identity,
    Other,
}

/// The name without its case and punctuation.
pub fn bare(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

pub fn is_id(name: &str) -> bool {
    matches!(bare(name).as_str(), "id" | "uuid")
}

/// A wrapper's word that records have too. A schema that has it is not for that reason a wrapper's.
pub fn is_common_in_records(name: &str) -> bool {
    matches!(
        bare(name).as_str(),
        "description" | "detail" | "time" | "current" | "first" | "last" | "before" | "after"
    )
}

/// A record's word that wrappers have too. A schema that has it is not for that reason a record's.
pub fn is_common_in_wrappers(name: &str) -> bool {
    matches!(bare(name).as_str(), "url")
}

/// Whether a schema that has this field is likely a page's. Records have `metadata` and `links` too.
pub fn suggests_a_page(name: &str) -> bool {
    match word(name) {
        _ if is_common_in_records(name) => false,
        Word::Group => !matches!(bare(name).as_str(), "meta" | "metadata" | "links"),
        Word::Total
        | Word::Count
        | Word::Pages
        | Word::More
        | Word::Last
        | Word::Next
        | Word::Cursor
        | Word::Position => true,
        _ => false,
    }
}

/// Whether a header or a field that is no known word is named as if it spoke of more rows.
pub fn hints_at_more(name: &str) -> bool {
    let name = bare(name);
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let leads_on = has(&["cursor", "more", "continu", "truncated", "pagetoken"])
        && !has(&["prev", "before", "start"]);
    leads_on || (has(&["next"]) && !has(&["nextjs", "nextcloud"]))
}

pub fn word(name: &str) -> Word {
    match bare(name).as_str() {
        "data" | "result" | "payload" | "response" => Word::Data,
        "items" | "results" | "rows" | "list" | "records" | "content" | "value" | "values"
        | "entries" | "elements" => Word::Rows,
        "ok" | "success" | "code" | "errcode" | "errno" | "errorcode" | "status" | "statuscode" => {
            Word::Verdict
        }
        "msg" | "message" | "messages" | "errmsg" | "errormsg" | "errormessage"
        | "errordescription" | "detail" | "description" => Word::Message,
        "error" | "errors" => Word::Errors,
        "total" | "totalcount" | "totalitems" | "totalresults" | "totalelements" | "totalsize"
        | "totalrecords" | "totalentries" | "totalrows" | "totalnum" | "totalhits"
        | "totalobjects" | "odatacount" | "numbermatched" => Word::Total,
        "count" | "numberreturned" => Word::Count,
        "remainingitemcount" => Word::Remaining,
        "incompleteresults" | "incompletesearch" | "partialresults" | "timedout" => {
            Word::Incomplete
        }
        "totalpages" | "totalpage" | "pages" | "pagecount" | "lastpage" => Word::Pages,
        "hasmore" | "hasnext" | "hasnextpage" | "more" | "moreresults" | "istruncated" => {
            Word::More
        }
        "islast" | "last" | "islastpage" => Word::Last,
        "next" | "nextpage" | "nexturl" | "nextlink" | "nextpageurl" | "nextpageuri"
        | "odatanextlink" | "nextcursor" | "nexttoken" | "nextpagetoken" | "nextmarker"
        | "nextoffset" | "nextpagecursor" | "continuationtoken" | "continuation" | "continue"
        | "endcursor" | "scrollid" => Word::Next,
        "cursor" | "pagetoken" | "after" | "marker" => Word::Cursor,
        "page" | "pagenum" | "pageno" | "pagenumber" | "pageindex" | "pagesize" | "perpage"
        | "currentpage" | "current" | "size" | "limit" | "offset" | "start" | "startat"
        | "maxresults" | "previous" | "prev" | "prevpage" | "prevpageurl" | "previouscursor"
        | "first" | "before" | "firstid" | "lastid" | "startcursor" => Word::Position,
        "meta" | "metadata" | "links" | "pagination" | "paging" | "pageinfo"
        | "responsemetadata" | "cursors" => Word::Group,
        "requestid" | "traceid" | "logid" | "timestamp" | "time" | "object" | "kind"
        | "apiversion" | "etag" | "self" | "warning" | "warnings" | "needed" | "provided"
        | "extensions" | "jsonapi" => Word::Remark,
        "id" | "uuid" | "name" => Word::Identity,
        _ => Word::Other,
    }
}

/// The names of paging's inputs, without case or punctuation. Each list is in order of preference.
pub mod parameters {
    pub const PAGES: &str =
        "page pagenumber pagenum pageno pageindex pageidx currentpage curpage pagecurrent";
    pub const OFFSETS: &str = "offset skip pageoffset startindex startat firstresult";
    pub const CURSORS: &str = "cursor pagetoken nextpagetoken nexttoken nextcursor pagecursor startcursor \
        continuationtoken continuation continue paginationtoken pageafter marker nextpage scrollid bookmark";
    pub const LAST_IDS: &str = "startingafter afterid lastid";
    pub const SIZES: &str = "perpage pagesize pagelimit limit maxresults itemsperpage resultsperpage countperpage \
        pagelen maxpagesize maxitems maxrecords top take";

    // These mean paging only beside a partner: alone, `size` may be a picture's and `start` a date.
    pub const VAGUE_PAGES: &str = "current p pn";
    pub const VAGUE_OFFSETS: &str = "start from first";
    pub const VAGUE_SIZES: &str = "size count rows max num per ps length first";
}
