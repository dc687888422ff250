# A #fragment lets two commands share one route, and is never sent.
openapi: "3.0.3"
info: {title: Snipe-IT, version: "8", description: "Assets, people, consumables, accessories and licenses."}
servers: [{url: "/api/v1"}]
security: [{token: []}]
x-yuan-login: {whoami: "/users/me"}
# Without this, failures are redirects to a web page.
x-yuan-headers: {Accept: application/json}
x-yuan-rate-limit: {remaining: X-RateLimit-Remaining, reset: X-RateLimit-Reset, concurrency: 4}
# Reads escape their text. Most writes answer with the raw row, which is not escaped.
x-yuan-reply: {html_escaped: true}
x-yuan-paging: {style: offset, param: offset, size_param: limit, max_size: 500, total: total}
x-yuan-errors:
  - {when: [{at: status, is: [429]}, {at: header.retry-after}], type: rate_limit, message: messages}
  - {when: [{at: status, is: [429]}], type: rate_limit, message: messages, retry_after: 60}
  - when: [{at: status, is: [200]}, {at: body.status, is: [error]}, {at: body.messages, contains: not found}]
    type: not_found
    message: messages
  - when: [{at: status, is: [200]}, {at: body.status, is: [error]}, {at: body.messages, contains: does not exist}]
    type: not_found
    message: messages
  - {when: [{at: status, is: [200]}, {at: body.status, is: [error]}], message: messages}
x-yuan-lookups:
  user:
    operation: GET /users
    show: [name, username, department.name]
    keys:
      - {prefix: name, field: name, filter: search}
      - {prefix: username, field: username, filter: username}
      - {prefix: email, field: email, filter: email}
      - {prefix: "no", field: employee_num, filter: employee_num}
  asset:
    operation: GET /hardware
    show: [asset_tag, name, model.name]
    keys:
      - {prefix: tag, field: asset_tag, filter: asset_tag}
      - {prefix: serial, field: serial, filter: serial}
      - {prefix: name, field: name, filter: search}
  department:
    operation: GET /departments
    show: [name, location.name]
    keys: [{prefix: name, field: name, filter: name}]
  location:
    operation: GET /locations
    show: [name, parent.name]
    keys: [{prefix: name, field: name, filter: name}]
  category:
    operation: GET /categories
    show: [name, category_type]
    keys: [{prefix: name, field: name, filter: name}]
  model:
    operation: GET /models
    show: [name, model_number]
    keys: [{prefix: name, field: name, filter: name}]
  status:
    operation: GET /statuslabels
    show: [name, type]
    keys: [{prefix: name, field: name, filter: name}]
  consumable:
    operation: GET /consumables
    show: [name, location.name]
    keys: [{prefix: name, field: name, filter: name}]
  accessory:
    operation: GET /accessories
    show: [name, location.name]
    keys: [{prefix: name, field: name, filter: search}]
  license:
    operation: GET /licenses
    show: [name, license_name]
    keys: [{prefix: name, field: name, filter: name}]
x-yuan-recipes:
  - name: onboarding
    title: Onboard a new employee with a laptop
    title_zh: 新员工入职并领用电脑
    steps:
      - say: Create the person.
        run: org users create --first-name NAME --username LOGIN --password SECRET --password-confirmation SECRET
      - {say: Find an asset that is ready to deploy., run: assets list --status idle --search laptop}
      - {say: Hand it over., run: "assets checkout tag:TAG --holder username:LOGIN"}
  - name: leaving
    title: Take back everything from an employee who is leaving
    title_zh: 员工离职归还资产
    steps:
      - {say: List the assets that they hold., run: "reports holdings --holder name:NAME"}
      - {say: Check each one in., run: "assets checkin tag:TAG"}
      - {say: "List their accessories, and check each in.", run: "org users accessories name:NAME"}
      - {say: "List their licenses, and free each seat.", run: "org users licenses name:NAME"}
      - {say: Close their account., run: "org users update name:NAME --activated=false"}
tags:
  - {name: org, description: "People, departments and locations", x-yuan-zh: 人员、部门与位置}
  - {name: org-users, description: People, x-yuan-zh: 人员}
  - {name: org-departments, description: Departments, x-yuan-zh: 部门}
  - {name: org-locations, description: Locations, x-yuan-zh: 位置}
  - {name: categories, description: Categories, x-yuan-zh: 分类}
  - {name: assets, description: "Assets, and who holds them", x-yuan-zh: 资产及其领用}
  - {name: consumables, description: Consumables and their stock, x-yuan-zh: 耗材与库存}
  - {name: accessories, description: Accessories, x-yuan-zh: 配件}
  - {name: licenses, description: Software licenses and their seats, x-yuan-zh: 软件许可证与席位}
  - {name: models, description: Asset models, x-yuan-zh: 资产型号}
  - {name: status-labels, description: Status labels, x-yuan-zh: 状态标签}
  - {name: maintenances, description: Repairs and other maintenance, x-yuan-zh: 维修与保养}
