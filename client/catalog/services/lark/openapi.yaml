openapi: "3.0.3"
info: {title: Lark / Feishu, version: "1", description: "Contacts, messages and Bitable records, as an app."}
servers: [{url: "https://open.feishu.cn"}, {url: "https://open.larksuite.com"}]
security: [{token: []}]
x-yuan-login:
  app:
    url: "/open-apis/auth/v3/tenant_access_token/internal"
    json: true
    fields: {app_id: "{client_id}", app_secret: "{client_secret}"}
    reply: {access_token: tenant_access_token, expires_in: expire, error_description: msg}
x-yuan-request-id-header: X-Tt-Logid
x-yuan-rate-limit: {reset: x-ogw-ratelimit-reset, concurrency: 4}
x-yuan-reply: {data: data, rows: data.items}
x-yuan-paging: {style: cursor, param: page_token, size_param: page_size, next: data.page_token, more: data.has_more}
# Any code but 0 is a failure, under HTTP 200 or 4xx alike.
x-yuan-errors:
  - when: [{at: body.code, is: [99991661, 99991663, 99991668, 99991671, 99991677, 99991543]}]
    type: authentication
    message: msg
    code: code
  - when: [{at: body.code, is: [99991662, 99991672, 99991673, 99991676, 99991679, 230027, 21000, 21001]}]
    type: authorization
    message: msg
    code: code
  - {when: [{at: body.code, is: [99991400, 11232, 1254290]}], type: rate_limit, message: msg, code: code}
  - {when: [{at: body.code, not: [0]}], message: msg, code: code}
tags:
  - {name: users, description: People in the directory, x-yuan-zh: 通讯录用户}
  - {name: departments, description: Departments, x-yuan-zh: 部门}
  - {name: messages, description: Messages, x-yuan-zh: 消息}
  - {name: chats, description: Group chats, x-yuan-zh: 群聊}
  - {name: bitable, description: Bitable tables and records, x-yuan-zh: 多维表格}
