overlay: 1.0.0
info: {title: GitHub, version: "1"}
actions:
  - target: $
    update:
      x-yuan-token: {header: Authorization, prefix: Bearer}
      x-yuan-headers: {Accept: application/vnd.github+json, X-GitHub-Api-Version: "2022-11-28"}
      x-yuan-request-id-header: X-GitHub-Request-Id
      # Lists take `page` or a cursor, and the Link header says where they end. The cap is silent.
      x-yuan-paging: {default_size: 30, max_size: 100, concurrency: 4}
      x-yuan-rate-limit:
        remaining: x-ratelimit-remaining
        reset: x-ratelimit-reset
        concurrency: 4
        write_interval_ms: 1000
      # Both kinds of limit answer 403 or 429, and 403 also means a missing permission.
      x-yuan-errors:
        - when: [{at: status, is: [403, 429]}, {at: header.retry-after}]
          type: rate_limit
          message: message
        - when: [{at: status, is: [403, 429]}, {at: header.x-ratelimit-remaining, is: [0]}]
          type: rate_limit
          message: message
        - when: [{at: status, is: [403]}, {at: body.message, contains: secondary rate limit}]
          type: rate_limit
          message: message
          retry_after: 60
        - when: [{at: status, is: [403]}, {at: body.documentation_url, contains: rate-limits}]
          type: rate_limit
          message: message
          retry_after: 60
        - when: [{at: status, is: [429]}]
          type: rate_limit
          message: message
          retry_after: 60
      x-yuan-login:
        whoami: /user
        scopes: ["read:org", "read:user"]
        device: {url: https://github.com/login/device/code}
        token: {url: https://github.com/login/oauth/access_token}
        refresh: {url: https://github.com/login/oauth/access_token}
        implies:
          repo: ["repo:status", repo_deployment, public_repo, "repo:invite", security_events]
          user: ["read:user", "user:email", "user:follow"]
          admin:org: ["write:org", "read:org"]
          write:org: ["read:org"]
          admin:repo_hook: ["write:repo_hook", "read:repo_hook"]
          admin:public_key: ["write:public_key", "read:public_key"]
          admin:gpg_key: ["write:gpg_key", "read:gpg_key"]
          write:packages: ["read:packages"]
          project: ["read:project"]

  # Enterprise Server's descriptions lack some of these operations.
  - description: These POSTs change nothing.
    target: >-
      $.paths['/markdown', '/markdown/raw', '/repos/{owner}/{repo}/releases/generate-notes',
      '/orgs/{org}/attestations/bulk-list', '/users/{username}/attestations/bulk-list'].post
    x-yuan-optional: true
    update: {x-yuan-risk: read}
  - description: These are records, though they take `page` for a list inside them.
    target: >-
      $.paths['/repos/{owner}/{repo}/commits/{ref}/status', '/repos/{owner}/{repo}/commits/{ref}',
      '/repos/{owner}/{repo}/compare/{basehead}'].get
    x-yuan-optional: true
    update:
      x-yuan-reply: {shape: record}
      x-yuan-paging: {style: none}
  - description: Search allows only 30 requests a minute.
    target: >-
      $.paths['/search/code', '/search/commits', '/search/issues', '/search/labels', '/search/repositories',
      '/search/topics', '/search/users'].get
    x-yuan-optional: true
    update:
      x-yuan-reply: {rows: items}
      x-yuan-paging: {concurrency: 1, total: total_count}
  - target: $.paths['/repos/{owner}/{repo}/issues', '/repos/{owner}/{repo}/pulls', '/search/issues'].get
    x-yuan-optional: true
    update: {x-yuan-columns: [number, title, state, user.login, updated_at]}
  - target: $.paths['/user/repos', '/users/{username}/repos', '/orgs/{org}/repos', '/search/repositories'].get
    x-yuan-optional: true
    update: {x-yuan-columns: [full_name, private, language, stargazers_count, updated_at]}
  - target: $.paths['/repos/{owner}/{repo}/issues/{issue_number}/lock'].put
    x-yuan-optional: true
    update:
      x-yuan-undo: {operation: "DELETE /repos/{owner}/{repo}/issues/{issue_number}/lock"}
  - target: $.paths['/repos/{owner}/{repo}/issues/{issue_number}/lock'].delete
    x-yuan-optional: true
    update:
      x-yuan-undo:
        operation: "PUT /repos/{owner}/{repo}/issues/{issue_number}/lock"
        arguments: {lock_reason: {before: active_lock_reason}}