paths:
  /users:
    get:
      x-yuan-command: org users list
      summary: List users
      x-yuan-zh: 列出用户
      parameters:
        - {name: username, in: query, schema: {type: string}}
        - {name: email, in: query, schema: {type: string}}
        - {name: first_name, in: query, schema: {type: string}}
        - {name: last_name, in: query, schema: {type: string}}
        - {name: employee_num, in: query, schema: {type: string, x-yuan-flag: employee-no}}
        - {name: activated, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: company_id, in: query, schema: {type: integer}}
        - {name: location_id, in: query, schema: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}}
        - {name: department_id, in: query, schema: {type: integer, x-yuan-lookup: department, x-yuan-flag: department}}
        - {name: manager_id, in: query, schema: {type: integer, x-yuan-lookup: user, x-yuan-flag: manager}}
        - {name: group_id, in: query, schema: {type: integer}}
        - {name: state, in: query, schema: {type: string}}
        - {name: country, in: query, schema: {type: string}}
        - {name: zip, in: query, schema: {type: string}}
        - {name: vip, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: remote, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: ldap_import, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: start_date, in: query, schema: {type: string, format: date}}
        - {name: end_date, in: query, schema: {type: string, format: date}}
        - {name: assets_count, in: query, schema: {type: integer}}
        - {name: deleted, in: query, description: Only deleted users, schema: {type: boolean}}
        - {name: all, in: query, description: Deleted users too, schema: {type: boolean}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, username, email, employee_num, department.name]
      responses: {"200": {$ref: "#/components/responses/Users"}}
    post:
      x-yuan-command: org users create
      summary: Create a user
      x-yuan-zh: 新建用户
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/UserFields"}]
              required: [first_name, username, password, password_confirmation]
      x-yuan-reply: {shape: record, data: payload}
      x-yuan-undo: {operation: "DELETE /users/{id}", arguments: {id: {result: id}}}
  /users/{id}:
    get:
      x-yuan-command: org users get
      summary: Show a user
      x-yuan-zh: 查看用户
      parameters: [{$ref: "#/components/parameters/user"}]
      x-yuan-reply: {shape: record}
      responses: {"200": {$ref: "#/components/responses/User"}}
    patch:
      x-yuan-command: org users update
      summary: Update a user
      x-yuan-zh: 修改用户
      parameters: [{$ref: "#/components/parameters/user"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/UserFields"}}}}
      x-yuan-reply: {shape: record, data: payload}
    delete:
      x-yuan-command: org users delete
      summary: Delete a user
      x-yuan-zh: 删除用户
      description: "Fails while the user holds anything, or manages users or locations."
      parameters: [{$ref: "#/components/parameters/user"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "POST /users/{id}/restore"}
  /users/me:
    get:
      x-yuan-command: org users me
      summary: Show who the token belongs to
      x-yuan-zh: 查看当前用户
      x-yuan-reply: {shape: record}
      responses: {"200": {$ref: "#/components/responses/User"}}
  /users/{id}/restore:
    post:
      x-yuan-command: org users restore
      summary: Bring back a deleted user
      x-yuan-zh: 恢复已删除的用户
      parameters: [{$ref: "#/components/parameters/id"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /users/{id}"}
      x-yuan-errors:
        - when: [{at: status, is: [200]}, {at: body.status, is: [error]}, {at: body.payload, contains: " "}]
          message: payload
  /users/{id}/assets:
    get:
      x-yuan-command: org users assets
      summary: List the assets that a user holds
      x-yuan-zh: 列出用户名下的资产
      parameters:
        - {$ref: "#/components/parameters/user"}
        - {name: category_id, in: query, schema: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}}
        - {name: model_id, in: query, schema: {type: integer, x-yuan-lookup: model, x-yuan-flag: model}}
      x-yuan-reply: {rows: rows}
      x-yuan-paging: {style: none}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
  /users/{id}/accessories:
    get:
      x-yuan-command: org users accessories
      summary: List the accessories that a user holds
      x-yuan-zh: 列出用户名下的配件
      parameters: [{$ref: "#/components/parameters/user"}]
      x-yuan-reply: {rows: rows}
      x-yuan-paging: {style: none}
  /users/{id}/licenses:
    get:
      x-yuan-command: org users licenses
      summary: List the licenses that a user holds
      x-yuan-zh: 列出用户名下的许可证
      parameters: [{$ref: "#/components/parameters/user"}]
      x-yuan-reply: {rows: rows}
      x-yuan-paging: {style: none}
  /departments:
    get:
      x-yuan-command: org departments list
      summary: List departments
      x-yuan-zh: 列出部门
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: company_id, in: query, schema: {type: integer}}
        - {name: manager_id, in: query, schema: {type: integer, x-yuan-lookup: user, x-yuan-flag: manager}}
        - {name: location_id, in: query, schema: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, manager.name, location.name, users_count]
    post:
      x-yuan-command: org departments create
      summary: Create a department
      x-yuan-zh: 新建部门
      requestBody:
        required: true
        content:
          application/json: {schema: {allOf: [{$ref: "#/components/schemas/DepartmentFields"}], required: [name]}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /departments/{id}", arguments: {id: {result: id}}}
  /departments/{id}:
    get:
      x-yuan-command: org departments get
      summary: Show a department
      x-yuan-zh: 查看部门
      parameters: [{$ref: "#/components/parameters/department"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: org departments update
      summary: Update a department
      x-yuan-zh: 修改部门
      parameters: [{$ref: "#/components/parameters/department"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DepartmentFields"}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: org departments delete
      summary: Delete a department
      x-yuan-zh: 删除部门
      description: Fails while it has users.
      parameters: [{$ref: "#/components/parameters/department"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /locations:
    get:
      x-yuan-command: org locations list
      summary: List locations
      x-yuan-zh: 列出位置
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: address, in: query, schema: {type: string}}
        - {name: address2, in: query, schema: {type: string}}
        - {name: city, in: query, schema: {type: string}}
        - {name: zip, in: query, schema: {type: string}}
        - {name: country, in: query, schema: {type: string}}
        - {name: manager_id, in: query, schema: {type: integer, x-yuan-lookup: user, x-yuan-flag: manager}}
        - {name: company_id, in: query, schema: {type: integer}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, parent.name, city, assets_count]
    post:
      x-yuan-command: org locations create
      summary: Create a location
      x-yuan-zh: 新建位置
      requestBody:
        required: true
        content:
          application/json: {schema: {allOf: [{$ref: "#/components/schemas/LocationFields"}], required: [name]}}
      x-yuan-reply: {shape: record, data: payload}
      x-yuan-undo: {operation: "DELETE /locations/{id}", arguments: {id: {result: id}}}
  /locations/{id}:
    get:
      x-yuan-command: org locations get
      summary: Show a location
      x-yuan-zh: 查看位置
      parameters: [{$ref: "#/components/parameters/location"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: org locations update
      summary: Update a location
      x-yuan-zh: 修改位置
      parameters: [{$ref: "#/components/parameters/location"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LocationFields"}}}
      x-yuan-reply: {shape: record, data: payload}
    delete:
      x-yuan-command: org locations delete
      summary: Delete a location
      x-yuan-zh: 删除位置
      description: Fails while it is in use.
      parameters: [{$ref: "#/components/parameters/location"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /locations/{id}/assets:
    get:
      x-yuan-command: org locations assets
      summary: List the assets at a location
      x-yuan-zh: 列出位于某位置的资产
      parameters: [{$ref: "#/components/parameters/location"}]
      x-yuan-reply: {rows: rows}
      x-yuan-paging: {style: none}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
  /locations/{id}/assigned/assets:
    get:
      x-yuan-command: org locations assigned-assets
      summary: List the assets checked out to a location
      x-yuan-zh: 列出分配给某位置的资产
      parameters: [{$ref: "#/components/parameters/location"}]
      x-yuan-reply: {rows: rows}
      x-yuan-paging: {style: none}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
  /categories:
    get:
      x-yuan-command: categories list
      summary: List categories
      x-yuan-zh: 列出分类
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - name: category_type
          in: query
          schema: {type: string, enum: [asset, accessory, consumable, component, license], x-yuan-flag: kind}
        - {name: require_acceptance, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: use_default_eula, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: checkin_email, in: query, schema: {type: integer, enum: [0, 1]}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, category_type, item_count]
    post:
      x-yuan-command: categories create
      summary: Create a category
      x-yuan-zh: 新建分类
      requestBody:
        required: true
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/CategoryFields"}], required: [name, category_type]}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /categories/{id}", arguments: {id: {result: id}}}
  /categories/{id}:
    get:
      x-yuan-command: categories get
      summary: Show a category
      x-yuan-zh: 查看分类
      parameters: [{$ref: "#/components/parameters/category"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: categories update
      summary: Update a category
      x-yuan-zh: 修改分类
      parameters: [{$ref: "#/components/parameters/category"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CategoryFields"}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: categories delete
      summary: Delete a category
      x-yuan-zh: 删除分类
      description: Fails while it is in use.
      parameters: [{$ref: "#/components/parameters/category"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /hardware:
    get:
      x-yuan-command: assets list
      summary: List assets
      x-yuan-zh: 列出资产
      parameters:
        - name: status
          in: query
          description: RTD means ready to deploy. Archived assets are left out unless asked for
          schema:
            type: string
            enum: [RTD, Deployed, Pending, Undeployable, Archived, Requestable, Deleted, byod]
            x-yuan-enum-titles: {RTD: [idle, 闲置], Deployed: [in_use, 在用]}
        - {name: status_id, in: query, schema: {type: integer, x-yuan-lookup: status, x-yuan-flag: status-label}}
        - {name: asset_tag, in: query, schema: {type: string, x-yuan-flag: tag}}
        - {name: serial, in: query, schema: {type: string}}
        - {name: model_id, in: query, schema: {type: integer, x-yuan-lookup: model, x-yuan-flag: model}}
        - {name: category_id, in: query, schema: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}}
        - {name: manufacturer_id, in: query, schema: {type: integer}}
        - {name: supplier_id, in: query, schema: {type: integer}}
        - {name: company_id, in: query, schema: {type: integer}}
        - {name: location_id, in: query, schema: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}}
        - name: rtd_location_id
          in: query
          schema: {type: integer, x-yuan-lookup: location, x-yuan-flag: default-location}
        - {name: depreciation_id, in: query, schema: {type: integer}}
        - {name: order_number, in: query, schema: {type: string}}
        - {name: asset_eol_date, in: query, schema: {type: string, format: date}}
        - {name: byod, in: query, schema: {type: integer, enum: [0, 1]}}
        - {name: requestable, in: query, schema: {type: boolean}}
        - name: assigned_to
          in: query
          description: Give --holder-type too
          schema: {type: integer, x-yuan-lookup: user, x-yuan-flag: holder}
        - name: assigned_type
          in: query
          schema:
            type: string
            x-yuan-flag: holder-type
            enum: ["App\\Models\\User", "App\\Models\\Asset", "App\\Models\\Location"]
            x-yuan-enum-titles:
              "App\\Models\\User": [user]
              "App\\Models\\Asset": [asset]
              "App\\Models\\Location": [location]
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
    post:
      x-yuan-command: assets create
      summary: Create an asset
      x-yuan-zh: 新建资产
      description: Set a custom field with --field COLUMN=VALUE; fields list shows the columns.
      requestBody:
        required: true
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/AssetFields"}], required: [model_id, status_id]}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /hardware/{id}", arguments: {id: {result: id}}}
  /hardware/{id}:
    get:
      x-yuan-command: assets get
      summary: Show an asset
      x-yuan-zh: 查看资产
      parameters: [{$ref: "#/components/parameters/asset"}]
      x-yuan-reply: {shape: record}
      responses: {"200": {$ref: "#/components/responses/Asset"}}
    patch:
      x-yuan-command: assets update
      summary: Update an asset
      x-yuan-zh: 修改资产
      parameters: [{$ref: "#/components/parameters/asset"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/AssetFields"}}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: assets delete
      summary: Delete an asset
      x-yuan-zh: 删除资产
      description: An assigned asset is checked in first. assets restore brings it back, without its holder.
      parameters: [{$ref: "#/components/parameters/asset"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      # A restored asset does not go back to its holder.
      x-yuan-undo: false
  /hardware/bytag/{tag}:
    get:
      x-yuan-command: assets by-tag
      summary: Find an asset by its tag
      x-yuan-zh: 按资产编号查找资产
      description: "One match is a record, and several are a list."
      parameters:
        - {name: tag, in: path, required: true, x-multi-segment: true, schema: {type: string}}
        - {name: deleted, in: query, schema: {type: boolean}}
  /hardware/byserial/{serial}:
    get:
      x-yuan-command: assets by-serial
      summary: Find assets by serial number
      x-yuan-zh: 按序列号查找资产
      parameters:
        - {name: deleted, in: query, schema: {type: boolean}}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
  /hardware/{id}/restore:
    post:
      x-yuan-command: assets restore
      summary: Bring back a deleted asset
      x-yuan-zh: 恢复已删除的资产
      parameters: [{$ref: "#/components/parameters/id"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /hardware/{id}"}
      x-yuan-errors:
        - when: [{at: status, is: [200]}, {at: body.status, is: [error]}, {at: body.payload, contains: " "}]
          message: payload
  /hardware/{id}/checkout:
    post:
      x-yuan-command: assets checkout
      summary: "Check an asset out to a user, asset or location"
      x-yuan-zh: 领用资产
      description: "Fails if it is already checked out, or is not deployable."
      parameters: [{$ref: "#/components/parameters/asset"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [checkout_to_type]
              properties:
                checkout_to_type:
                  type: string
                  description: "What it goes to: give --holder, --asset or --location to match"
                  enum: [user, asset, location]
                  x-yuan-default: user
                  x-yuan-flag: to-type
                assigned_user: {type: integer, x-yuan-lookup: user, x-yuan-flag: holder}
                assigned_asset: {type: integer, x-yuan-lookup: asset, x-yuan-flag: asset}
                assigned_location: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}
                status_id: {type: integer, x-yuan-lookup: status, x-yuan-flag: status}
                checkout_at: {type: string, format: date, x-yuan-flag: date}
                expected_checkin: {type: string, format: date, x-yuan-flag: due-date}
                name: {type: string}
                note: {type: string}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo:
        operation: "POST /hardware/{id}/checkin"
        arguments: {status_id: {before: status_label.id}, location_id: {before: location.id}, name: {before: name}}
  /hardware/{id}/checkout#lend:
    post:
      x-yuan-command: assets lend
      summary: Lend an asset to a user until a due date
      x-yuan-zh: 借用资产
      parameters: [{$ref: "#/components/parameters/asset"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [checkout_to_type, assigned_user, expected_checkin]
              properties:
                checkout_to_type: {type: string, x-yuan-constant: user}
                assigned_user: {type: integer, x-yuan-lookup: user, x-yuan-flag: holder}
                expected_checkin: {type: string, format: date, x-yuan-flag: due-date}
                checkout_at: {type: string, format: date, x-yuan-flag: date}
                note: {type: string}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "POST /hardware/{id}/checkin", arguments: {location_id: {before: location.id}}}
  /hardware/{id}/checkin:
    post:
      x-yuan-command: assets checkin
      summary: Check an asset back in
      x-yuan-zh: 归还资产
      parameters: [{$ref: "#/components/parameters/asset"}]
      requestBody:
        content:
          application/json:
            schema:
              properties:
                status_id: {type: integer, x-yuan-lookup: status, x-yuan-flag: status}
                location_id:
                  type: integer
                  x-yuan-lookup: location
                  x-yuan-flag: location
                  description: Its default location unless given
                update_default_location: {type: boolean}
                checkin_at: {type: string, format: date, x-yuan-flag: date}
                name: {type: string}
                note: {type: string}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /hardware/{id}/audit:
    post:
      x-yuan-command: assets audit
      summary: Record that an asset was found in an audit
      x-yuan-zh: 登记资产盘点
      parameters: [{$ref: "#/components/parameters/asset"}]
      requestBody:
        content:
          application/json:
            schema:
              properties:
                note: {type: string}
                location_id: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}
                update_location: {type: integer, enum: [0, 1], description: "1 also moves the asset there"}
                next_audit_date: {type: string, format: date}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /reports/activity#asset:
    get:
      x-yuan-command: assets history
      summary: List what has happened to an asset
      x-yuan-zh: 查看资产的历史记录
      parameters:
        - name: item_id
          in: query
          required: true
          schema: {type: integer, x-yuan-lookup: asset, x-yuan-flag: id, x-yuan-positional: true}
        - {name: item_type, in: query, required: true, schema: {type: string, x-yuan-constant: asset}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [action_date.datetime, action_type, item.name, target.name, created_by.name, note]
  /hardware/{id}/licenses:
    get:
      x-yuan-command: assets licenses
      summary: List the licenses on an asset
      x-yuan-zh: 列出资产上的许可证
      parameters: [{$ref: "#/components/parameters/asset"}]
      x-yuan-reply: {rows: rows}
      x-yuan-paging: {style: none}
  /hardware/{action}/{when}:
    get:
      x-yuan-command: assets due
      summary: List assets that are due or overdue for audit or return
      x-yuan-zh: 列出待盘点或待归还的资产
      parameters:
        - {name: action, in: path, required: true, schema: {type: string, enum: [audits, checkins]}}
        - {name: when, in: path, required: true, schema: {type: string, enum: [due, overdue, due-or-overdue]}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
  /maintenances#repair:
    post:
      x-yuan-command: assets repair
      summary: Record a repair of an asset
      x-yuan-zh: 登记资产维修
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [asset_id, supplier_id, title, asset_maintenance_type, start_date]
              properties:
                asset_id: {type: integer, x-yuan-lookup: asset, x-yuan-flag: id, x-yuan-positional: true}
                supplier_id: {type: integer}
                title: {type: string, description: "Newer servers call this name: add --field name=TEXT"}
                asset_maintenance_type: {type: string, x-yuan-constant: Repair}
                start_date: {type: string, format: date, x-yuan-flag: date}
                completion_date: {type: string, format: date}
                cost: {type: number}
                is_warranty: {type: boolean}
                notes: {type: string}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /maintenances/{id}", arguments: {id: {result: id}}}
  /consumables:
    get:
      x-yuan-command: consumables list
      summary: List consumables
      x-yuan-zh: 列出耗材
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: model_number, in: query, schema: {type: string}}
        - {name: notes, in: query, schema: {type: string}}
        - {name: category_id, in: query, schema: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}}
        - {name: company_id, in: query, schema: {type: integer}}
        - {name: manufacturer_id, in: query, schema: {type: integer}}
        - {name: supplier_id, in: query, schema: {type: integer}}
        - {name: location_id, in: query, schema: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, category.name, qty, remaining, min_amt]
    post:
      x-yuan-command: consumables create
      summary: Create a consumable
      x-yuan-zh: 新建耗材
      requestBody:
        required: true
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/ConsumableFields"}], required: [name, qty, category_id]}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /consumables/{id}", arguments: {id: {result: id}}}
  /consumables/{id}:
    get:
      x-yuan-command: consumables get
      summary: Show a consumable
      x-yuan-zh: 查看耗材
      parameters: [{$ref: "#/components/parameters/consumable"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: consumables update
      summary: Update a consumable
      x-yuan-zh: 修改耗材
      parameters: [{$ref: "#/components/parameters/consumable"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ConsumableFields"}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: consumables delete
      summary: Delete a consumable
      x-yuan-zh: 删除耗材
      parameters: [{$ref: "#/components/parameters/consumable"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /consumables/{id}/checkout:
    post:
      x-yuan-command: consumables stock-outs create
      summary: Issue a consumable to a user
      x-yuan-zh: 耗材出库
      description: "It cannot be undone, and each repeat takes more stock."
      parameters: [{$ref: "#/components/parameters/consumable"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [assigned_to]
              properties:
                assigned_to: {type: integer, x-yuan-lookup: user, x-yuan-flag: recipient}
                checkout_qty: {type: integer, x-yuan-flag: quantity, default: 1}
                note: {type: string}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: false
  /consumables/{id}/users:
    get:
      x-yuan-command: consumables stock-outs list
      summary: "List who was issued a consumable, one row a unit"
      x-yuan-zh: 列出耗材的出库记录
      parameters: [{$ref: "#/components/parameters/consumable"}]
      x-yuan-reply: {rows: rows}
      x-yuan-paging: {style: none}
  /accessories:
    get:
      x-yuan-command: accessories list
      summary: List accessories
      x-yuan-zh: 列出配件
      parameters:
        - {name: notes, in: query, schema: {type: string}}
        - {name: category_id, in: query, schema: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}}
        - {name: company_id, in: query, schema: {type: integer}}
        - {name: manufacturer_id, in: query, schema: {type: integer}}
        - {name: supplier_id, in: query, schema: {type: integer}}
        - {name: location_id, in: query, schema: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, category.name, qty, remaining, min_amt]
    post:
      x-yuan-command: accessories create
      summary: Create an accessory
      x-yuan-zh: 新建配件
      requestBody:
        required: true
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/AccessoryFields"}], required: [name, qty, category_id]}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /accessories/{id}", arguments: {id: {result: id}}}
  /accessories/{id}:
    get:
      x-yuan-command: accessories get
      summary: Show an accessory
      x-yuan-zh: 查看配件
      parameters: [{$ref: "#/components/parameters/accessory"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: accessories update
      summary: Update an accessory
      x-yuan-zh: 修改配件
      parameters: [{$ref: "#/components/parameters/accessory"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AccessoryFields"}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: accessories delete
      summary: Delete an accessory
      x-yuan-zh: 删除配件
      description: Fails while any are checked out.
      parameters: [{$ref: "#/components/parameters/accessory"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /accessories/{id}/checkout:
    post:
      x-yuan-command: accessories checkout
      summary: Check an accessory out
      x-yuan-zh: 领用配件
      parameters: [{$ref: "#/components/parameters/accessory"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              properties:
                checkout_to_type:
                  type: string
                  description: "What it goes to: give --holder, --asset or --location to match"
                  enum: [user, asset, location]
                  x-yuan-default: user
                  x-yuan-flag: to-type
                assigned_user: {type: integer, x-yuan-lookup: user, x-yuan-flag: holder}
                assigned_asset: {type: integer, x-yuan-lookup: asset, x-yuan-flag: asset}
                assigned_location: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}
                checkout_qty: {type: integer, x-yuan-flag: quantity, default: 1}
                note: {type: string}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /accessories/{id}/checkedout:
    get:
      x-yuan-command: accessories checkouts
      summary: "List who holds an accessory, one row a unit"
      x-yuan-zh: 列出配件的领用记录
      parameters:
        - {$ref: "#/components/parameters/accessory"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, assigned_to.name, note]
  /accessories/{checkout_id}/checkin:
    post:
      x-yuan-command: accessories checkin
      summary: Check one unit of an accessory back in
      x-yuan-zh: 归还配件
      parameters:
        - name: checkout_id
          in: path
          required: true
          description: "A row's id in accessories checkouts, not the accessory's"
          schema: {type: integer}
      requestBody: {content: {application/json: {schema: {properties: {note: {type: string}}}}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /licenses:
    get:
      x-yuan-command: licenses list
      summary: List licenses
      x-yuan-zh: 列出许可证
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: product_key, in: query, schema: {type: string, x-yuan-secret: true}}
        - {name: order_number, in: query, schema: {type: string}}
        - {name: purchase_order, in: query, schema: {type: string}}
        - {name: license_name, in: query, schema: {type: string}}
        - {name: license_email, in: query, schema: {type: string}}
        - {name: category_id, in: query, schema: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}}
        - {name: company_id, in: query, schema: {type: integer}}
        - {name: manufacturer_id, in: query, schema: {type: integer}}
        - {name: supplier_id, in: query, schema: {type: integer}}
        - {name: maintained, in: query, schema: {type: boolean}}
        - {name: expires, in: query, schema: {type: boolean}}
        - {name: deleted, in: query, schema: {type: boolean}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, seats, free_seats_count, expiration_date.date]
    post:
      x-yuan-command: licenses create
      summary: Create a license
      x-yuan-zh: 新建许可证
      requestBody:
        required: true
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/LicenseFields"}], required: [name, seats, category_id]}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /licenses/{id}", arguments: {id: {result: id}}}
  /licenses/{id}:
    get:
      x-yuan-command: licenses get
      summary: Show a license
      x-yuan-zh: 查看许可证
      parameters: [{$ref: "#/components/parameters/license"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: licenses update
      summary: Update a license
      x-yuan-zh: 修改许可证
      parameters: [{$ref: "#/components/parameters/license"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LicenseFields"}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: licenses delete
      summary: Delete a license
      x-yuan-zh: 删除许可证
      description: Fails while seats are assigned.
      parameters: [{$ref: "#/components/parameters/license"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /licenses/{id}/seats:
    get:
      x-yuan-command: licenses seats list
      summary: List the seats of a license
      x-yuan-zh: 列出许可证的席位
      parameters:
        - {$ref: "#/components/parameters/license"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, assigned_user.name, assigned_asset.name]
  /licenses/{id}/seats/{seat}:
    get:
      x-yuan-command: licenses seats get
      summary: Show a seat
      x-yuan-zh: 查看席位
      parameters:
        - {$ref: "#/components/parameters/license"}
        - {name: seat, in: path, required: true, schema: {type: integer}}
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: licenses seats update
      summary: "Check a seat out to a user or asset, or back in"
      x-yuan-zh: 分配或收回席位
      description: "To free the seat, give --holder null --asset null."
      parameters:
        - {$ref: "#/components/parameters/license"}
        - {name: seat, in: path, required: true, schema: {type: integer}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              properties:
                assigned_to: {type: integer, x-yuan-lookup: user, x-yuan-flag: holder, nullable: true}
                asset_id: {type: integer, x-yuan-lookup: asset, x-yuan-flag: asset, nullable: true}
                notes: {type: string}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /models:
    get:
      x-yuan-command: models list
      summary: List asset models
      x-yuan-zh: 列出资产型号
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: model_number, in: query, schema: {type: string}}
        - {name: notes, in: query, schema: {type: string}}
        - {name: category_id, in: query, schema: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}}
        - {name: depreciation_id, in: query, schema: {type: integer}}
        - {name: status, in: query, schema: {type: string, enum: [deleted]}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, model_number, category.name, assets_count]
    post:
      x-yuan-command: models create
      summary: Create an asset model
      x-yuan-zh: 新建资产型号
      requestBody:
        required: true
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/AssetModelFields"}], required: [name, category_id]}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /models/{id}", arguments: {id: {result: id}}}
  /models/{id}:
    get:
      x-yuan-command: models get
      summary: Show an asset model
      x-yuan-zh: 查看资产型号
      parameters: [{$ref: "#/components/parameters/model"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: models update
      summary: Update an asset model
      x-yuan-zh: 修改资产型号
      parameters: [{$ref: "#/components/parameters/model"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AssetModelFields"}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: models delete
      summary: Delete an asset model
      x-yuan-zh: 删除资产型号
      description: Fails while it has assets.
      parameters: [{$ref: "#/components/parameters/model"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /statuslabels:
    get:
      x-yuan-command: status-labels list
      summary: List status labels
      x-yuan-zh: 列出状态标签
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: status_type, in: query, schema: {type: string, enum: [deployable, pending, archived, undeployable]}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, name, type, assets_count]
    post:
      x-yuan-command: status-labels create
      summary: Create a status label
      x-yuan-zh: 新建状态标签
      requestBody:
        required: true
        content:
          application/json:
            schema: {allOf: [{$ref: "#/components/schemas/StatusLabelFields"}], required: [name, type]}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /statuslabels/{id}", arguments: {id: {result: id}}}
  /statuslabels/{id}:
    get:
      x-yuan-command: status-labels get
      summary: Show a status label
      x-yuan-zh: 查看状态标签
      parameters: [{$ref: "#/components/parameters/status"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: status-labels update
      summary: Update a status label
      x-yuan-zh: 修改状态标签
      parameters: [{$ref: "#/components/parameters/status"}]
      requestBody:
        required: true
        content:
          application/json: {schema: {allOf: [{$ref: "#/components/schemas/StatusLabelFields"}], required: [type]}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: status-labels delete
      summary: Delete a status label
      x-yuan-zh: 删除状态标签
      description: Fails while it has assets.
      parameters: [{$ref: "#/components/parameters/status"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /statuslabels/{id}/assetlist:
    get:
      x-yuan-command: status-labels assets
      summary: List the assets with a status label
      x-yuan-zh: 列出处于某状态的资产
      parameters:
        - {$ref: "#/components/parameters/status"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
  /maintenances:
    get:
      x-yuan-command: maintenances list
      summary: List maintenances
      x-yuan-zh: 列出维护记录
      parameters:
        - {name: asset_id, in: query, schema: {type: integer, x-yuan-lookup: asset, x-yuan-flag: asset}}
        - {name: supplier_id, in: query, schema: {type: integer}}
        - {name: created_by, in: query, schema: {type: integer}}
        - {name: asset_maintenance_type, in: query, schema: {type: string, x-yuan-flag: type}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, title, asset.asset_tag, asset_maintenance_type, start_date.date, cost]
    post:
      x-yuan-command: maintenances create
      summary: Create a maintenance
      x-yuan-zh: 新建维护记录
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/MaintenanceFields"}]
              required: [asset_id, supplier_id, title, asset_maintenance_type, start_date]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
      x-yuan-undo: {operation: "DELETE /maintenances/{id}", arguments: {id: {result: id}}}
  /maintenances/{id}:
    get:
      x-yuan-command: maintenances get
      summary: Show a maintenance
      x-yuan-zh: 查看维护记录
      parameters: [{$ref: "#/components/parameters/id"}]
      x-yuan-reply: {shape: record}
    patch:
      x-yuan-command: maintenances update
      summary: Update a maintenance
      x-yuan-zh: 修改维护记录
      parameters: [{$ref: "#/components/parameters/id"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MaintenanceFields"}}}
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
    delete:
      x-yuan-command: maintenances delete
      summary: Delete a maintenance
      x-yuan-zh: 删除维护记录
      parameters: [{$ref: "#/components/parameters/id"}]
      x-yuan-reply: {shape: record, data: payload, html_escaped: false}
  /fields:
    get:
      x-yuan-command: fields list
      summary: List the custom fields of assets
      x-yuan-zh: 列出资产的自定义字段
      x-yuan-reply: {rows: rows}
      x-yuan-paging: {style: none}
      x-yuan-columns: [id, name, db_column_name, format, required]
  /reports/activity:
    get:
      x-yuan-command: reports activity
      summary: "List what has been done, and by whom"
      x-yuan-zh: 查看操作日志
      parameters:
        - name: item_type
          in: query
          description: Counts only with --item-id
          schema: {type: string, enum: [asset, user, location, license, accessory, consumable]}
        - {name: item_id, in: query, schema: {type: integer}}
        - name: target_type
          in: query
          description: Counts only with --target-id
          schema: {type: string, enum: [asset, user, location, license, accessory, consumable]}
        - {name: target_id, in: query, schema: {type: integer}}
        - name: action_type
          in: query
          description: "Such as checkout, checkin from, create, update, delete or audit"
          schema: {type: string}
        - {name: created_by, in: query, schema: {type: integer}}
        - {name: action_source, in: query, schema: {type: string}}
        - {name: remote_ip, in: query, schema: {type: string}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [action_date.datetime, action_type, item.name, target.name, created_by.name, note]
  /hardware#holdings:
    get:
      x-yuan-command: reports holdings
      summary: List the assets that a person holds
      x-yuan-zh: 列出员工名下的资产
      parameters:
        - name: assigned_to
          in: query
          required: true
          schema: {type: integer, x-yuan-lookup: user, x-yuan-flag: holder}
        - {name: assigned_type, in: query, required: true, schema: {type: string, x-yuan-constant: "App\\Models\\User"}}
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
  /hardware/checkins/overdue:
    get:
      x-yuan-command: reports overdue
      summary: List the assets that are overdue for return
      x-yuan-zh: 列出逾期未还的资产
      parameters:
        - {$ref: "#/components/parameters/search"}
        - {$ref: "#/components/parameters/sort"}
        - {$ref: "#/components/parameters/order"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/offset"}
      x-yuan-reply: {rows: rows}
      x-yuan-columns: [id, asset_tag, name, model.name, status_label.name, assigned_to.name, location.name]
      responses: {"200": {$ref: "#/components/responses/Assets"}}
  /version:
    get:
      x-yuan-command: instance get
      summary: Show the version of Snipe-IT
      x-yuan-zh: 查看 Snipe-IT 版本
      x-yuan-reply: {shape: record}
components:
  securitySchemes: {token: {type: http, scheme: bearer}}
  parameters:
    search:
      name: search
      in: query
      description: "Text in the record or in related names; \" OR \" parts alternatives"
      schema: {type: string}
    limit: {name: limit, in: query, schema: {type: integer}}
    offset: {name: offset, in: query, schema: {type: integer}}
    # The default order has ties, so its pages may overlap.
    sort: {name: sort, in: query, description: A column, schema: {type: string, x-yuan-default: id}}
    order: {name: order, in: query, schema: {type: string, enum: [asc, desc], x-yuan-default: asc}}
    user: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: user}}
    id: {name: id, in: path, required: true, schema: {type: integer}}
    department: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: department}}
    location: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: location}}
    category: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: category}}
    asset: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: asset}}
    consumable: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: consumable}}
    accessory: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: accessory}}
    license: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: license}}
    model: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: model}}
    status: {name: id, in: path, required: true, schema: {type: integer, x-yuan-lookup: status}}
  responses:
    Asset: {description: One record, content: {application/json: {schema: {$ref: "#/components/schemas/Asset"}}}}
    Assets:
      description: A list
      content:
        application/json:
          schema:
            properties: {total: {type: integer}, rows: {type: array, items: {$ref: "#/components/schemas/Asset"}}}
    User: {description: One record, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
    Users:
      description: A list
      content:
        application/json:
          schema:
            properties: {total: {type: integer}, rows: {type: array, items: {$ref: "#/components/schemas/User"}}}
  schemas:
    UserFields:
      properties:
        first_name: {type: string}
        username: {type: string}
        password: {type: string}
        password_confirmation: {type: string, x-yuan-secret: true}
        last_name: {type: string}
        email: {type: string}
        activated: {type: boolean}
        employee_num: {type: string, x-yuan-flag: employee-no}
        jobtitle: {type: string, x-yuan-flag: title}
        phone: {type: string}
        website: {type: string}
        address: {type: string}
        city: {type: string}
        state: {type: string}
        country: {type: string}
        zip: {type: string}
        locale: {type: string}
        notes: {type: string}
        department_id: {type: integer, x-yuan-lookup: department, x-yuan-flag: department}
        location_id: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}
        company_id: {type: integer}
        manager_id: {type: integer, x-yuan-lookup: user, x-yuan-flag: manager}
        start_date: {type: string, format: date}
        end_date: {type: string, format: date}
        vip: {type: boolean}
        remote: {type: boolean}
        groups: {type: array, items: {type: integer}}
        permissions: {type: object}
    DepartmentFields:
      properties:
        name: {type: string}
        phone: {type: string}
        fax: {type: string}
        notes: {type: string}
        company_id: {type: integer}
        manager_id: {type: integer, x-yuan-lookup: user, x-yuan-flag: manager}
        location_id: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}
    LocationFields:
      properties:
        name: {type: string}
        address: {type: string}
        address2: {type: string}
        city: {type: string}
        state: {type: string}
        country: {type: string}
        zip: {type: string}
        phone: {type: string}
        fax: {type: string}
        currency: {type: string}
        ldap_ou: {type: string}
        notes: {type: string}
        parent_id: {type: integer, x-yuan-lookup: location, x-yuan-flag: parent}
        manager_id: {type: integer, x-yuan-lookup: user, x-yuan-flag: manager}
        company_id: {type: integer}
    CategoryFields:
      properties:
        name: {type: string}
        category_type: {type: string, enum: [asset, accessory, consumable, component, license], x-yuan-flag: kind}
        eula_text: {type: string}
        use_default_eula: {type: boolean}
        require_acceptance: {type: boolean}
        checkin_email: {type: boolean}
        notes: {type: string}
    AssetFields:
      properties:
        model_id: {type: integer, x-yuan-lookup: model, x-yuan-flag: model}
        status_id: {type: integer, x-yuan-lookup: status, x-yuan-flag: status}
        asset_tag: {type: string, x-yuan-flag: tag, description: Required unless the instance numbers assets itself}
        name: {type: string}
        serial: {type: string}
        notes: {type: string}
        order_number: {type: string}
        purchase_date: {type: string, format: date}
        purchase_cost: {type: number, x-yuan-flag: price}
        warranty_months: {type: integer}
        supplier_id: {type: integer}
        company_id: {type: integer}
        location_id: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}
        rtd_location_id: {type: integer, x-yuan-lookup: location, x-yuan-flag: default-location}
        requestable: {type: boolean}
        byod: {type: boolean}
        asset_eol_date: {type: string, format: date}
        expected_checkin: {type: string, format: date}
        last_audit_date: {type: string}
        next_audit_date: {type: string, format: date}
        assigned_user:
          type: integer
          x-yuan-lookup: user
          x-yuan-flag: holder
          description: Also check it out to this user
    ConsumableFields:
      properties:
        name: {type: string}
        qty: {type: integer, description: How many were ever received; raise it to take stock in, x-yuan-flag: quantity}
        category_id: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}
        item_no: {type: string}
        model_number: {type: string}
        order_number: {type: string}
        min_amt: {type: integer, description: Stock below this is low, x-yuan-flag: min-quantity}
        purchase_date: {type: string, format: date}
        purchase_cost: {type: number, x-yuan-flag: price}
        notes: {type: string}
        requestable: {type: boolean}
        company_id: {type: integer}
        location_id: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}
        manufacturer_id: {type: integer}
        supplier_id: {type: integer}
    AccessoryFields:
      properties:
        name: {type: string}
        qty: {type: integer, description: How many were ever received; raise it to take stock in, x-yuan-flag: quantity}
        category_id: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}
        model_number: {type: string}
        order_number: {type: string}
        min_amt: {type: integer, description: Stock below this is low, x-yuan-flag: min-quantity}
        purchase_date: {type: string, format: date}
        purchase_cost: {type: number, x-yuan-flag: price}
        notes: {type: string}
        requestable: {type: boolean}
        company_id: {type: integer}
        location_id: {type: integer, x-yuan-lookup: location, x-yuan-flag: location}
        manufacturer_id: {type: integer}
        supplier_id: {type: integer}
    LicenseFields:
      properties:
        name: {type: string}
        seats: {type: integer}
        category_id: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}
        serial: {type: string, x-yuan-flag: product-key, x-yuan-secret: true}
        license_name: {type: string}
        license_email: {type: string}
        order_number: {type: string}
        purchase_order: {type: string}
        purchase_cost: {type: number, x-yuan-flag: price}
        purchase_date: {type: string, format: date}
        expiration_date: {type: string, format: date}
        termination_date: {type: string, format: date}
        reassignable: {type: boolean}
        maintained: {type: boolean}
        min_amt: {type: integer}
        notes: {type: string}
        company_id: {type: integer}
        manufacturer_id: {type: integer}
        supplier_id: {type: integer}
        depreciation_id: {type: integer}
    AssetModelFields:
      properties:
        name: {type: string}
        category_id: {type: integer, x-yuan-lookup: category, x-yuan-flag: category}
        model_number: {type: string}
        manufacturer_id: {type: integer}
        depreciation_id: {type: integer}
        fieldset_id: {type: integer}
        eol: {type: integer, description: "Useful life, in months"}
        min_amt: {type: integer}
        requestable: {type: boolean}
        notes: {type: string}
    StatusLabelFields:
      properties:
        name: {type: string}
        type: {type: string, enum: [deployable, pending, archived, undeployable]}
        notes: {type: string}
        color: {type: string, description: An update resets it unless it is given}
        show_in_nav: {type: boolean, description: An update resets it unless it is given}
        default_label: {type: boolean, description: An update resets it unless it is given}
    MaintenanceFields:
      properties:
        asset_id: {type: integer, x-yuan-lookup: asset, x-yuan-flag: asset}
        supplier_id: {type: integer}
        title: {type: string, description: "Newer servers call this name: add --field name=TEXT"}
        asset_maintenance_type:
          type: string
          description: "Such as Maintenance, Repair, Upgrade or Calibration"
          x-yuan-flag: type
        start_date: {type: string, format: date}
        completion_date: {type: string, format: date}
        cost: {type: number}
        is_warranty: {type: boolean}
        notes: {type: string}
    Reference: {properties: {id: {type: integer}, name: {type: string}}}
    Date: {properties: {date: {type: string, format: date}, formatted: {type: string}}}
    Time: {properties: {datetime: {type: string}, formatted: {type: string}}}
    Status:
      properties:
        id: {type: integer}
        name: {type: string}
        status_type: {type: string}
        status_meta: {type: string}
    Holder: {properties: {id: {type: integer}, name: {type: string}, type: {type: string}}}
    Asset:
      properties:
        id: {type: integer}
        name: {type: string}
        asset_tag: {type: string}
        serial: {type: string}
        model_number: {type: string}
        order_number: {type: string}
        notes: {type: string}
        purchase_cost: {type: string}
        book_value: {type: string}
        warranty_months: {type: string}
        byod: {type: boolean}
        requestable: {type: boolean}
        custom_fields: {type: object}
        status_label: {$ref: "#/components/schemas/Status"}
        assigned_to: {$ref: "#/components/schemas/Holder"}
        model: {$ref: "#/components/schemas/Reference"}
        category: {$ref: "#/components/schemas/Reference"}
        manufacturer: {$ref: "#/components/schemas/Reference"}
        supplier: {$ref: "#/components/schemas/Reference"}
        company: {$ref: "#/components/schemas/Reference"}
        location: {$ref: "#/components/schemas/Reference"}
        rtd_location: {$ref: "#/components/schemas/Reference"}
        purchase_date: {$ref: "#/components/schemas/Date"}
        warranty_expires: {$ref: "#/components/schemas/Date"}
        next_audit_date: {$ref: "#/components/schemas/Date"}
        expected_checkin: {$ref: "#/components/schemas/Date"}
        created_at: {$ref: "#/components/schemas/Time"}
        last_checkout: {$ref: "#/components/schemas/Time"}
        deleted_at: {$ref: "#/components/schemas/Time"}
    User:
      properties:
        id: {type: integer}
        name: {type: string}
        first_name: {type: string}
        last_name: {type: string}
        username: {type: string}
        email: {type: string}
        employee_num: {type: string}
        jobtitle: {type: string}
        phone: {type: string}
        activated: {type: boolean}
        assets_count: {type: integer}
        licenses_count: {type: integer}
        accessories_count: {type: integer}
        manager: {$ref: "#/components/schemas/Reference"}
        department: {$ref: "#/components/schemas/Reference"}
        location: {$ref: "#/components/schemas/Reference"}
        company: {$ref: "#/components/schemas/Reference"}
        start_date: {$ref: "#/components/schemas/Date"}
        end_date: {$ref: "#/components/schemas/Date"}
        last_login: {$ref: "#/components/schemas/Time"}
        deleted_at: {$ref: "#/components/schemas/Time"}
