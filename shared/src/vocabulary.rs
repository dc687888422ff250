//! The names that services give to the parts of a wrapper.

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
    Pages,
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

pub fn word(name: &str) -> Word {
    let name: String = name
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|c| c.to_ascii_lowercase())
        .collect();
    match name.as_str() {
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
        | "totalrecords" | "totalentries" | "totalrows" | "totalnum" | "odatacount" => Word::Total,
        "count" => Word::Count,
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
        | "apiversion" | "etag" | "self" | "warning" | "warnings" | "needed" | "provided" => {
            Word::Remark
        }
        "id" | "uuid" | "name" => Word::Identity,
        _ => Word::Other,
    }
}
