# Every kind, place and style of input. All are reads, so that no run leaves anything in the ledger for the next.
openapi: 3.1.0
info: {title: Shop, version: "1"}
paths:
  /items:
    get:
      x-yuan-command: items list
      parameters:
        - {name: page, in: query, schema: {type: integer}}
        - {name: per_page, in: query, schema: {type: integer, maximum: 50}}
        - {name: sort, in: query, schema: {type: string}}
        - {name: active, in: query, schema: {type: boolean}}
        - {name: state, in: query, schema: {type: string, enum: [open, paid]}}
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: tags, in: query, style: pipeDelimited, explode: false, schema: {type: array, items: {type: string}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: where, in: query, content: {application/json: {schema: {type: object}}}}
        - {name: since, in: query, schema: {type: string, format: date}}
        - {name: X-Trace, in: header, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string}}
    post:
      x-yuan-command: items create
      x-yuan-risk: read
      requestBody:
        content:
          application/json:
            schema: &item
              required: [name]
              properties:
                name: {type: string}
                weight: {type: [number, "null"]}
                price: {type: string, format: decimal}
                seen_at: {type: string, format: date-time}
                tags: {type: array, items: {type: string}}
                extra: {type: object}
                password: {type: string}
                anything: {}
  /forms:
    post:
      x-yuan-command: forms create
      x-yuan-risk: read
      requestBody: {content: {application/x-www-form-urlencoded: {schema: *item}}}
  /items/{id}/end:
    get:
      x-yuan-command: items get
      parameters:
        - {name: id, in: path, schema: {type: string}}
        - {name: note, in: query, schema: {type: string}}
  /maps/{at}/end:
    get:
      x-yuan-command: maps get
      parameters:
        - {name: at, in: path, style: matrix, explode: true, schema: {type: object}}
        - {name: cursor, in: query, schema: {type: string}}
  /labels/{names}/end:
    get:
      x-yuan-command: labels get
      parameters: [{name: names, in: path, schema: {type: array, items: {type: string}}}]
  /trees/{path}/end:
    get:
      x-yuan-command: trees get
      parameters: [{name: path, in: path, allowReserved: true, schema: {type: string}}]
