// The service's description, as OpenAPI 3.0 for yuan and as a discovery document for gws.
// Both are rendered from one list of operations; `big` pads that list until the OpenAPI is about 6 MB.
const PADDING_NOUNS = 1000; // five operations and two schemas each

const string = { type: "string" };
const integer = { type: "integer" };
const array = (items) => ({ type: "array", items });
const object = (properties) => ({ type: "object", properties });
const query = (name, schema, description) => ({ name, in: "query", schema, description });
const ID = { name: "id", in: "path", required: true, schema: integer, description: "The record's id." };
const PAGE = query("page", { ...integer, default: 1, minimum: 1 }, "The page number.");
const size = (name) => query(name, { ...integer, default: 100, maximum: 100 }, "Records per page.");

/** The operations and schemas, with `ref(name)` spelling a reference to a schema. */
function model(big, ref) {
  const schemas = {
    Item: object({
      id: integer, code: string, name: string, type: string, description: string,
      owner: object({ id: integer, login: string }), tags: array(string), created_at: string,
    }),
    ItemPage: object({ total: integer, items: array(ref("Item")) }),
    EventPage: object({ items: array(ref("Item")), next_cursor: { ...string, nullable: true } }),
  };
  const operations = [];
  const add = (noun, verb, method, parameters, reply, body) => {
    const path = parameters.includes(ID) ? `/${noun}/{id}` : `/${noun}`;
    const summary = `${verb[0].toUpperCase()}${verb.slice(1)} ${noun}`;
    const description = `${summary} in the caller's workspace. The token needs the ${noun}:${verb} scope.`;
    operations.push({ noun, verb, method, path, summary, description, parameters, reply, body });
  };
  add("items", "list", "get", [PAGE, size("page_size")], "ItemPage");
  add("items", "get", "get", [ID], "Item");
  add("items", "create", "post", [], "Item", "Item");
  add("events", "list", "get", [query("cursor", string, "The previous page's next_cursor."), size("limit")], "EventPage");

  for (let n = 0; big && n < PADDING_NOUNS; n++) {
    const [noun, name] = [`group${n}-widgets`, `Group${n}Widget`];
    const fields = Array.from({ length: 22 }, (_, i) => [
      `field_${i}`,
      { ...(i % 3 ? string : integer), description: `Field ${i} of a ${name}. It is set on creation and an update may change it.` },
    ]);
    schemas[name] = object(Object.fromEntries(fields));
    schemas[`${name}Page`] = object({ total: integer, items: array(ref(name)) });
    const filters = ["state", "owner", "sort"].map((key) => query(key, string, `Select or order ${noun} by ${key}.`));
    add(noun, "list", "get", [PAGE, size("page_size"), ...filters], `${name}Page`);
    add(noun, "create", "post", [], name, name);
    add(noun, "get", "get", [ID], name);
    add(noun, "update", "patch", [ID], name, name);
    add(noun, "delete", "delete", [ID], name);
  }
  return { operations, schemas };
}

export function openapi(origin, big) {
  const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
  const content = (name) => ({ "application/json": { schema: ref(name) } });
  const { operations, schemas } = model(big, ref);
  const paths = {};
  for (const { noun, verb, method, path, summary, description, parameters, reply, body } of operations) {
    (paths[path] ??= {})[method] = {
      operationId: `${noun}/${verb}`, tags: [noun], summary, description, parameters,
      requestBody: body && { required: true, content: content(body) },
      responses: { 200: { description: "OK", content: content(reply) } },
    };
  }
  return {
    openapi: "3.0.3",
    info: { title: "bench", version: "1" },
    servers: [{ url: origin }],
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}

// gws accepts only its own list of service names, so the service poses as Drive v3.
export function discovery(origin, big) {
  const ref = (name) => ({ $ref: name });
  const parameter = ({ name, in: location, required, schema, description }) =>
    [name, { type: schema.type, location, required, description }];
  const { operations, schemas } = model(big, ref);
  const resources = {};
  for (const { noun, verb, method, path, description, parameters, reply, body } of operations) {
    (resources[noun] ??= { methods: {} }).methods[verb] = {
      id: `drive.${noun}.${verb}`, httpMethod: method.toUpperCase(), path: path.slice(1), description,
      parameters: Object.fromEntries(parameters.map(parameter)),
      request: body && ref(body),
      response: ref(reply),
    };
  }
  const urls = { rootUrl: `${origin}/`, servicePath: "drive/v3/", baseUrl: `${origin}/drive/v3/` };
  return { name: "drive", version: "v3", ...urls, resources, schemas };
}
