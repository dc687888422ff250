openapi: "3.0.3"
info: {title: LinkAI, version: "1", description: "Apps, knowledge bases, workflows, chat and media generation."}
servers: [{url: "https://api.link-ai.tech"}]
security: [{token: []}]
x-yuan-login:
  device_header: X-Device-ID
  whoami: "/cli/account/info"
  scopes:
    - "app:read"
    - "app:create"
    - "user:read"
    - "chat:send"
    - "knowledge:read"
    - "knowledge:create"
    - "db:read"
    - "image:gen"
    - "video:gen"
    - "audio:gen"
    - "plugin:read"
    - "plugin:run"
    - "workflow:read"
    - "workflow:run"
    - "workflow:create"
    - "score:read"
    - "score:buy"
  device: {url: "/cli/auth/device", json: true, fields: {device_id: "{device_id}", scope: "{scope}"}, data: data}
  token: {url: "/cli/auth/token", json: true, fields: {device_code: "{device_code}"}, data: data}
  refresh: {url: "/cli/auth/refresh", json: true, fields: {refresh_token: "{refresh_token}"}, data: data}
  revoke: {url: "/cli/auth/revoke", fields: {}, signed: true}
x-yuan-reply: {data: data}
x-yuan-paging: {style: page, param: pageNo, size_param: pageSize, required: true, default_size: 20, total: data.total}
# Success is code 200, whatever the HTTP status.
x-yuan-errors:
  - {when: [{at: body.code, is: [401]}], type: authentication, message: message, code: code}
  - {when: [{at: body.code, is: [403]}], type: authorization, message: message, code: code}
  - {when: [{at: body.code, is: [404]}], type: not_found, message: message, code: code}
  - {when: [{at: body.code, is: [429]}], type: rate_limit, message: message, code: code}
  - {when: [{at: body.code, is: [500, 501, 502, 503, 504]}], type: server_error, message: message, code: code}
  - {when: [{at: body.code, not: [200]}], message: message, code: code}
tags:
  - {name: account, description: "Account, credits and orders", x-yuan-zh: 账户、积分与订单}
  - {name: app, description: Apps, x-yuan-zh: 应用}
  - {name: model, description: Models, x-yuan-zh: 模型}
  - {name: knowledge, description: Knowledge bases, x-yuan-zh: 知识库}
  - {name: database, description: Databases, x-yuan-zh: 数据库}
  - {name: workflow, description: Workflows, x-yuan-zh: 工作流}
  - {name: plugin, description: Plugins, x-yuan-zh: 插件}
  - {name: image, description: Images, x-yuan-zh: 图片}
  - {name: video, description: Videos, x-yuan-zh: 视频}
  - {name: audio, description: Speech, x-yuan-zh: 语音}
