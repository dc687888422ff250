// The service under test: one set of records in each tool's dialect, over HTTP/2 and HTTP/1.1.
// Usage: node server.mjs KEY.pem CERT.pem RTT_MS...
// Prints {RTT_MS: port, ...}, then answers each line on stdin with the traffic seen since the
// previous line. Exits when stdin closes.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { delayProxy } from "./delay.mjs";
import { discovery, openapi } from "./specs.mjs";

const PAGES = 100;
const PAGE_SIZE = 100; // fixed, whatever a request asks for, so that every body is built once
const TOTAL = PAGES * PAGE_SIZE;

const digest = (text) => createHash("sha256").update(text).digest("hex");
const json = (value) => Buffer.from(JSON.stringify(value));
const record = (id) => ({
  id,
  code: String(id),
  name: `item-${id}`,
  type: ["draft", "active", "archived"][id % 3],
  description: `Record ${id} of the benchmark set, with checksum ${digest(`${id}`).slice(0, 40)}.`,
  owner: { id: id % 97, login: `user-${id % 97}` },
  tags: [`tag-${id % 7}`, `tag-${id % 11}`],
  created_at: new Date(Date.UTC(2025, 0, 1, 0, id)).toISOString(),
});
const cursorOf = (page) => (page <= PAGES ? digest(`cursor ${page}`).slice(0, 24) : undefined);

/** "PATH POSITION" -> {body, links}, where links maps a Link relation to a path and query. */
const replies = new Map();
const add = (path, position, value, links = {}) =>
  replies.set(`${path} ${position}`, { body: json(value), links: Object.entries(links) });

add("/items/7", "", record(7));
add("/drive/v3/items/7", "", record(7));
add("/cli/app/detail", 7, { code: 200, message: "success", data: record(7) });
for (let page = 1; page <= PAGES; page++) {
  const items = Array.from({ length: PAGE_SIZE }, (_, i) => record((page - 1) * PAGE_SIZE + i + 1));
  const cursor = page === 1 ? "" : cursorOf(page);
  const next = cursorOf(page + 1);
  const numbered = (n) => `/items?page=${n}&page_size=${PAGE_SIZE}`;
  add("/items", page, { total: TOTAL, items }, next && { next: numbered(page + 1), last: numbered(PAGES) });
  add("/events", cursor, { items, next_cursor: next ?? null }, next && { next: `/events?cursor=${next}&limit=${PAGE_SIZE}` });
  add("/drive/v3/items", cursor, { total: TOTAL, items, nextPageToken: next });
  add("/drive/v3/events", cursor, { items, nextPageToken: next });
  const data = { total: TOTAL, pageNum: page, pageSize: PAGE_SIZE, list: items };
  add("/cli/app/list", page, { code: 200, message: "success", data });
}

/** The query parameter that holds each path's position, and its default. */
const POSITION = {
  "/items": ["page", 1],
  "/events": ["cursor", ""],
  "/drive/v3/items": ["pageToken", ""],
  "/drive/v3/events": ["pageToken", ""],
  "/cli/app/list": ["pageNo", 1],
  "/cli/app/detail": ["code", ""],
};
const SPECS = { "/openapi.json": openapi, "/discovery.json": discovery };

const noTraffic = () => ({ requests: 0, connections: 0, served: new Set() });
let traffic = noTraffic();

function handle(request, response) {
  const url = new URL(request.url, `https://${request.headers[":authority"] ?? request.headers.host}`);
  const send = (status, body, links = []) => {
    const headers = { "content-type": "application/json", "content-length": body.length, "cache-control": "no-store" };
    if (links.length) headers.link = links.map(([rel, to]) => `<${url.origin}${to}>; rel="${rel}"`).join(", ");
    response.writeHead(status, headers).end(body);
  };

  const spec = SPECS[url.pathname];
  if (spec) return send(200, json(spec(url.origin, url.searchParams.has("big"))));

  traffic.requests++;
  if (!/^(bearer|token) tok$/i.test(request.headers.authorization ?? "")) {
    return send(401, json({ message: "expected the bearer token 'tok'" }));
  }
  if (request.method === "POST" && url.pathname === "/items") {
    return text(request).then((body) => {
      traffic.served.add(JSON.parse(body).name);
      send(201, replies.get("/items/7 ").body);
    });
  }
  // These have no list, so a plan must read each one. A PATCH changes nothing, so every run has the same work.
  const [, id] = url.pathname.match(/^\/records\/(\d+)$/) ?? [];
  if (id) return text(request).then(() => send(200, json(record(Number(id)))));
  const [parameter, fallback = ""] = POSITION[url.pathname] ?? [];
  const given = url.searchParams.get(parameter) ?? fallback;
  const position = fallback ? Number(given) : given; // "001" is page 1
  const key = `${url.pathname} ${position}`;
  const reply = replies.get(key);
  if (reply) {
    traffic.served.add(key);
    return send(200, reply.body, reply.links);
  }
  if (url.pathname === "/items" && position > PAGES) return send(200, json({ total: TOTAL, items: [] }));
  send(404, json({ message: `nothing at ${request.url}` }));
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

const [keyFile, certFile, ...rtts] = process.argv.slice(2);
const tls = { key: readFileSync(keyFile), cert: readFileSync(certFile) };
const origin = createSecureServer({ ...tls, allowHTTP1: true, noDelay: true, settings: { maxConcurrentStreams: 100 } }, handle);
origin.on("connection", () => traffic.connections++);
const originPort = await listen(origin);

const ports = {};
for (const rtt of rtts.map(Number)) ports[rtt] = rtt ? await listen(delayProxy(originPort, rtt)) : originPort;
console.log(JSON.stringify(ports));

for await (const _ of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify({ ...traffic, served: traffic.served.size }));
  traffic = noTraffic();
}
process.exit(0);
