// Drives `yuan mcp` with the official SDK, and prints what it saw.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env: process.env }));
const call = async (name, input) => JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);

const tools = (await client.listTools()).tools.map((tool) => tool.name);
const read = (await call("read", { command: "demo org users", page_size: 2, fields: ["id"] })).data;
const refusals = [];
for (const tool of ["read", "write"]) refusals.push((await call(tool, { command: "demo assets delete 1" })).error.subtype);
await client.close();
console.log(JSON.stringify({ tools, read, refusals }));