paths:
  /cli/account/info:
    get:
      x-yuan-command: account info
      summary: Show the account and the credits left
      x-yuan-zh: 查看账户信息与剩余积分
      x-yuan-scopes: ["user:read"]
      x-yuan-reply: {shape: record}
  /cli/score/products:
    get:
      x-yuan-command: account credits
      summary: List the credit packs on sale
      x-yuan-zh: 列出可购买的积分套餐
      x-yuan-scopes: ["score:read"]
      x-yuan-reply: {rows: data}
      x-yuan-columns: [id, productName, amount, askCount]
  /cli/score/order/create:
    post:
      x-yuan-command: account recharge
      summary: Order a credit pack
      x-yuan-zh: 充值积分
      description: A person pays by scanning codeUrl as a QR code. Follow the payment with account order.
      x-yuan-scopes: ["score:buy"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [goodId, payChannel]
              properties:
                goodId: {type: string, description: An id from account credits, x-yuan-flag: product}
                payChannel:
                  type: string
                  description: How to pay
                  enum: [wechat, alipay]
                  x-yuan-flag: pay
                  x-yuan-default: wechat
      x-yuan-reply: {shape: record}
  /cli/score/order/detail:
    get:
      x-yuan-command: account order
      summary: Show an order
      x-yuan-zh: 查看充值订单
      description: "Its status is INIT, then PAID, FAILED, REFUND or CANCELED."
      x-yuan-scopes: ["score:read"]
      parameters: [{name: orderNo, in: query, required: true, schema: {type: string, x-yuan-positional: true}}]
      x-yuan-reply: {shape: record}
  /cli/score/orders:
    get:
      x-yuan-command: account orders
      summary: List orders
      x-yuan-zh: 列出充值订单
      x-yuan-scopes: ["score:read"]
      parameters: [{$ref: "#/components/parameters/pageNo"}, {$ref: "#/components/parameters/pageSize"}]
      x-yuan-reply: {rows: data.list}
      x-yuan-columns: [orderNo, status, totalFee, score, createTime]
  /cli/app/list:
    get:
      x-yuan-command: app list
      summary: List apps
      x-yuan-zh: 列出应用
      x-yuan-scopes: ["app:read"]
      parameters:
        - {name: key, in: query, description: Text to search for, schema: {type: string}}
        - {$ref: "#/components/parameters/pageNo"}
        - {$ref: "#/components/parameters/pageSize"}
      x-yuan-reply: {rows: data.list}
      x-yuan-columns: [code, name]
  /cli/app/detail:
    get:
      x-yuan-command: app detail
      summary: Show an app
      x-yuan-zh: 查看应用详情
      x-yuan-scopes: ["app:read"]
      parameters:
        - name: code
          in: query
          required: true
          description: "The app's code"
          schema: {type: string, x-yuan-positional: true}
      x-yuan-reply: {shape: record}
  /cli/app/create:
    post:
      x-yuan-command: app create
      summary: Create an app
      x-yuan-zh: 创建应用
      x-yuan-scopes: ["app:create"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [name]
              properties:
                name: {type: string}
                type: {type: string, enum: [PROMPT, EMBEDDING, WORKFLOW, AGENT], x-yuan-default: PROMPT}
                description: {type: string, x-yuan-flag: desc}
                prompt: {type: string, description: The system prompt}
                introduction: {type: string, description: The greeting, x-yuan-flag: intro}
      x-yuan-reply: {shape: record}
      x-yuan-undo: {operation: POST /cli/app/delete, arguments: {code: {result: code}}}
  /cli/app/update:
    post:
      x-yuan-command: app update
      summary: Update an app
      x-yuan-zh: 更新应用
      x-yuan-scopes: ["app:update"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code]
              properties:
                code: {type: string, description: "The app's code", x-yuan-positional: true}
                name: {type: string}
                description: {type: string, x-yuan-flag: desc}
                prompt: {type: string, description: The system prompt}
                introduction: {type: string, description: The greeting, x-yuan-flag: intro}
      x-yuan-reply: {shape: record}
  /cli/app/delete:
    post:
      x-yuan-command: app delete
      summary: Delete an app
      x-yuan-zh: 删除应用
      x-yuan-scopes: ["app:delete"]
      x-yuan-risk: destructive
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code]
              properties:
                code: {type: string, description: "The app's code", x-yuan-positional: true}
      x-yuan-reply: {shape: record}
  /cli/model/list:
    post:
      x-yuan-command: model list
      summary: List models
      x-yuan-zh: 列出模型
      x-yuan-scopes: ["app:read"]
      x-yuan-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              properties:
                modelTypeList:
                  type: array
                  items: {type: string}
                  description: "Such as LLM, IMAGE, VIDEO or EMBEDDING"
                  x-yuan-flag: type
                modelSupplierTypeList:
                  type: array
                  items: {type: string}
                  description: Such as openai
                  x-yuan-flag: supplier
      x-yuan-reply: {rows: data}
      x-yuan-columns: [modelCode, modelName, modelTypes]
  /cli/chat/completions:
    post:
      x-yuan-command: chat
      summary: Chat with an app or model
      x-yuan-zh: 与应用或模型对话
      x-yuan-scopes: ["chat:send"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [message]
              properties:
                message: {type: string, x-yuan-positional: true}
                app_code: {type: string, description: "The app's code", x-yuan-flag: app, x-yuan-default: ""}
                model: {type: string}
                session_id: {type: string, description: Continue this conversation, x-yuan-flag: session}
                stream: {type: boolean, x-yuan-constant: true}
      x-yuan-reply: {shape: record, stream: {text: choices.0.delta.content, done: "[DONE]", keep: [session_id]}}
  /cli/knowledge/list:
    get:
      x-yuan-command: knowledge list
      summary: List knowledge bases
      x-yuan-zh: 列出知识库
      x-yuan-scopes: ["knowledge:read"]
      x-yuan-reply: {rows: data.list}
      x-yuan-columns: [code, name]
  /cli/knowledge/files:
    get:
      x-yuan-command: knowledge files
      summary: List the files of a knowledge base
      x-yuan-zh: 列出知识库中的文件
      x-yuan-scopes: ["knowledge:read"]
      parameters:
        - name: code
          in: query
          required: true
          description: "The knowledge base's code"
          schema: {type: string, x-yuan-positional: true}
        - {name: file_name, in: query, schema: {type: string, x-yuan-flag: name}}
        - {$ref: "#/components/parameters/pageNo"}
        - {$ref: "#/components/parameters/pageSize"}
      x-yuan-reply: {rows: data.list}
      x-yuan-columns: [fileId, fileName]
  /cli/knowledge/search:
    post:
      x-yuan-command: knowledge search
      summary: Search a knowledge base
      x-yuan-zh: 检索知识库
      description: "The passages are in list, and those found by keyword in keyword_search_list."
      x-yuan-scopes: ["knowledge:read"]
      x-yuan-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code, query]
              properties:
                code: {type: string, description: "The knowledge base's code", x-yuan-positional: true}
                query: {type: string, x-yuan-positional: true}
                k: {type: integer, description: How many passages to return, x-yuan-default: 5}
                searchMode:
                  type: string
                  enum: [HYBRID_SEARCH, VECTOR_SEARCH, KEYWORD_SEARCH]
                  x-yuan-flag: mode
                  x-yuan-default: HYBRID_SEARCH
                  x-yuan-enum-titles: {HYBRID_SEARCH: [hybrid], VECTOR_SEARCH: [vector], KEYWORD_SEARCH: [keyword]}
      x-yuan-reply: {shape: record}
  /cli/knowledge/create:
    post:
      x-yuan-command: knowledge create
      summary: Create a knowledge base
      x-yuan-zh: 创建知识库
      x-yuan-scopes: ["knowledge:create"]
      requestBody:
        required: true
        content:
          application/json: {schema: {required: [name], properties: {name: {type: string}, desc: {type: string}}}}
      x-yuan-reply: {shape: record}
      x-yuan-undo: {operation: POST /cli/knowledge/delete, arguments: {code: {result: code}}}
  /cli/knowledge/update:
    post:
      x-yuan-command: knowledge update
      summary: Update a knowledge base
      x-yuan-zh: 更新知识库
      x-yuan-scopes: ["knowledge:update"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code]
              properties:
                code: {type: string, description: "The knowledge base's code", x-yuan-positional: true}
                name: {type: string}
                desc: {type: string}
      x-yuan-reply: {shape: record}
  /cli/knowledge/delete:
    post:
      x-yuan-command: knowledge delete
      summary: Delete a knowledge base
      x-yuan-zh: 删除知识库
      x-yuan-scopes: ["knowledge:delete"]
      x-yuan-risk: destructive
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code]
              properties:
                code: {type: string, description: "The knowledge base's code", x-yuan-positional: true}
      x-yuan-reply: {shape: record}
  /cli/knowledge/data/add:
    post:
      x-yuan-command: knowledge add
      summary: "Add text, or a question and answer, to a knowledge base"
      x-yuan-zh: 向知识库添加文本或问答
      x-yuan-scopes: ["knowledge:create"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code]
              properties:
                code: {type: string, description: "The knowledge base's code", x-yuan-positional: true}
                text: {type: string}
                question: {type: string}
                answer: {type: string}
                file_id: {type: string, description: The file to add to; a new one by default}
      x-yuan-reply: {shape: record}
  /cli/knowledge/file/import:
    post:
      x-yuan-command: knowledge import
      summary: Upload a file into a knowledge base
      x-yuan-zh: 向知识库导入文件
      description: Indexing goes on after the reply.
      x-yuan-scopes: ["knowledge:create"]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              required: [code, file]
              properties:
                code: {type: string, description: "The knowledge base's code", x-yuan-positional: true}
                file: {type: string, format: binary}
                type: {type: string, enum: [doc, qa, table], x-yuan-default: doc}
                chunk_size: {type: integer, x-yuan-default: 1000}
      x-yuan-reply: {shape: record}
  /cli/knowledge/file/delete:
    post:
      x-yuan-command: knowledge file delete
      summary: Delete a file from a knowledge base
      x-yuan-zh: 删除知识库中的文件
      x-yuan-scopes: ["knowledge:delete"]
      x-yuan-risk: destructive
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code, file_id]
              properties:
                code: {type: string, description: "The knowledge base's code", x-yuan-positional: true}
                file_id: {type: string}
      x-yuan-reply: {shape: record}
  /cli/knowledge/data/delete:
    post:
      x-yuan-command: knowledge data delete
      summary: Delete one entry from a file of a knowledge base
      x-yuan-zh: 删除知识库中的一条数据
      x-yuan-scopes: ["knowledge:delete"]
      x-yuan-risk: destructive
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code, file_id, id]
              properties:
                code: {type: string, description: "The knowledge base's code", x-yuan-positional: true}
                file_id: {type: string}
                id: {type: string}
      x-yuan-reply: {shape: record}
  /cli/database/list:
    get:
      x-yuan-command: database list
      summary: List databases
      x-yuan-zh: 列出数据库
      x-yuan-scopes: ["db:read"]
      parameters: [{$ref: "#/components/parameters/pageNo"}, {$ref: "#/components/parameters/pageSize"}]
      x-yuan-reply: {rows: data.list}
      x-yuan-columns: [code, name]
  /cli/database/tables:
    get:
      x-yuan-command: database tables
      summary: List the tables of a database
      x-yuan-zh: 列出数据库中的表
      x-yuan-scopes: ["db:read"]
      parameters:
        - name: code
          in: query
          required: true
          description: "The database's code"
          schema: {type: string, x-yuan-positional: true}
      x-yuan-reply: {rows: data.list}
      x-yuan-columns: [name, description]
  /cli/database/describe:
    get:
      x-yuan-command: database describe
      summary: Show the columns of a table
      x-yuan-zh: 查看表结构
      x-yuan-scopes: ["db:read"]
      parameters:
        - name: code
          in: query
          required: true
          description: "The database's code"
          schema: {type: string, x-yuan-positional: true}
        - {name: table, in: query, required: true, schema: {type: string, x-yuan-positional: true}}
      x-yuan-reply: {shape: record}
  /cli/database/exec:
    post:
      x-yuan-command: database exec
      summary: Run an SQL statement
      x-yuan-zh: 执行 SQL 语句
      description: "Any statement may write, so it needs --yes. INSERT, UPDATE and DELETE also need the scope db:write."
      x-yuan-scopes: ["db:read"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code, sql]
              properties:
                code: {type: string, description: "The database's code", x-yuan-positional: true}
                sql: {type: string, x-yuan-positional: true}
      x-yuan-reply: {shape: record}
      x-yuan-errors: [{when: [{at: body.data.status, is: [FAILED]}], message: data.error, code: data.status}]
  /cli/database/create:
    post:
      x-yuan-command: database create
      summary: Create a database
      x-yuan-zh: 创建数据库
      x-yuan-scopes: ["db:write"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {required: [name], properties: {name: {type: string}, description: {type: string}}}
      x-yuan-reply: {shape: record}
  /cli/database/create-table:
    post:
      x-yuan-command: database create-table
      summary: Create a table
      x-yuan-zh: 创建数据表
      x-yuan-scopes: ["db:write"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code, name, fields]
              properties:
                code: {type: string, description: "The database's code", x-yuan-positional: true}
                name: {type: string}
                description: {type: string}
                fields:
                  type: array
                  items:
                    required: [name, type]
                    properties:
                      name: {type: string}
                      type: {type: string, enum: [text, text1024, longtext, number, decimal, datetime]}
                      comment: {type: string}
                  description: A column; the service adds id
                  x-yuan-flag: column
      x-yuan-reply: {shape: record}
  /cli/workflow/list:
    get:
      x-yuan-command: workflow list
      summary: List workflows
      x-yuan-zh: 列出工作流
      x-yuan-scopes: ["workflow:read"]
      x-yuan-reply: {rows: data}
      x-yuan-columns: [appCode, name, description]
  /cli/workflow/run:
    post:
      x-yuan-command: workflow run
      summary: Run a workflow
      x-yuan-zh: 运行工作流
      x-yuan-scopes: ["workflow:run"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [app_code, input]
              properties:
                app_code: {type: string, x-yuan-positional: true}
                input: {type: string}
                args: {type: object, description: "Further inputs, each a string", x-yuan-default: {}}
                session_id: {type: string, description: Continue this conversation, x-yuan-flag: session}
      x-yuan-reply: {shape: record}
  /cli/workflow/create:
    post:
      x-yuan-command: workflow create
      summary: Create a workflow
      x-yuan-zh: 创建工作流
      x-yuan-scopes: ["workflow:create"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [name]
              properties:
                name: {type: string}
                description: {type: string, x-yuan-flag: desc}
      x-yuan-reply: {shape: record}
      x-yuan-undo: {operation: POST /cli/workflow/delete, arguments: {code: {result: code}}}
  /cli/workflow/update:
    post:
      x-yuan-command: workflow update
      summary: Update a workflow
      x-yuan-zh: 更新工作流
      x-yuan-scopes: ["workflow:update"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code]
              properties:
                code: {type: string, description: "The workflow's code", x-yuan-positional: true}
                name: {type: string}
                description: {type: string, x-yuan-flag: desc}
      x-yuan-reply: {shape: record}
  /cli/workflow/delete:
    post:
      x-yuan-command: workflow delete
      summary: Delete a workflow
      x-yuan-zh: 删除工作流
      x-yuan-scopes: ["workflow:delete"]
      x-yuan-risk: destructive
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code]
              properties:
                code: {type: string, description: "The workflow's code", x-yuan-positional: true}
      x-yuan-reply: {shape: record}
  /cli/plugin/list:
    get:
      x-yuan-command: plugin list
      summary: List plugins
      x-yuan-zh: 列出插件
      x-yuan-scopes: ["plugin:read"]
      parameters: [{name: category, in: query, schema: {type: string}}]
      x-yuan-reply: {rows: data}
      x-yuan-columns: [code, name, shortDesc, category, chargeType]
  /cli/plugin/detail:
    get:
      x-yuan-command: plugin detail
      summary: Show a plugin
      x-yuan-zh: 查看插件详情
      x-yuan-scopes: ["plugin:read"]
      parameters:
        - name: code
          in: query
          required: true
          description: "The plugin's code"
          schema: {type: string, x-yuan-positional: true}
      x-yuan-reply: {shape: record}
  /cli/plugin/execute:
    post:
      x-yuan-command: plugin exec
      summary: Run a plugin
      x-yuan-zh: 执行插件
      x-yuan-scopes: ["plugin:run"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [code]
              properties:
                code: {type: string, description: "The plugin's code", x-yuan-positional: true}
                input: {type: string, x-yuan-default: ""}
                args: {type: object, description: "Further inputs, each a string"}
  /cli/image/gen:
    post:
      x-yuan-command: image gen
      summary: Generate an image
      x-yuan-zh: 生成图片
      x-yuan-scopes: ["image:gen"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [prompt]
              properties:
                prompt: {type: string, x-yuan-positional: true}
                model: {type: string}
                size: {type: string}
                aspect_ratio: {type: string}
                quality: {type: string}
                images:
                  type: array
                  items: {type: string}
                  description: The address of a reference image
                  x-yuan-flag: image
      x-yuan-reply: {shape: record}
  /cli/video/gen:
    post:
      x-yuan-command: video gen
      summary: Generate a video and wait for it
      x-yuan-zh: 生成视频并等待完成
      x-yuan-scopes: ["video:gen"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [prompt]
              properties:
                prompt: {type: string, x-yuan-positional: true}
                model: {type: string}
                duration: {type: integer, description: In seconds}
                aspect_ratio: {type: string}
                size: {type: string}
                mode: {type: string, enum: [std, pro]}
                images:
                  type: array
                  items: {type: string}
                  description: The address of a reference image
                  x-yuan-flag: image
                image_mode: {type: string, enum: [reference, first_last_frame]}
      x-yuan-reply: {shape: record}
      x-yuan-poll:
        operation: POST /cli/video/status
        arguments: {task_id: task_id}
        state: status
        done: [completed, success]
        failed: [failed, error]
        message: error_message
        every_seconds: 5
  /cli/video/status:
    post:
      x-yuan-command: video status
      summary: Show how a video is coming along
      x-yuan-zh: 查看视频生成进度
      x-yuan-scopes: ["video:gen"]
      x-yuan-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema: {required: [task_id], properties: {task_id: {type: string, x-yuan-positional: true}}}
      x-yuan-reply: {shape: record}
  /cli/audio/speech:
    post:
      x-yuan-command: audio speech
      summary: Turn text into speech
      x-yuan-zh: 将文本合成语音
      description: The reply has the address of the audio file.
      x-yuan-scopes: ["audio:gen"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [text]
              properties:
                text: {type: string, x-yuan-positional: true}
                model: {type: string, enum: [tts-1, tts-1-hd], x-yuan-default: tts-1}
                voice: {type: string}
      x-yuan-reply: {shape: record}
components:
  securitySchemes: {token: {type: http, scheme: bearer}}
  parameters:
    pageNo: {name: pageNo, in: query, schema: {type: integer}}
    pageSize: {name: pageSize, in: query, schema: {type: integer}}
