# The parts of the OpenAPI document that do not follow from the operations.
openapi: "3.1.0"
info:
  title: Asset service
  x-yuan-zh: 资产管理服务
  description: >-
    A company's people, assets and consumables, with stocktakes and reports. Money is an exact decimal in a string.
    Dates are in the company's time zone, and a range includes both ends.
servers:
  - url: /
tags:
  - { name: org, description: "People, departments and locations", x-yuan-zh: 员工、部门和存放地点 }
  - { name: org-users, description: The people who hold assets, x-yuan-zh: 员工 }
  - { name: org-departments, description: The tree of departments, x-yuan-zh: 部门 }
  - { name: org-locations, description: The tree of locations, x-yuan-zh: 存放地点 }
  - { name: categories, description: "Categories, with useful life and residual rate", x-yuan-zh: 资产分类及其折旧设置 }
  - { name: assets, description: "Assets, from purchase to scrapping", x-yuan-zh: 资产：从购置到报废 }
  - { name: consumables, description: Consumables and their stock, x-yuan-zh: 耗材及其库存 }
  - { name: consumables-stock-levels, description: Stock at each location, x-yuan-zh: 各地点的库存 }
  - { name: consumables-stock-ins, description: Consumables received, x-yuan-zh: 耗材入库 }
  - { name: consumables-stock-outs, description: Consumables issued, x-yuan-zh: 耗材出库 }
  - { name: stocktakes, description: Counts of what is really there, x-yuan-zh: 资产盘点 }
  - { name: reports, description: "Totals, depreciation, overdue loans and holdings", x-yuan-zh: 报表：汇总、折旧、逾期和名下资产 }
x-yuan-login:
  issuer: /
  client_id: yuan
  device_header: X-Device-ID
  whoami: /me
  show: [sign_in]
x-yuan-idempotency-header: Idempotency-Key
x-yuan-request-id-header: X-Request-Id
x-yuan-paging: { snapshot: snapshot }
x-yuan-recipes:
  - name: onboarding
    title: Onboard a new employee with a laptop
    title_zh: 新员工入职并领用电脑
    steps:
      - say: Add the person. 新增员工。
        run: org users create --name 林晓 --employee-no E1001 --department path:研发中心/平台组
      - say: Find an idle laptop. 查找闲置的笔记本电脑。
        run: assets list --status idle --category name:笔记本电脑 --fields tag,name,location_name
      - say: Hand it over, by its tag. 按资产编号办理领用。
        run: assets checkout tag:LT-0042 --holder no:E1001
  - name: leaving
    title: Take back everything from an employee who is leaving
    title_zh: 员工离职，收回名下全部资产
    steps:
      - say: See what the person holds. 查看名下资产。
        run: reports holdings --holder name:张三
      - say: Check all of it in at once. 一次全部退库。
        run: assets reclaim --holder name:张三 --location path:上海总部/库房
      - say: Mark the person as left, which is refused while they hold anything. 标记为离职；名下仍有资产时会被拒绝。
        run: org users update name:张三 --status left
  - name: import
    title: Import an existing asset register from a spreadsheet
    title_zh: 从 Excel 导入现有资产台账
    steps:
      - say: >-
          The departments, locations, categories and people that the sheet names must exist. Import them first, each
          from its own sheet, parents before children. 先导入表中用到的部门、地点、分类和员工，上级在前。
        run: org users create --batch people.xlsx --dry-run
      - say: >-
          Check every row. Headings such as Asset tag or 资产编号 match by themselves, and status and holder come in
          as they are. 先检查每一行；状态和使用人可以直接导入。
        run: assets create --batch register.xlsx --dry-run
      - say: Import it. A second run sends only what was not done. 正式导入；再次运行只发送未完成的行。
        run: assets create --batch register.xlsx
      - say: Compare the count and value with the sheet. 与原表核对数量和金额。
        run: reports summary --by status
  - name: quarter-end
    title: Close a quarter with movements, depreciation and stock totals
    title_zh: 季末结账：资产增减、折旧和耗材出入库汇总
    steps:
      - say: Opening, additions, disposals and closing. 期初、增加、处置和期末。
        run: reports movements --from 2026-07-01 --to 2026-09-30
      - say: The quarter's depreciation. 本季度计提的折旧。
        run: reports depreciation-expense --from 2026-07-01 --to 2026-09-30
      - say: Net value by category. 按分类汇总累计折旧和净值。
        run: reports depreciation-totals --as-of 2026-09-30
      - say: Each consumable's stock-ins and stock-outs. 各耗材的入库和出库。
        run: reports stock --from 2026-07-01 --to 2026-09-30 --page-all
      - say: Loans to chase. 逾期未还的借用。
        run: reports overdue
  - name: stocktake
    title: Count the assets in a location and find what is missing
    title_zh: 盘点某个地点的资产，找出盘亏和盘盈
    steps:
      - say: Open it. 发起盘点。
        run: stocktakes create --name 库房盘点 --location path:上海总部/库房
      - say: Record the tags that were found, in as many goes as it takes. 登记盘到的资产编号，可分多次。
        run: stocktakes record name:库房盘点 --tag LT-0042 --tag MN-0007
      - say: Close it. The reply lists missing, misplaced and surplus tags. 结束盘点，得到盘亏、错位和盘盈清单。
        run: stocktakes close name:库房盘点
paths: {}
components:
  securitySchemes:
    oauth:
      type: oauth2
      description: People log in with the device flow (RFC 8628). See /.well-known/oauth-authorization-server.
      flows:
        clientCredentials:
          tokenUrl: /oauth/token
  parameters:
    IfMatch:
      name: If-Match
      in: header
      description: Write only if the record is still at this version
      x-yuan-zh: 仅当记录仍是此版本时才写入
      schema: { type: string }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: The same key and request get the first answer again
      x-yuan-zh: 相同的键和请求返回第一次的结果
      schema: { type: string, minLength: 1, maxLength: 255 }
  responses:
    Refused:
      description: Refused, with nothing changed
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
  schemas:
    Error:
      type: object
      required: [code, message]
      properties:
        code: { type: string }
        message: { type: string }
        fields:
          type: object
          description: What is wrong with each input
          additionalProperties: { type: string }
