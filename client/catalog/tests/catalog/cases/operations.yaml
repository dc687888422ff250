- name: flags that collide
  document:
    paths:
      /users/{name}:
        patch:
          parameters:
            - {name: "yes", in: query, schema: {type: boolean}}
            - {name: timeout, in: query, required: true, schema: {type: integer}}
            - {name: _method, in: query}
            - {name: Accept, in: header}
          requestBody: {content: {application/json: {schema: {properties: {name: {type: string}, dryRun: {}}}}}}
  commands:
    users update:
      inputs: [{flag: name, positional: true}, {flag: param-yes}, {flag: param-timeout}, {flag: body-name}, {flag: param-dry-run}]
      example: NAME --param-timeout 1 --body-name BODY_NAME

- name: duplicate operation ids
  document: {paths: {/cats: {get: {operationId: list}}, /dogs: {get: {operationId: list}}}}
  commands: {cats list: {path: /cats}, dogs list: {path: /dogs}}

- name: styles
  document:
    paths:
      /maps/{at}:
        get:
          parameters:
            - {name: at, in: path, style: matrix, explode: true, schema: {type: array, items: {type: integer}}}
            - {name: a, in: query, explode: false, schema: {type: array}}
            - {name: b, in: query, style: deepObject, schema: {type: object}}
            - {name: c, in: query, content: {application/json: {schema: {type: object}}}}
  commands:
    maps get:
      inputs:
        - {style: matrix, explode: true, list: true, kind: integer}
        - {style: null, explode: false}
        - {style: deepObject, explode: true}
        - {style: json}

- name: Swagger 2.0
  document:
    swagger: "2.0"
    host: pets.test
    basePath: /v2
    schemes: [http, https]
    securityDefinitions: {basic: {type: basic}, key: {type: apiKey, in: header, name: X-Key}}
    paths:
      /photos:
        get: {parameters: [{name: tags, in: query, type: array, collectionFormat: pipes, items: {type: string}}]}
        post: {parameters: [{name: image, in: formData, type: file, required: true}, {name: X-Key, in: header}]}
  commands:
    photos list: {inputs: [{style: pipeDelimited, list: true}]}
    photos create: {body: {encoding: multipart}, inputs: [{kind: file}], example: --image ./FILE}
  service: {scheme: {header: {name: X-Key, prefix: ""}}, about: {server: "https://pets.test/v2"}}