paths:
  /open-apis/contact/v3/users/find_by_department:
    get:
      x-yuan-command: users list
      summary: List the people directly in a department
      x-yuan-zh: 列出部门的直属用户
      parameters:
        - name: department_id
          in: query
          required: true
          description: The department; 0 is the top of the company
          schema: {type: string, x-yuan-default: "0"}
        - {$ref: "#/components/parameters/user_id_type"}
        - {$ref: "#/components/parameters/department_id_type"}
        - {$ref: "#/components/parameters/page_token"}
        - {$ref: "#/components/parameters/page_size"}
      x-yuan-paging: {max_size: 50}
      x-yuan-columns: [open_id, name, email, mobile, job_title]
  /open-apis/contact/v3/users/batch_get_id:
    post:
      x-yuan-command: users find
      summary: Find user IDs by email or phone number
      x-yuan-zh: 通过邮箱或手机号查找用户 ID
      x-yuan-risk: read
      parameters: [{$ref: "#/components/parameters/user_id_type"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              properties:
                emails: {type: array, items: {type: string}, x-yuan-flag: email}
                mobiles: {type: array, items: {type: string}, x-yuan-flag: mobile}
                include_resigned: {type: boolean}
      x-yuan-reply: {rows: data.user_list}
  /open-apis/contact/v3/users/{user_id}:
    parameters: [{$ref: "#/components/parameters/user_id"}]
    get:
      x-yuan-command: users get
      summary: Show a user
      x-yuan-zh: 查看用户
      parameters:
        - {$ref: "#/components/parameters/user_id_type"}
        - {$ref: "#/components/parameters/department_id_type"}
      x-yuan-reply: {shape: record, data: data.user}
    patch:
      x-yuan-command: users update
      summary: Update a user
      x-yuan-zh: 修改用户
      parameters:
        - {$ref: "#/components/parameters/user_id_type"}
        - {$ref: "#/components/parameters/department_id_type"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              properties:
                name: {type: string}
                mobile: {type: string}
                department_ids: {type: array, items: {type: string}, x-yuan-flag: department-id}
                employee_type:
                  type: integer
                  description: "1 regular, 2 intern, 3 outsourced, 4 contractor, 5 consultant"
                email: {type: string}
                employee_no: {type: string}
                job_title: {type: string}
                leader_user_id: {type: string}
                city: {type: string}
      x-yuan-reply: {shape: record, data: data.user}
    delete:
      x-yuan-command: users delete
      summary: Delete a user who has left
      x-yuan-zh: 删除离职用户
      parameters: [{$ref: "#/components/parameters/user_id_type"}]
      x-yuan-reply: {shape: record}
  /open-apis/contact/v3/users:
    post:
      x-yuan-command: users create
      summary: Create a user
      x-yuan-zh: 创建用户
      parameters:
        - {$ref: "#/components/parameters/user_id_type"}
        - {$ref: "#/components/parameters/department_id_type"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [name, mobile, department_ids, employee_type]
              properties:
                name: {type: string}
                mobile: {type: string}
                department_ids: {type: array, items: {type: string}, x-yuan-flag: department-id}
                employee_type:
                  type: integer
                  description: "1 regular, 2 intern, 3 outsourced, 4 contractor, 5 consultant"
                email: {type: string}
                employee_no: {type: string}
                job_title: {type: string}
                leader_user_id: {type: string}
                city: {type: string}
      x-yuan-reply: {shape: record, data: data.user}
  /open-apis/contact/v3/departments/{department_id}/children:
    parameters: [{$ref: "#/components/parameters/department_id"}]
    get:
      x-yuan-command: departments list
      summary: List the departments under one
      x-yuan-zh: 列出子部门
      parameters:
        - {name: fetch_child, in: query, description: Include every level below, schema: {type: boolean}}
        - {$ref: "#/components/parameters/user_id_type"}
        - {$ref: "#/components/parameters/department_id_type"}
        - {$ref: "#/components/parameters/page_token"}
        - {$ref: "#/components/parameters/page_size"}
      x-yuan-paging: {max_size: 50}
      x-yuan-columns: [open_department_id, name, parent_department_id, member_count]
  /open-apis/contact/v3/departments/{department_id}:
    parameters: [{$ref: "#/components/parameters/department_id"}]
    get:
      x-yuan-command: departments get
      summary: Show a department
      x-yuan-zh: 查看部门
      parameters:
        - {$ref: "#/components/parameters/user_id_type"}
        - {$ref: "#/components/parameters/department_id_type"}
      x-yuan-reply: {shape: record, data: data.department}
  /open-apis/im/v1/messages:
    post:
      x-yuan-command: messages send
      summary: Send a message to a person or group chat
      x-yuan-zh: 向用户或群聊发送消息
      parameters:
        - name: receive_id_type
          in: query
          required: true
          schema: {type: string, enum: [open_id, union_id, user_id, email, chat_id], x-yuan-default: open_id}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [receive_id, msg_type, content]
              properties:
                receive_id: {type: string, description: Of the kind that --receive-id-type names}
                msg_type:
                  type: string
                  description: The kind of message
                  enum: [text, post, image, file, audio, media, sticker, interactive, share_chat, share_user]
                  x-yuan-default: text
                content: {type: string, description: "JSON in a string, such as {\"text\":\"Hello\"}"}
                uuid: {type: string, description: Messages with one uuid are sent at most once an hour}
      x-yuan-reply: {shape: record}
    get:
      x-yuan-command: messages list
      summary: List the messages of a chat
      x-yuan-zh: 获取会话历史消息
      parameters:
        - name: container_id
          in: query
          required: true
          description: "The chat's or thread's ID"
          schema: {type: string}
        - name: container_id_type
          in: query
          required: true
          schema: {type: string, enum: [chat, thread], x-yuan-default: chat}
        - {name: start_time, in: query, description: In seconds since 1970, schema: {type: string}}
        - {name: end_time, in: query, description: In seconds since 1970, schema: {type: string}}
        - {name: sort_type, in: query, schema: {type: string, enum: [ByCreateTimeAsc, ByCreateTimeDesc]}}
        - {$ref: "#/components/parameters/page_token"}
        - {$ref: "#/components/parameters/page_size"}
      x-yuan-paging: {max_size: 50}
      x-yuan-columns: [message_id, sender.id, msg_type, body.content, create_time]
  /open-apis/im/v1/messages/{message_id}:
    parameters: [{$ref: "#/components/parameters/message_id"}]
    get:
      x-yuan-command: messages get
      summary: "Show a message, with any that it forwards"
      x-yuan-zh: 查看消息
      x-yuan-reply: {rows: data.items}
    delete:
      x-yuan-command: messages delete
      summary: Recall a message
      x-yuan-zh: 撤回消息
      x-yuan-reply: {shape: record}
  /open-apis/im/v1/messages/{message_id}/reply:
    parameters: [{$ref: "#/components/parameters/message_id"}]
    post:
      x-yuan-command: messages reply
      summary: Reply to a message
      x-yuan-zh: 回复消息
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [msg_type, content]
              properties:
                msg_type:
                  type: string
                  description: The kind of message
                  enum: [text, post, image, file, audio, media, sticker, interactive, share_chat, share_user]
                  x-yuan-default: text
                content: {type: string, description: "JSON in a string, such as {\"text\":\"Hello\"}"}
                reply_in_thread: {type: boolean}
                uuid: {type: string, description: Messages with one uuid are sent at most once an hour}
      x-yuan-reply: {shape: record}
  /open-apis/im/v1/chats:
    get:
      x-yuan-command: chats list
      summary: List the group chats that the app is in
      x-yuan-zh: 列出应用所在的群聊
      parameters: [{$ref: "#/components/parameters/page_token"}, {$ref: "#/components/parameters/page_size"}]
      x-yuan-paging: {max_size: 100}
      x-yuan-columns: [chat_id, name, description]
  /open-apis/im/v1/chats/{chat_id}/members:
    parameters: [{$ref: "#/components/parameters/chat_id"}]
    get:
      x-yuan-command: chats members list
      summary: List the members of a group chat
      x-yuan-zh: 列出群成员
      parameters: [{$ref: "#/components/parameters/page_token"}, {$ref: "#/components/parameters/page_size"}]
      x-yuan-paging: {max_size: 100}
      x-yuan-columns: [member_id, name]
  /open-apis/bitable/v1/apps/{app}/tables:
    parameters: [{$ref: "#/components/parameters/app"}]
    get:
      x-yuan-command: bitable tables list
      summary: List the tables of a Bitable
      x-yuan-zh: 列出多维表格的数据表
      parameters: [{$ref: "#/components/parameters/page_token"}, {$ref: "#/components/parameters/page_size"}]
      x-yuan-paging: {max_size: 100}
      x-yuan-columns: [table_id, name]
  /open-apis/bitable/v1/apps/{app}/tables/{table_id}/fields:
    parameters: [{$ref: "#/components/parameters/app"}, {$ref: "#/components/parameters/table_id"}]
    get:
      x-yuan-command: bitable fields list
      summary: List the columns of a table
      x-yuan-zh: 列出数据表的字段
      parameters:
        - {name: view_id, in: query, schema: {type: string}}
        - {$ref: "#/components/parameters/page_token"}
        - {$ref: "#/components/parameters/page_size"}
      x-yuan-paging: {max_size: 100}
      x-yuan-columns: [field_id, field_name, type]
  /open-apis/bitable/v1/apps/{app}/tables/{table_id}/records:
    parameters: [{$ref: "#/components/parameters/app"}, {$ref: "#/components/parameters/table_id"}]
    get:
      x-yuan-command: bitable records list
      summary: List the records of a table
      x-yuan-zh: 列出记录
      parameters:
        - {name: view_id, in: query, schema: {type: string}}
        - {name: filter, in: query, description: "A formula, such as CurrentValue.[Price]>10", schema: {type: string}}
        - {$ref: "#/components/parameters/user_id_type"}
        - {$ref: "#/components/parameters/page_token"}
        - {$ref: "#/components/parameters/page_size"}
      x-yuan-paging: {max_size: 500}
    post:
      x-yuan-command: bitable records create
      summary: Add a record
      x-yuan-zh: 新增记录
      parameters: [{$ref: "#/components/parameters/user_id_type"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [fields]
              properties:
                fields:
                  type: object
                  description: "The cells, by column name; --field fields.NAME=VALUE sets one"
                  x-yuan-flag: values
      x-yuan-reply: {shape: record, data: data.record}
  /open-apis/bitable/v1/apps/{app}/tables/{table_id}/records/search:
    parameters: [{$ref: "#/components/parameters/app"}, {$ref: "#/components/parameters/table_id"}]
    post:
      x-yuan-command: bitable records search
      summary: Search the records of a table
      x-yuan-zh: 查询记录
      x-yuan-risk: read
      parameters:
        - {$ref: "#/components/parameters/user_id_type"}
        - {$ref: "#/components/parameters/page_token"}
        - {$ref: "#/components/parameters/page_size"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              properties:
                view_id: {type: string}
                field_names: {type: array, items: {type: string}, description: The columns to return}
                filter:
                  type: object
                  description: Conditions on columns
                  properties:
                    conjunction: {enum: [and, or]}
                    conditions:
                      type: array
                      items:
                        required: [field_name, operator]
                        properties:
                          field_name: {type: string}
                          operator: {type: string}
                          value: {type: array, items: {type: string}}
                sort: {type: array, items: {properties: {field_name: {type: string}, desc: {type: boolean}}}}
      x-yuan-paging: {max_size: 500}
  /open-apis/bitable/v1/apps/{app}/tables/{table_id}/records/{record_id}:
    parameters:
      - {$ref: "#/components/parameters/app"}
      - {$ref: "#/components/parameters/table_id"}
      - {$ref: "#/components/parameters/record_id"}
    get:
      x-yuan-command: bitable records get
      summary: Show a record
      x-yuan-zh: 查看记录
      parameters: [{$ref: "#/components/parameters/user_id_type"}]
      x-yuan-reply: {shape: record, data: data.record}
    put:
      x-yuan-command: bitable records update
      summary: Change cells of a record
      x-yuan-zh: 更新记录
      parameters: [{$ref: "#/components/parameters/user_id_type"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [fields]
              properties:
                fields:
                  type: object
                  description: "The cells, by column name; --field fields.NAME=VALUE sets one"
                  x-yuan-flag: values
      x-yuan-reply: {shape: record, data: data.record}
    delete:
      x-yuan-command: bitable records delete
      summary: Delete a record
      x-yuan-zh: 删除记录
      x-yuan-reply: {shape: record}
  /open-apis/bitable/v1/apps/{app}/tables/{table_id}/records/batch_create:
    parameters: [{$ref: "#/components/parameters/app"}, {$ref: "#/components/parameters/table_id"}]
    post:
      x-yuan-command: bitable records create-many
      summary: Add several records
      x-yuan-zh: 批量新增记录
      parameters: [{$ref: "#/components/parameters/user_id_type"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [records]
              properties:
                records: {type: array, items: {required: [fields], properties: {fields: {type: object}}}}
      x-yuan-reply: {rows: data.records}
  /open-apis/bitable/v1/apps/{app}/tables/{table_id}/records/batch_update:
    parameters: [{$ref: "#/components/parameters/app"}, {$ref: "#/components/parameters/table_id"}]
    post:
      x-yuan-command: bitable records update-many
      summary: Update several records
      x-yuan-zh: 批量更新记录
      parameters: [{$ref: "#/components/parameters/user_id_type"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [records]
              properties:
                records:
                  type: array
                  items:
                    required: [record_id, fields]
                    properties:
                      record_id: {type: string}
                      fields: {type: object}
      x-yuan-reply: {rows: data.records}
  /open-apis/bitable/v1/apps/{app}/tables/{table_id}/records/batch_delete:
    parameters: [{$ref: "#/components/parameters/app"}, {$ref: "#/components/parameters/table_id"}]
    post:
      x-yuan-command: bitable records delete-many
      summary: Delete several records
      x-yuan-zh: 批量删除记录
      x-yuan-risk: destructive
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [records]
              properties:
                records: {type: array, items: {type: string}, description: "A record's ID"}
      x-yuan-reply: {rows: data.records}
components:
  securitySchemes: {token: {type: http, scheme: bearer}}
  parameters:
    page_token: {name: page_token, in: query, schema: {type: string}}
    page_size: {name: page_size, in: query, schema: {type: integer}}
    user_id_type:
      name: user_id_type
      in: query
      schema: {type: string, enum: [open_id, union_id, user_id], default: open_id}
    department_id_type:
      name: department_id_type
      in: query
      schema: {type: string, enum: [open_department_id, department_id], default: open_department_id}
    user_id:
      name: user_id
      in: path
      required: true
      description: Of the kind that --user-id-type names
      schema: {type: string}
    department_id:
      name: department_id
      in: path
      required: true
      description: "0 is the whole company"
      schema: {type: string}
    message_id: {name: message_id, in: path, required: true, schema: {type: string}}
    chat_id: {name: chat_id, in: path, required: true, schema: {type: string}}
    # Lark calls it app_token. It is no secret, and under that name previews would mask it.
    app:
      name: app
      in: path
      required: true
      description: "The Bitable's token, from its address"
      schema: {type: string}
    table_id: {name: table_id, in: path, required: true, schema: {type: string}}
    record_id: {name: record_id, in: path, required: true, schema: {type: string}}