- name: cycles and combinators
  document:
    paths:
      /nodes: {post: {requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Node"}}}}}}
    components:
      schemas:
        Node:
          allOf: [{$ref: "#/components/schemas/Node"}]
          required: [id, size]
          properties:
            id: {type: integer, readOnly: true}
            size: {anyOf: [{type: integer, minimum: 5}, {type: "null"}]}
            parent: {$ref: "#/components/schemas/Node"}
            gone: {$ref: "#/components/schemas/Missing"}
          oneOf:
            - {required: [kind], properties: {kind: {const: leaf}}}
            - {required: [kind, depth], properties: {kind: {const: branch}, depth: {type: integer}}}
  commands:
    nodes create:
      inputs:
        - {name: size, kind: integer, nullable: true, required: true}
        - {name: parent, kind: object}
        - {name: gone, kind: any}
        - {name: kind, required: true, choices: [{value: leaf}, {value: branch}]}
        - {name: depth, required: false}
      example: --size 5 --kind leaf

- name: one broken operation costs only itself
  document:
    servers: [{url: "https://{zone}.shop.test/api/", variables: {zone: {default: eu}}}]
    paths:
      /good: {get: {}}
      /broken: {get: {parameters: [{$ref: "#/nowhere"}]}}
      /../escape: {get: {}}
  service:
    about:
      server: https://eu.shop.test/api
      operations: 3
      commands: 1
      skipped: [{reason: {key: catalog.broken_reference}}, {reason: {key: catalog.invalid_path}}]

- name: paging is inferred, and only a cursor stays an input
  document:
    paths:
      /pages:
        get:
          parameters:
            - {name: page, in: query, schema: {type: integer, default: 0}}
            - {name: per_page, in: query, description: "Rows a page (max 100).", schema: {type: integer}}
      /offsets: {get: {parameters: [{name: offset, in: query}, {name: limit, in: query, required: true}]}}
      /cursors: {get: {parameters: [{name: pageToken, in: query}, {name: pageSize, in: query}]}}
      /ids: {get: {parameters: [{name: starting_after, in: query}, {name: limit, in: query}]}}
      /user/getUserList:
        post: {requestBody: {content: {application/json: {schema: {properties: {page: {}, pageSize: {}}}}}}}
      /clock:
        get:
          parameters: [{name: offset, in: query, schema: {type: integer}}]
          responses: {"200": {content: {application/json: {schema: {properties: {now: {type: string}}}}}}}
      /thumbnails: {get: {parameters: [{name: size, in: query, schema: {type: integer}}]}}
  commands:
    pages list: {inputs: [], paging: {style: page, param: page, size_param: per_page, zero_based: true, max_size: 100}}
    offsets list: {inputs: [], paging: {style: offset, required: true}}
    cursors list: {inputs: [{name: pageToken}], paging: {style: cursor}}
    ids list: {paging: {style: last-id, param: starting_after}}
    user list: {risk: write, inputs: [], paging: {style: page, in_body: true}}
    clock get: {inputs: [{name: offset}], paging: null}
    thumbnails list: {inputs: [{name: size}], paging: null}

- name: a size that no page could have says nothing
  document:
    paths:
      /inferred:
        get:
          x-yuan-command: inferred list
          parameters: [{name: page, in: query}, {name: limit, in: query, schema: {default: 9223372036854775807}}]
      /declared:
        get: {x-yuan-command: declared list, x-yuan-paging: {style: page, param: p, default_size: 9223372036854775808, max_size: 0}}
  commands:
    inferred list: {paging: {size_param: limit, default_size: null}}
    declared list: {paging: {param: p, default_size: null, max_size: null}}

- name: rows are found, and records stay whole
  document:
    paths:
      /runs:
        get:
          responses:
            "200": {content: {application/json: {schema: {properties: {total_count: {}, runs: {type: array}}}}}}
      /runs/{id}:
        get: {responses: {"200": {content: {application/json: {schema: {properties: {id: {}, items: {type: array}}}}}}}}
      /runs/{id}/log: {get: {responses: {"200": {content: {text/plain: {}}}}}}
  commands:
    runs list: {reply: {shape: list, rows: runs}}
    runs get: {reply: {shape: record, rows: null}}
    runs log get: {reply: {shape: file}}

- name: a singleton takes the plain verb
  document:
    paths:
      /user/{account_id}: {get: {}}
      /user: {get: {responses: {"200": {content: {application/json: {schema: {properties: {login: {}}}}}}}}}
  commands: {user get: {path: /user}, user get-by-account-id: {path: "/user/{account_id}"}}

- name: risk, scopes and the read that shows a write
  document:
    security: [{oauth: ["notes:read"]}]
    components: {securitySchemes: {key: {type: apiKey, in: query, name: key}, oauth: {type: oauth2}}}
    paths:
      /notes/{id}: {get: {}, put: {security: [{oauth: ["notes:write"]}]}}
      /notes/purge: {post: {security: []}}
  commands:
    notes update: {risk: write, idempotent: true, access: {scopes: [["notes:write"]]}, read_back: {command: [notes, get]}}
    notes purge: {risk: destructive, idempotent: false, access: {needs_login: false}}
  service: {scheme: {header: {name: Authorization, prefix: Bearer}}, login: {scopes: ["notes:read"]}}

- name: bodies without fields
  document:
    paths:
      /tags:
        post:
          requestBody: {required: true, content: {application/json: {schema: {type: array, items: {type: integer}}}}}
      /notes: {post: {requestBody: {required: true, content: {text/plain: {}}}}}
  commands:
    tags create: {body: {array: true}, example: "--data [1]"}
    notes create: {body: {encoding: raw, media_type: text/plain}, example: --data CONTENT}
