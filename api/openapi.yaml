openapi: 3.1.0
info:
  title: Weir
  version: "1"
  description: >-
    Later releases may add routes and fields, and keep these. Values from data are always text or
    null, so that no number is rounded on its way. Every failure is an Error with the status 400
    (refused), 401, 403, 404, 409 (a conflict), 413, 422 (it ran, and failed) or 429 (too much at
    once). A server lists only the routes that it has: `x-server` marks those of one kind. On a team
    server `x-needs` is the right to the flow's folder that a route of the flow editor takes, and what
    a user may not see is 404, like what does not exist. Times are RFC 3339, in UTC.


    `x-writes` says how a route that is not GET keeps from undoing someone else's change. `nothing`
    stores nothing. `new` only adds, and refuses a name that is taken. `action` starts or ends a run,
    a session or the like. `version` has in its body the version (or the password) that it replaces.
    `seen` takes the `version` of an earlier answer about the same `x-record` as its parameter `seen`.
    The last two answer 409, and change nothing, if that is no longer the current one.
security: [{token: []}, {cookie: []}]

paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the server can do its work
      security: []
      responses:
        "200": {description: It can, content: {text/plain: {schema: {type: string}}}}
        "503": {$ref: "#/components/responses/Error", description: 'A team server''s disk is full, or it cannot write to its database'}
  /api/openapi.json:
    get:
      operationId: openapi
      summary: This description
      security: []
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: object}}}}

  /api/project:
    get:
      operationId: getProject
      x-needs: view
      summary: The project's name and its Git branches
      parameters: [&flow {$ref: "#/components/parameters/flow"}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Project"}}}}
        default: &error {$ref: "#/components/responses/Error"}
  /api/branches:
    post:
      operationId: createBranch
      x-writes: new
      x-server: personal
      summary: Start a branch at the last commit of another
      parameters: [&branch {$ref: "#/components/parameters/branch"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [name], properties: {name: {type: string}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Project"}}}}
        default: *error
  /api/events:
    get:
      operationId: events
      x-needs: view
      summary: Server-sent events
      description: >-
        `changed` (no data that matters) comes at once, and again whenever a file of the project or
        its results change. `run` carries a RunState, at once and whenever that changes.
      parameters: &scope [*flow, *branch, &env {$ref: "#/components/parameters/env"}]
      responses:
        "200": {description: OK, content: {text/event-stream: {schema: {type: string}}}}
        default: *error

  /api/flow:
    get:
      operationId: getFlow
      x-needs: view
      summary: The canvas of the flow, or of one use of a component. It answers for a broken flow too
      parameters:
        - *flow
        - *branch
        - *env
        - {name: parent, in: query, description: The id of a component's use, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Canvas"}}}}
        default: *error
  /api/flow/edits:
    post:
      operationId: editFlow
      x-writes: version
      x-needs: edit
      summary: Make all of the edits, or none
      parameters: *scope
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [edits]
              properties:
                version:
                  type: string
                  description: The Canvas's. 409 if the flow has changed since. Moves need none
                edits: {type: array, items: {$ref: "#/components/schemas/Edit"}}
      responses:
        "200": &saved {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Saved"}}}}
        default: *error
  /api/flow/copy:
    post:
      operationId: copyNodes
      x-writes: nothing
      x-needs: view
      summary: Nodes of one canvas as the edit `paste` takes them, in the order that is asked for
      parameters: *scope
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [nodes], properties: {nodes: {type: array, items: {type: string}}}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [nodes]
                properties: {nodes: {type: array, items: {$ref: "#/components/schemas/CopiedNode"}}}
        default: *error
  /api/files:
    get:
      operationId: getFile
      x-needs: view
      summary: A SQL file, the flow's file or a component's
      parameters: [*flow, *branch, {name: path, in: query, required: true, schema: {type: string}}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}}
        default: *error
    put:
      operationId: saveFiles
      x-writes: version
      x-needs: edit
      summary: Save all of the files, or none. 409 if one no longer has the version that is given
      parameters: *scope
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [files]
              properties: {files: {type: array, items: {$ref: "#/components/schemas/File"}}}
      responses: {"200": *saved, default: *error}
  /api/palette:
    get:
      operationId: getPalette
      x-needs: view
      summary: The templates and components that a node can use
      parameters: [*flow, *branch]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/PaletteItem"}}
                  languages: {type: array, items: {$ref: "#/components/schemas/Language"}, description: Those that a node may have here}
        default: *error
  /api/node:
    get:
      operationId: getNode
      x-needs: view
      summary: What the inspector shows of a node, or of a component's use
      parameters: &node [*flow, *branch, *env, &id {$ref: "#/components/parameters/node"}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/NodeDetails"}}}}
        default: *error
  /api/node/inputs:
    get:
      operationId: getInputs
      x-needs: view
      summary: The columns of each input
      parameters: *node
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [inputs]
                properties: {inputs: {type: array, items: {$ref: "#/components/schemas/InputColumns"}}}
        default: *error

  /api/data:
    get:
      operationId: listData
      x-needs: view
      summary: Up to 2,000 data files of the project, or of a folder connection
      parameters: [*flow, *branch, *env, {name: connection, in: query, schema: {type: string}}]
      responses:
        "200": &names {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Names"}}}}
        default: *error
    put:
      operationId: upload
      x-writes: version
      x-needs: edit
      summary: Put a file of up to 10 GB into data/. 409 if one has that name, unless `replace` is true
      parameters:
        - *flow
        - *branch
        - {name: name, in: query, required: true, schema: {type: string}}
        - {name: replace, in: query, schema: {type: boolean}}
        - name: version
          in: query
          description: Of the file to replace, from listData. 409 if the file has another by the end of the upload
          schema: {type: string}
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200":
          description: The value for a file parameter
          content:
            application/json:
              schema: {type: object, required: [path], properties: {path: {type: string}}}
        default: *error
  /api/connections:
    get:
      operationId: listConnections
      x-needs: view
      summary: The entries of connections.yaml
      parameters: *scope
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [version, connections, types]
                properties:
                  version: {type: string}
                  connections: {type: array, items: {$ref: "#/components/schemas/Connection"}}
                  types:
                    type: object
                    description: Each type, with the keys that it takes besides type and capabilities
                    additionalProperties: &strings {type: array, items: {type: string}}
        default: *error
    patch:
      operationId: editConnection
      x-writes: version
      x-server: personal
      summary: Add, change or remove a connection. 409 if the file has changed since `version`
      parameters: [*branch]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [version, name, settings]
              properties:
                version: {type: string}
                name: {type: string}
                environment: {type: string, description: Change only this environment's values}
                settings:
                  type: [object, "null"]
                  description: The keys that change, with null for one to remove. Null removes the entry
                  additionalProperties: &value {$ref: "#/components/schemas/Value"}
      responses: {"204": &done {description: Done}, default: *error}
  /api/connections/test:
    post:
      operationId: testConnection
      x-writes: nothing
      x-needs: run
      summary: Connect. A failure is an Error
      parameters: [*flow, *branch, *env, &connection {name: connection, in: query, required: true, schema: {type: string}}]
      responses: {"204": *done, default: *error}
  /api/connections/catalog:
    get:
      operationId: browseConnection
      x-needs: run
      summary: A database's schemas or, with `schema` (empty for the default one), its tables
      parameters: [*flow, *branch, *env, *connection, {name: schema, in: query, schema: {type: string}}]
      responses: {"200": *names, default: *error}

  /api/editor/completion:
    post:
      operationId: complete
      x-writes: nothing
      x-needs: view
      summary: What fits at a position
      parameters: *node
      requestBody: &cursor
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text, position]
              properties: {text: {type: string}, position: &position {$ref: "#/components/schemas/Position"}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/CompletionList"}}}}
        default: *error
  /api/editor/hover:
    post:
      operationId: hover
      x-writes: nothing
      x-needs: view
      summary: What is at a position
      parameters: *node
      requestBody: *cursor
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Hover"}}}}
        default: *error
  /api/editor/signature:
    post:
      operationId: signature
      x-writes: nothing
      x-needs: view
      summary: The parameters of the call around a position
      parameters: *node
      requestBody: *cursor
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SignatureHelp"}}}}
        default: *error
  /api/editor/problems:
    post:
      operationId: findProblems
      x-writes: nothing
      x-needs: view
      summary: What would be refused if the node had this code, with quick fixes
      parameters: *node
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [text], properties: {text: {type: string}}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [diagnostics]
                properties: {diagnostics: {type: array, items: {$ref: "#/components/schemas/Diagnostic"}}}
        default: *error

  /api/preview:
    post:
      operationId: preview
      x-writes: nothing
      x-needs: edit
      summary: Compute a node's outputs on the first rows of its inputs, and keep nothing
      description: >-
        It first waits for a run of the branch, and then stops after 30 seconds. A later preview of
        the branch stops it too.
      parameters: *node
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                text: {type: string, description: In place of the node's saved code}
                rows: {type: [integer, "null"], minimum: 1, description: Of each input; null for all. 1000 if absent}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        default: *error
  /api/run:
    get:
      operationId: getRunState
      x-needs: view
      summary: The branch's current run, or the last that this server started
      parameters: [*flow, *branch]
      responses:
        "200": &state {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/RunState"}}}}
        default: *error
    post:
      operationId: startRun
      x-writes: action
      x-needs: run
      summary: Start a run that stores every output. 409 while the branch has one
      parameters: *scope
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                node: {type: string, description: Only this node and its ancestors. Others may be broken}
                only_ancestors: {type: boolean}
                force: {type: boolean, description: For an extract it loads every table in full}
                resume: {type: boolean, description: For a flow. What its last run read from databases is not read again}
                backfill: {type: string, description: 'Periods to compute again: "2024-01-03..2024-01-05" with both ends, or one. An hour is 2024-01-03T09:00'}
                full_tables: {type: array, items: {type: string}, description: For an extract. Only these are loaded in full}
                accept_drift: {type: boolean, description: 'Lets a table give up rows that it has kept. For an extract `force` implies it, and for a flow it needs Edit'}
      responses: {"200": *state, default: *error}
    delete:
      operationId: cancelRun
      x-writes: action
      x-needs: run
      summary: Stop the run. The nodes that had finished are kept
      parameters: [*flow, *branch]
      responses: {"204": *done, default: *error}
  /api/history:
    get:
      operationId: listRuns
      x-needs: view
      summary: The last 100 runs of every environment, newest first
      parameters: [*flow, *branch]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties: {runs: {type: array, items: {$ref: "#/components/schemas/Run"}}}
        default: *error
  /api/history/run:
    get:
      operationId: getRun
      x-needs: view
      summary: One run, with the nodes that it did not simply reuse
      parameters: [*flow, *branch, {name: run, in: query, required: true, schema: {type: integer}}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: *error
  /api/node/log:
    get:
      operationId: getLog
      x-needs: view
      summary: The tests and messages of the node as it stands in this environment
      parameters: *node
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [can_download]
                properties:
                  run:
                    description: The last run that computed the node or failed at it, with only that node
                    $ref: "#/components/schemas/Run"
                  reused:
                    description: In place of `run`, when the node has gone back to an earlier result than that run's
                    $ref: "#/components/schemas/NodeReport"
                  can_download: {type: boolean}
        default: *error
  /api/node/export:
    get:
      operationId: downloadExport
      x-needs: view
      summary: The file that the node last exported to the project's export folder
      parameters: *node
      responses:
        "200": {description: OK, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        default: *error

  /api/tables:
    get:
      operationId: listTables
      x-needs: view
      summary: The accumulated tables of the flow's nodes, and then those that no node fills any longer
      parameters: *scope
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [tables]
                properties: {tables: {type: array, items: {$ref: "#/components/schemas/AccumulatedTable"}}}
        default: *error
    delete:
      operationId: dropTable
      x-writes: action
      x-needs: edit
      summary: Delete an orphan and its states for good. 409 while the branch has a run
      parameters: [*flow, *branch, *env, &orphan {name: orphan, in: query, required: true, description: The table's name, schema: {type: string}}]
      responses: {"204": *done, default: *error}
  /api/tables/periods:
    get:
      operationId: listPeriods
      x-needs: view
      summary: The finished periods of a node that has `periods`, oldest first
      parameters: *node
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [every, periods]
                properties:
                  every: {enum: [hour, day, week, month]}
                  periods: {type: array, items: {$ref: "#/components/schemas/Period"}}
        default: *error
  /api/tables/rebuild:
    post:
      operationId: rebuildTable
      x-writes: action
      x-needs: edit
      summary: Start a run of the node in which its table starts afresh. 409 while the branch has one
      parameters: *node
      responses: {"200": *state, default: *error}
  /api/tables/rollback:
    post:
      operationId: rollBackTable
      x-writes: action
      x-needs: edit
      summary: Make a kept state the current one. 409 while the branch has a run
      parameters: [*flow, *branch, *env, *id, {name: to, in: query, required: true, description: The state's number, schema: {type: integer}}]
      responses: {"204": *done, default: *error}
  /api/tables/copy:
    post:
      operationId: copyTable
      x-writes: action
      x-needs: edit
      summary: Give the node's table a new state that is a copy of another environment's. 409 while the branch has a run
      parameters: [*flow, *branch, *env, *id, {name: from, in: query, required: true, description: The other environment, schema: {type: string}}]
      responses: {"204": *done, default: *error}
  /api/tables/move:
    post:
      operationId: moveTable
      x-writes: action
      x-needs: edit
      summary: Give an orphan to the node, whose own table becomes an orphan under that name. 409 while the branch has a run
      parameters: [*flow, *branch, *env, *id, *orphan]
      responses: {"204": *done, default: *error}

  /api/results/rows:
    post:
      operationId: getRows
      x-writes: nothing
      x-needs: view
      summary: A page of an output's last result. 404 if it has none
      parameters: &output [*flow, *branch, *env, *id, {name: output, in: query, description: By default the first, schema: {type: string}}]
      requestBody: &page
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                offset: {type: integer, minimum: 0}
                limit: {type: integer, minimum: 1, maximum: 1000, description: 200 if absent. Above 1 a value is cut to 2000 characters and an ellipsis}
                sort: &sort
                  type: array
                  items:
                    type: object
                    required: [column]
                    properties: {column: {type: string}, descending: {type: boolean}}
                filters: &filters {type: array, items: {$ref: "#/components/schemas/Filter"}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}}
        default: *error
  /api/results/profile:
    post:
      operationId: getProfile
      x-writes: nothing
      x-needs: view
      summary: The spread of one column's values
      parameters: *output
      requestBody: &profiled
        required: true
        content:
          application/json:
            schema: {type: object, required: [column], properties: {column: {type: string}, filters: *filters}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Profile"}}}}
        default: *error
  /api/results/diff:
    post:
      operationId: getDiff
      x-writes: nothing
      x-needs: view
      summary: How an output's last result differs from the one before, or from another environment's
      parameters: *output
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                against: {type: string, description: 'An environment, or outside a team server `git:REF`. Empty for the previous result'}
                key: {type: array, items: {type: string}}
      responses:
        "200":
          description: A diff with up to 20 rows of each kind, or the reason why there is none
          content:
            application/json:
              schema:
                type: object
                properties:
                  diff: {$ref: "#/components/schemas/Diff"}
                  reason: {type: string}
                  hint: {type: string}
        default: *error
  /api/node/columns:
    get:
      operationId: getColumns
      x-needs: view
      summary: The columns that an output would have, found without running it
      parameters: *output
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [columns]
                properties:
                  columns: {$ref: "#/components/schemas/Table/properties/columns"}
                  unknown: {type: string, description: 'Why there are none, if so'}
                  notes:
                    type: array
                    description: For each column that has a description or a rule
                    items:
                      type: object
                      required: [name, description, rules]
                      properties:
                        name: {type: string}
                        description: {type: string}
                        inherited_from: {type: string, description: 'As in "orders.id", if the description is not its own'}
                        rules: {type: array, items: {type: string}}
        default: *error
  /api/node/lineage:
    get:
      operationId: getColumnLineage
      x-needs: view
      summary: What a column comes from, and what it affects
      parameters:
        - *flow
        - *branch
        - *env
        - *id
        - {name: output, in: query, description: By default the first, schema: {type: string}}
        - {name: column, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ColumnLineage"}}}}
        default: *error
  /api/results/chart:
    post:
      operationId: getChart
      x-writes: nothing
      x-needs: view
      summary: An aggregate for each value of x, as the columns x and y
      description: >-
        Up to 1,000 rows; `total` counts them all. They are in the order of x if that is a number or
        a time, and otherwise the largest y comes first.
      parameters: *output
      requestBody: &charted
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [x, aggregate]
              properties:
                x: {type: string}
                y: {type: string, description: Not needed to count}
                aggregate: {enum: [count, sum, avg, min, max]}
                filters: *filters
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}}
        default: *error

  # Signing in, and one's own account.
  /api/auth/login:
    get:
      operationId: getLogin
      summary: Which kind of server this is, and how to sign in
      security: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [server, oidc]
                properties:
                  server: {enum: [personal, team]}
                  oidc: {type: boolean}
        default: *error
    post:
      operationId: signIn
      x-writes: action
      x-server: team
      summary: Sets the session cookie. 401 for a wrong name or password, 429 after too many
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, password]
              properties:
                name: {type: string}
                password: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: *error
  /api/auth/logout:
    post:
      operationId: signOut
      x-writes: action
      x-server: team
      summary: Ends the session
      responses: {"204": *done, default: *error}
  /api/auth/oidc/start:
    get:
      operationId: startOidc
      x-server: team
      summary: Go to the identity provider
      security: []
      parameters: [{name: next, in: query, description: 'A path on this server to come back to', schema: {type: string}}]
      responses:
        "303": {description: On to the next page}
        default: *error
  /api/auth/oidc/callback:
    get:
      operationId: finishOidc
      x-server: team
      summary: Where the provider sends the browser back. A failure goes on to /?sign_in_error=MESSAGE
      security: []
      parameters:
        - {name: code, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string}}
        - {name: error, in: query, schema: {type: string}}
      responses:
        "303": {description: On to the next page}
        default: *error
  /api/me:
    get:
      operationId: getMe
      x-server: team
      summary: The signed-in user, and the server's limits
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [user, limits, engines]
                properties:
                  user: {$ref: "#/components/schemas/User"}
                  limits: {$ref: "#/components/schemas/Limits"}
                  engines: {type: array, items: {type: string}, description: 'That a script on the catalog may choose'}
        default: *error
  /api/me/password:
    put:
      operationId: changePassword
      x-writes: version
      x-server: team
      summary: Also ends the user's other sessions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [current, password]
              properties:
                current: {type: string}
                password: {type: string}
      responses: {"204": *done, default: *error}
  /api/me/tokens:
    get:
      operationId: listTokens
      x-server: team
      summary: The user's API tokens
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties:
                  tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}
        default: *error
    post:
      operationId: createToken
      x-writes: new
      x-server: team
      summary: Its secret is shown this once
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                days: {type: integer, description: 'Until it expires. Absent for never'}
                scope: {$ref: "#/components/schemas/TokenScope"}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [token, secret]
                properties:
                  token: {$ref: "#/components/schemas/Token"}
                  secret: {type: string}
        default: *error
    delete:
      operationId: revokeToken
      x-writes: action
      x-server: team
      summary: End a token
      parameters: [&item {$ref: "#/components/parameters/id"}]
      responses: {"204": *done, default: *error}
  /api/people:
    get:
      operationId: listPeople
      x-server: team
      summary: The users and groups that a folder can be shared with
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [people]
                properties:
                  people: {type: array, items: {$ref: "#/components/schemas/Subject"}}
        default: *error

  # For administrators.
  /api/admin/users:
    get:
      operationId: listUsers
      x-server: team
      summary: Every user
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [users]
                properties:
                  users: {type: array, items: {$ref: "#/components/schemas/User"}}
        default: *error
    post:
      operationId: createUser
      x-writes: new
      x-server: team
      summary: A password has 10 to 1,000 characters
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, password]
              properties:
                name: {type: string}
                password: {type: string}
                display_name: {type: string}
                is_admin: {type: boolean}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: *error
    patch:
      operationId: updateUser
      x-writes: seen
      x-record: user
      x-server: team
      summary: Users are disabled, never deleted. A new password ends their sessions and tokens
      parameters: [*item, &seen {$ref: "#/components/parameters/seen"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                display_name: {type: string}
                is_admin: {type: boolean}
                disabled: {type: boolean}
                password: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: *error
  /api/admin/groups:
    get:
      operationId: listGroups
      x-server: team
      summary: Every group, but for Everyone
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [groups]
                properties:
                  groups: {type: array, items: {$ref: "#/components/schemas/Group"}}
        default: *error
    post:
      operationId: createGroup
      x-writes: new
      x-server: team
      summary: Add a group
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, members]
              properties:
                name: {type: string}
                members: {type: array, items: {type: string}, description: 'Users'' ids'}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Group"}}}}
        default: *error
    put:
      operationId: updateGroup
      x-writes: seen
      x-record: group
      x-server: team
      summary: Rename a group, and set its members
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, members]
              properties:
                name: {type: string}
                members: {type: array, items: {type: string}, description: 'Users'' ids'}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Group"}}}}
        default: *error
    delete:
      operationId: deleteGroup
      x-writes: seen
      x-record: group
      x-server: team
      summary: Its grants go with it
      parameters: [*item, *seen]
      responses: {"204": *done, default: *error}
  /api/admin/audit:
    get:
      operationId: listAudit
      x-server: team
      summary: Up to 100 events, newest first
      parameters:
        - {name: before, in: query, description: 'Only events below this number', schema: {type: integer}}
        - {name: event, in: query, description: 'A name, or its start, as in sql_script.', schema: {type: string}}
        - {name: user, in: query, description: 'A user''s name', schema: {type: string}}
        - {name: item, in: query, description: 'An item''s id', schema: {type: string}}
        - {name: text, in: query, description: 'In the path or the details', schema: {type: string}}
        - {name: partial, in: query, description: 'Let `event` and `user` be any part of the name', schema: {type: boolean}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [events]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/AuditEvent"}}
        default: *error
  /api/admin/status:
    get:
      operationId: getStatus
      x-server: team
      summary: How the server is set up, and what it is doing
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [version, started, sandbox, queues, items]
                properties:
                  version: {type: string}
                  started: {type: string, format: date-time}
                  sandbox: {enum: [landlock, trusted], description: '`trusted` when the kernel has no Landlock'}
                  queues: {type: array, items: {type: object, required: [name, running, waiting, slots], properties: {name: {type: string}, running: {type: integer}, waiting: {type: integer}, slots: {type: integer}}}}
                  items: {type: object, additionalProperties: {type: integer}, description: By kind}
        default: *error
  /metrics:
    get:
      operationId: metrics
      x-server: team
      summary: In Prometheus' text format, for an administrator's token
      responses:
        "200": {description: OK, content: {text/plain: {schema: {type: string}}}}
        default: *error

  # Folders, and what every item has.
  /api/workspace/folders:
    get:
      operationId: listFolders
      x-server: team
      summary: Every folder that the user has a right in, or that lies above one. The top one has the id `root`
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [folders]
                properties:
                  folders: {type: array, items: {$ref: "#/components/schemas/Folder"}}
        default: *error
    post:
      operationId: createFolder
      x-writes: new
      x-server: team
      summary: Needs Edit on `folder`
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [folder, name]
              properties:
                folder: {type: string}
                name: {type: string}
                description: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
        default: *error
  /api/workspace/items:
    get:
      operationId: listItems
      x-server: team
      summary: 'Up to 200 of a folder''s items: folders first, then by name'
      parameters:
        - {name: folder, in: query, required: true, schema: {type: string}}
        - {name: offset, in: query, schema: {type: integer}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Items"}}}}
        default: *error
  /api/workspace/search:
    get:
      operationId: search
      x-server: team
      summary: Up to 200 items that have every word in their name or description. The nearest come first
      parameters:
        - {name: text, in: query, required: true, schema: {type: string}}
        - {name: runnable, in: query, description: 'Only what the user could add to a flow group', schema: {type: boolean}}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/ItemKind"}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Items"}}}}
        default: *error
  /api/workspace/item:
    get:
      operationId: getItem
      x-server: team
      summary: One item, or a folder
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
        default: *error
    patch:
      operationId: updateItem
      x-writes: seen
      x-record: item
      x-server: team
      summary: Rename, describe or move
      description: >-
        Needs Edit, also on the new folder. A folder or a connection needs Manage, and moving a
        connection Connect too.
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string}
                description: {type: string}
                folder: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
        default: *error
    delete:
      operationId: deleteItem
      x-writes: seen
      x-record: item
      x-server: team
      summary: 409 for a folder that holds anything, and for what another item uses
      parameters: [*item, *seen]
      responses: {"204": *done, default: *error}
  /api/workspace/item/move:
    get:
      operationId: previewMove
      x-server: team
      summary: The schedules that moving an item or a folder would switch off. Needs what the move does
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SchedulesAtStake"}}}}
        default: *error
  /api/workspace/grants:
    get:
      operationId: listGrants
      x-record: grants
      x-server: team
      summary: A folder's own grants, and those that it inherits. Needs Manage
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Grants"}}}}
        default: *error
    put:
      operationId: setGrant
      x-writes: seen
      x-record: grants
      x-server: team
      summary: Set what a user or group may do in a folder. `none` without `connect` removes the grant
      description: >-
        Needs Manage. Only who has Connect can give it.
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [subject, level, connect]
              properties:
                subject: {type: string}
                level: {$ref: "#/components/schemas/Level"}
                connect: {type: boolean}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Grants"}}}}
        default: *error

  # Connections.
  /api/workspace/connections:
    get:
      operationId: listSharedConnections
      x-server: team
      summary: Those that the user has Connect on
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [connections, types]
                properties:
                  connections: {type: array, items: {$ref: "#/components/schemas/SharedConnection"}}
                  types: {type: object, additionalProperties: *strings, description: 'Those that the user may create, each with its keys'}
        default: *error
    post:
      operationId: createSharedConnection
      x-writes: new
      x-server: team
      summary: Needs Manage and Connect on `folder`
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [folder, name, settings]
              properties:
                folder: {type: string}
                name: {type: string}
                description: {type: string}
                settings: {type: object, additionalProperties: *value, description: 'The keys of an entry of connections.yaml, without `environments`'}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SharedConnection"}}}}
        default: *error
  /api/workspace/connection:
    get:
      operationId: getSharedConnection
      x-record: definition
      x-server: team
      summary: A secret is never returned
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SharedConnection"}}}}
        default: *error
    put:
      operationId: updateSharedConnection
      x-writes: seen
      x-record: definition
      x-server: team
      summary: Replace the settings
      description: >-
        A value that still has •••• keeps its secret, unless anything but `capabilities` or
        `timeout_secs` changes too.
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [settings]
              properties:
                settings: {type: object, additionalProperties: *value, description: 'The keys of an entry of connections.yaml, without `environments`'}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SharedConnection"}}}}
        default: *error
  /api/workspace/connection/test:
    post:
      operationId: testSharedConnection
      x-writes: nothing
      x-server: team
      summary: Connect. A failure is an Error
      parameters: [*item]
      responses: {"204": *done, default: *error}
  /api/workspace/connection/catalog:
    get:
      operationId: browseSharedConnection
      x-server: team
      summary: A database's schemas; with `schema` (empty for the default one) its tables; with `table` too, its columns
      parameters: [*item, {name: schema, in: query, schema: {type: string}}, {name: table, in: query, schema: {type: string}}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/SqlName"}}
        default: *error

  # Flows and extracts. The editor's routes serve both, given `flow`.
  /api/workspace/flows:
    post:
      operationId: createFlow
      x-writes: new
      x-server: team
      summary: An empty flow, or an extract with a file to start from. Needs Edit on `folder`
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kind, folder, name]
              properties:
                kind: {enum: [flow, extract]}
                folder: {type: string}
                name: {type: string}
                description: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
        default: *error
  /api/workspace/flow/connections:
    get:
      operationId: listFlowConnections
      x-record: connections
      x-server: team
      summary: The connections that are granted to a flow or extract, which names them by `name`
      parameters: [*item]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [connections, version]
                properties:
                  version: &version {type: string, description: 'For the parameter `seen` of a change'}
                  connections: {type: array, items: {type: object, required: [id, name, usable], properties: {id: {type: string}, name: {type: string}, usable: {type: boolean, description: 'The user has Connect on it'}}}}
        default: *error
    put:
      operationId: setFlowConnections
      x-writes: seen
      x-record: connections
      x-server: team
      summary: Needs Edit, and Connect on each that is added
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [connections]
              properties:
                connections: {type: array, items: {type: string}, description: 'Ids'}
      responses: {"204": *done, default: *error}
  /api/files/list:
    get:
      operationId: listFiles
      x-server: team
      x-needs: view
      summary: The flow's own file and its SQL files, with every problem in them
      parameters: [*flow, *env]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [files, problems, tables, is_published]
                properties:
                  files: *strings
                  problems: &problems {type: array, items: {$ref: "#/components/schemas/Problem"}}
                  tables: {type: array, items: {type: string}, description: 'That it publishes'}
                  is_published: {type: boolean}
        default: *error
  /api/published:
    get:
      operationId: downloadPublished
      x-server: team
      x-needs: view
      summary: The DuckDB file that the flow or extract last published
      parameters: [*flow, *env]
      responses:
        "200": {description: OK, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        default: *error

  # Datasources and saved views.
  /api/workspace/datasources:
    get:
      operationId: listDatasources
      x-server: team
      summary: Up to 500 that the user may read, by name
      parameters:
        - {name: text, in: query, description: 'In the name', schema: {type: string}}
        - &engine {name: engine, in: query, description: 'Whose quotes each `sql` has', schema: {type: string}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [datasources, total]
                properties:
                  datasources: {type: array, items: {type: object, required: [id, name, path, sql], properties: {id: {type: string}, name: {type: string}, path: {type: string}, sql: {type: string, description: 'How a script names it'}}}}
                  total: {type: integer}
        default: *error
    post:
      operationId: createDatasource
      x-writes: new
      x-server: team
      summary: From a table, a query, a flow or an extract. Its first write starts at once
      description: >-
        Needs Edit on `folder`, and Connect on the connection or Edit on the flow or extract.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [folder, name, origin]
              properties:
                folder: {type: string}
                name: {type: string}
                description: {type: string}
                origin: {$ref: "#/components/schemas/Origin"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Datasource"}}}}
        default: *error
    put:
      operationId: uploadDatasource
      x-writes: seen
      x-record: rows
      x-server: team
      summary: From a CSV, JSON, Parquet or Excel file of up to 10 GB. If it cannot be read, nothing changes
      parameters:
        - *seen
        - {name: folder, in: query, required: true, schema: {type: string}}
        - {name: name, in: query, required: true, schema: {type: string}}
        - {name: file, in: query, required: true, description: 'The file''s name, which tells its format', schema: {type: string}}
        - {name: replace, in: query, description: 'Give an uploaded datasource of this name the new data', schema: {type: boolean}}
        - {name: options, in: query, description: 'A JSON object of the load template''s parameters, such as delimiter or sheet. The datasource keeps them for a replacing upload that gives none; `{}` drops them', schema: {type: string}}
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Datasource"}}}}
        default: *error
  /api/workspace/upload/options:
    get:
      operationId: listReadOptions
      x-server: team
      summary: The options that an upload takes for a file of this name
      parameters: [{name: file, in: query, required: true, schema: {type: string}}]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [options]
                properties: {options: {type: array, items: {$ref: "#/components/schemas/ReadOption"}}}
        default: *error
  /api/workspace/upload/preview:
    post:
      operationId: previewUpload
      x-writes: nothing
      x-server: team
      summary: The first 20 rows that an upload of this file would give. Needs Edit on `folder`
      parameters:
        - {name: folder, in: query, required: true, schema: {type: string}}
        - {name: file, in: query, required: true, schema: {type: string}}
        - {name: options, in: query, description: 'As those of an upload', schema: {type: string}}
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [table, notes]
                properties:
                  table: {$ref: "#/components/schemas/Table"}
                  notes: *strings
        default: *error
  /api/workspace/datasource/named:
    get:
      operationId: findDatasource
      x-server: team
      summary: The datasource that a script with this target would overwrite, if there is one
      parameters:
        - {name: folder, in: query, required: true, schema: {type: string}}
        - {name: name, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: object, properties: {datasource: {$ref: "#/components/schemas/Datasource"}}}}}}
        default: *error
  /api/workspace/extract/generations:
    get:
      operationId: listGenerations
      x-server: team
      summary: An extract's published generation, and the earlier ones that are kept
      parameters: [*item, *env]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [kept]
                properties:
                  published: {$ref: "#/components/schemas/Generation"}
                  kept: {type: array, items: {$ref: "#/components/schemas/Generation"}, description: 'Newest first'}
        default: *error
  /api/workspace/extract/rollback:
    post:
      operationId: rollBackExtract
      x-writes: action
      x-server: team
      summary: Start to publish a kept generation again, and to write the extract's datasources from it
      description: >-
        Needs Run, and no source. It is the extract's run, which `GET /api/run` follows. 409 while
        there is another.
      parameters: [*item, *env, {name: to, in: query, required: true, description: 'The generation', schema: {type: integer}}]
      responses: {"204": *done, default: *error}
  /api/workspace/datasource:
    get:
      operationId: getDatasource
      x-record: rows
      x-server: team
      summary: Its columns, origin and last write
      parameters: [*item, *engine]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Datasource"}}}}
        default: *error
  /api/workspace/datasource/rows:
    post:
      operationId: getDatasourceRows
      x-writes: nothing
      x-server: team
      summary: A page of its rows
      parameters: [*item]
      requestBody: *page
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}}
        default: *error
  /api/workspace/datasource/profile:
    post:
      operationId: getDatasourceProfile
      x-writes: nothing
      x-server: team
      summary: The spread of one column's values
      parameters: [*item]
      requestBody: *profiled
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Profile"}}}}
        default: *error
  /api/workspace/datasource/chart:
    post:
      operationId: getDatasourceChart
      x-writes: nothing
      x-server: team
      summary: An aggregate for each value of x
      parameters: [*item]
      requestBody: *charted
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}}
        default: *error
  /api/workspace/datasource/export:
    post:
      operationId: exportDatasource
      x-writes: new
      x-server: team
      summary: Have a worker write the rows that a view shows
      parameters: [*item]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [format]
              properties:
                format: {$ref: "#/components/schemas/ExportFormat"}
                view: {$ref: "#/components/schemas/ViewDefinition"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Export"}}}}
        default: *error
  /api/workspace/views:
    post:
      operationId: createView
      x-writes: new
      x-server: team
      summary: Needs Edit on `folder`, and View on the datasource
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [folder, name, datasource, view]
              properties:
                folder: {type: string}
                name: {type: string}
                description: {type: string}
                datasource: {type: string}
                view: {$ref: "#/components/schemas/ViewDefinition"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SavedView"}}}}
        default: *error
  /api/workspace/view:
    get:
      operationId: getView
      x-record: definition
      x-server: team
      summary: Its rows are read from the datasource, with the rights of the reader
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SavedView"}}}}
        default: *error
    put:
      operationId: updateView
      x-writes: seen
      x-record: definition
      x-server: team
      summary: Needs Edit
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [view]
              properties:
                view: {$ref: "#/components/schemas/ViewDefinition"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SavedView"}}}}
        default: *error

  # SQL scripts.
  /api/workspace/scripts:
    post:
      operationId: createScript
      x-writes: new
      x-server: team
      summary: Needs Edit on `folder`, and what a save needs
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [folder, name, content]
              properties:
                folder: {type: string}
                name: {type: string}
                description: {type: string}
                content: {$ref: "#/components/schemas/ScriptContent"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Script"}}}}
        default: *error
  /api/workspace/script:
    get:
      operationId: getScript
      x-server: team
      summary: The current version, the list of versions and the last write
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Script"}}}}
        default: *error
    put:
      operationId: saveScript
      x-writes: version
      x-server: team
      summary: A change makes a new version. 409 if `version` is not the current one
      description: >-
        Needs Edit. Choosing a connection needs Connect on it, and choosing the datasource's folder
        needs Edit on that.
      parameters: [*item]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [version, content]
              properties:
                version: {type: integer}
                content: {$ref: "#/components/schemas/ScriptContent"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Script"}}}}
        default: *error
  /api/workspace/script/version:
    get:
      operationId: getScriptVersion
      x-server: team
      summary: One of the versions that are kept
      parameters: [*item, {name: version, in: query, required: true, schema: {type: integer}}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ScriptContent"}}}}
        default: *error
  /api/workspace/script/restore:
    post:
      operationId: restoreScript
      x-writes: seen
      x-record: script
      x-server: team
      summary: Save an earlier version as the newest
      parameters:
        - *item
        - {name: version, in: query, required: true, schema: {type: integer}}
        - {name: keep_target, in: query, description: 'Keep the datasource that the script writes now, not that of the version', schema: {type: boolean}}
        - *seen
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Script"}}}}
        default: *error
  /api/workspace/sql/run:
    post:
      operationId: runSql
      x-writes: nothing
      x-server: team
      summary: The first 200 rows, read with the user's own rights
      description: >-
        It stops the user's last run with the same `script` or `draft`, which then fails with the
        code `stopped`. A problem's line counts from the start of `sql`.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Sql"}}}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [table, has_more, milliseconds, read, notes]
                properties:
                  table: {$ref: "#/components/schemas/Table", description: 'Its `total` is the rows that it holds'}
                  has_more: {type: boolean}
                  milliseconds: {type: integer}
                  engine: {type: string}
                  connection: {type: string, description: 'Its name'}
                  read: {type: array, items: {type: object, required: [id, name], properties: {id: {type: string}, name: {type: string}}}}
                  notes: *strings
        default: *error
    delete:
      operationId: stopSql
      x-writes: action
      x-server: team
      summary: Stop the user's run
      parameters: [{name: script, in: query, schema: {type: string}}, {name: draft, in: query, schema: {type: string}}]
      responses: {"204": *done, default: *error}
  /api/workspace/sql/export:
    post:
      operationId: exportSql
      x-writes: new
      x-server: team
      summary: Have a worker write the whole result
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [query, format]
              properties:
                query: {$ref: "#/components/schemas/Sql"}
                format: {$ref: "#/components/schemas/ExportFormat"}
                name: {type: string, description: 'For the file, if there is no script'}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Export"}}}}
        default: *error
  /api/workspace/sql/completion:
    post:
      operationId: completeSql
      x-writes: nothing
      x-server: team
      summary: The names and columns that fit at a position
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text, position]
              properties:
                text: {type: string}
                position: *position
                engine: {type: string}
                connection: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/CompletionList"}}}}
        default: *error

  # Work in the background.
  /api/workspace/run:
    post:
      operationId: startWork
      x-writes: action
      x-server: team
      summary: Write a script's datasource, refresh a datasource, or run a flow, extract or flow group
      description: >-
        Needs Run on the item, and a script also Edit on its datasource's folder. It waits for an
        earlier write of the same datasource. 409 for a group that is running.
      parameters: [*item, *env]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/WorkspaceRun"}}}}
        default: *error
    get:
      operationId: getWork
      x-server: team
      summary: How a run stands. `id` is its own
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/WorkspaceRun"}}}}
        default: *error
    delete:
      operationId: stopWork
      x-writes: action
      x-server: team
      summary: Needs Run on its item
      parameters: [*item]
      responses: {"204": *done, default: *error}
  /api/workspace/runs:
    get:
      operationId: listWork
      x-server: team
      summary: Up to 100 runs of the items that the user may see, newest first
      parameters:
        - {name: before, in: query, description: 'Only runs below this number', schema: {type: integer}}
        - {name: item, in: query, description: 'Its own, and those that wrote it', schema: {type: string}}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/ItemKind"}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/RunStatus"}}
        - {name: cause, in: query, schema: {$ref: "#/components/schemas/RunCause"}}
        - {name: user, in: query, description: 'A user''s name', schema: {type: string}}
        - {name: text, in: query, description: 'In the item''s name', schema: {type: string}}
        - {name: since, in: query, description: 'Only those of the last so many hours', schema: {type: integer}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ListedRuns"}}}}
        default: *error
  /api/workspace/run/details:
    get:
      operationId: getWorkDetails
      x-server: team
      summary: A run with its log, its contract's findings and a group's cells. `id` is its own
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/RunDetails"}}}}
        default: *error

  # Unattended work.
  /api/workspace/schedules:
    get:
      operationId: listSchedules
      x-server: team
      summary: Those of the items that the user may see, the next to fire first
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Schedules"}}}}
        default: *error
  /api/workspace/schedule:
    get:
      operationId: getSchedule
      x-record: schedule
      x-server: team
      summary: Of a script, flow, extract, flow group or refreshable datasource
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Automation"}}}}
        default: *error
    put:
      operationId: setSchedule
      x-writes: seen
      x-record: schedule
      x-server: team
      summary: From now on it fires with this user's rights
      description: >-
        Needs all that running the item now would. Replacing or removing another user's needs Edit.
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cron, timezone]
              properties:
                cron: {type: string}
                timezone: {type: string, description: An IANA name}
                enabled: {type: boolean, description: True if absent}
                environment: {type: string, description: Of a flow or an extract}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Automation"}}}}
        default: *error
    delete:
      operationId: deleteSchedule
      x-writes: seen
      x-record: schedule
      x-server: team
      summary: Needs Run
      parameters: [*item, *seen]
      responses: {"204": *done, default: *error}
  /api/workspace/schedule/preview:
    get:
      operationId: previewSchedule
      x-server: team
      summary: 400 says what is wrong with either
      parameters:
        - {name: cron, in: query, required: true, schema: {type: string}}
        - {name: timezone, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Firings"}}}}
        default: *error
  /api/workspace/webhook:
    put:
      operationId: setWebhook
      x-writes: seen
      x-record: schedule
      x-server: team
      summary: Where to tell of a group's or a schedule's failure, and of its recovery
      description: >-
        Needs Edit. Unless the server allows URLs, only an administrator may give one.
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string, description: Empty for none. It is never returned}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Automation"}}}}
        default: *error
  /api/workspace/webhook/test:
    post:
      operationId: testWebhook
      x-writes: action
      x-server: team
      summary: Post a test to the item's webhook, and wait for its answer. Needs Edit
      parameters: [*item]
      responses:
        "200": {description: It was attempted, content: {application/json: {schema: {$ref: "#/components/schemas/WebhookDelivery"}}}}
        default: *error
  /api/workspace/notices:
    get:
      operationId: getNotices
      x-server: team
      summary: What the user is told on every page
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Notices"}}}}
        default: *error
  /api/admin/schedules/resume:
    post:
      operationId: resumeSchedules
      x-writes: action
      x-server: team
      summary: Let the schedules that a restored backup has paused fire again
      responses:
        "204": {description: They are resumed}
        default: *error
  /api/workspace/flow-groups:
    post:
      operationId: createFlowGroup
      x-writes: new
      x-server: team
      summary: Needs Edit on `folder`, and what a save needs
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [folder, name, plan]
              properties:
                folder: {type: string}
                name: {type: string}
                description: {type: string}
                plan: {$ref: "#/components/schemas/GroupPlan"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/FlowGroup"}}}}
        default: *error
  /api/workspace/flow-group:
    get:
      operationId: getFlowGroup
      x-server: team
      summary: Its plan and its last run
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/FlowGroup"}}}}
        default: *error
    put:
      operationId: saveFlowGroup
      x-writes: version
      x-server: team
      summary: Needs Edit, and Run on each item that is added. 409 if `version` is not the current one
      parameters: [*item]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [version, plan]
              properties:
                version: {type: integer}
                plan: {$ref: "#/components/schemas/GroupPlan"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/FlowGroup"}}}}
        default: *error
  /api/workspace/contract:
    get:
      operationId: getContract
      x-record: definition
      x-server: team
      summary: A datasource's rules; none if it has no contract
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Contract"}}}}
        default: *error
    put:
      operationId: setContract
      x-writes: seen
      x-record: definition
      x-server: team
      summary: Needs Edit. It holds from the next write on
      parameters: [*item, *seen]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Contract"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Contract"}}}}
        default: *error
  /api/workspace/contract/proposal:
    post:
      operationId: proposeContract
      x-writes: nothing
      x-server: team
      summary: Rules that the current rows keep. Nothing is saved
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Contract"}}}}
        default: *error
  /api/workspace/contract/check:
    post:
      operationId: checkContract
      x-writes: nothing
      x-server: team
      summary: Try rules on the current rows. Nothing is saved
      parameters: [*item]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Contract"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Findings"}}}}
        default: *error
  /api/workspace/lineage:
    get:
      operationId: getLineage
      x-server: team
      summary: Up to 500 items that the user may see, and what flows between them
      parameters:
        - {name: id, in: query, description: 'Only this item, and what it is linked to', schema: {type: string}}
        - {name: direction, in: query, description: 'From that item; both if absent', schema: {enum: [upstream, downstream, both]}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Lineage"}}}}
        default: *error

  # Exports.
  /api/workspace/export:
    get:
      operationId: getExport
      x-server: team
      summary: How one of the user's exports stands
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Export"}}}}
        default: *error
    delete:
      operationId: discardExport
      x-writes: action
      x-server: team
      summary: Stop it, or remove its file. Otherwise that is kept for an hour
      parameters: [*item]
      responses: {"204": *done, default: *error}
  /api/workspace/export/file:
    get:
      operationId: downloadExportFile
      x-server: team
      summary: The file, once its status is `ok`
      parameters: [*item]
      responses:
        "200": {description: OK, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        default: *error

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    cookie: {type: apiKey, in: cookie, name: weir_PORT, description: 'Set by opening the printed link. On a team server it is weir_session, set by signing in'}
  parameters:
    flow: {name: flow, in: query, description: 'On a team server, the id of the flow or extract', schema: {type: string}}
    id: {name: id, in: query, required: true, schema: {type: string}}
    seen: {name: seen, in: query, description: 'The `version` that the change was made on. Without it the change is made on whatever is there', schema: {type: string}}
    branch: {name: branch, in: query, description: By default the folder that is served, schema: {type: string}}
    env: {name: env, in: query, description: By default the server's, schema: {type: string}}
    node: {name: node, in: query, required: true, description: 'A full id, such as "report/total"', schema: {type: string}}
  responses:
    Error:
      description: It was refused, or failed
      content:
        application/json:
          schema:
            type: object
            required: [message, problems]
            properties:
              message: {type: string}
              problems: *problems
  schemas:
    Value:
      description: >-
        What YAML holds. A number is text, as it was typed, and so is a variable: "{{ var.name }}".
      anyOf:
        - {type: [string, boolean, "null"]}
        - {type: array, items: {}}
        - {type: object, additionalProperties: true}
    Names:
      type: object
      required: [names]
      properties:
        names: *strings
        versions:
          type: object
          description: By name, of the project's files that an upload can replace
          additionalProperties: {type: string}
    Problem:
      type: object
      required: [code, severity, message, file, line, column]
      properties:
        code: {type: string}
        severity: &severity {enum: [error, warning]}
        message: {type: string}
        hint: {type: string}
        file: {type: string}
        line: {type: integer, description: From 1; 0 when it has no position}
        column: {type: integer}
    Project:
      type: object
      required: [name, environment, branches]
      properties:
        name: {type: string}
        environment: {type: string, description: The default one}
        branch: {type: string, description: Of the folder that is served. Absent outside Git}
        branches: *strings
    Point: {type: object, required: [x, y], properties: {x: {type: number}, y: {type: number}}}
    Canvas:
      type: object
      required: [version, file, environments, variables, extensions, inputs, outputs, nodes, problems]
      properties:
        version: {type: string}
        file: {type: string, description: The YAML file that holds these nodes}
        environments: {type: array, items: {type: string}, description: Those that the project names or has run in}
        variables:
          type: array
          description: The flow's variables, or the component's parameters
          items: {$ref: "#/components/schemas/Variable"}
        extensions: *strings
        discovers: {type: boolean, description: 'Each file in nodes/ and models/ is a node. A folder without a flow file does'}
        macro_files: {type: array, items: {type: string}}
        inputs: {type: array, items: {type: string}, description: Of the component}
        outputs:
          type: array
          description: Of the component
          items: &port {$ref: "#/components/schemas/Port"}
        nodes: {type: array, items: {$ref: "#/components/schemas/Node"}}
        problems:
          type: array
          description: Those that belong to no node. An error here keeps every node from running
          items: {$ref: "#/components/schemas/Problem"}
    Variable:
      type: object
      required: [name, declaration, value]
      properties:
        name: {type: string}
        declaration: &declaration
          type: object
          properties:
            type: {type: string, description: 'text, number, boolean, date, timestamp, or a list such as list<text>'}
            default: *value
            description: {type: string}
            environments: {type: object, additionalProperties: *value}
            from: {type: object, properties: {node: {type: string}, column: {type: string}}}
        value: *value
    Source:
      type: object
      description: An output of a node or, without a node, an input of the component
      required: [output]
      properties: {node: {type: string}, output: {type: string}}
    Port:
      type: object
      required: [name]
      properties:
        name: {type: string}
        from: &source {$ref: "#/components/schemas/Source"}
        inferred: {type: boolean, description: 'The code names that node, and no `in` does. Another node can be connected in its place, but it cannot be disconnected'}
    Node:
      type: object
      required: [id, label, kind, role, inputs, outputs, state, reason, problems]
      properties:
        id: {type: string, description: 'The full id, such as "report/total"'}
        label: {type: string, description: The node's own or its definition's; may be empty}
        kind: {enum: [sql, template, source, component, python, r, javascript]}
        uses: {type: string, description: The name of its template or component}
        role: &role {enum: [load, transform, export, check, component]}
        inputs: {type: array, items: *port}
        takes_any_input: {type: boolean, description: 'Plain SQL, whose ports are whatever is connected'}
        outputs:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              rows: {type: integer, description: Of its last stored result}
              version: {type: string, description: Of its last result. Equal versions have equal rows}
        state:
          enum: [valid, stale, new, broken, failed, invalid]
          description: '`broken` when a dry run finds an error in its SQL; `failed` in its last run, with the code that it has now; `invalid` when it has an error'
        withheld: {type: boolean, description: 'It has a result that this user may not see'}
        members:
          type: array
          items: {type: string}
          description: With `for_each`, the ids of its nodes. It has the worst of their states, and only they have results and logs
        refers_to: {type: array, items: {type: string}, description: The nodes that its rules read}
        tags: *strings
        unlisted: {type: boolean, description: It is found by its file and has no entry in the flow's}
        table: &tableMode {$ref: "#/components/schemas/TableMode"}
        blocked_by: {type: string, description: The failed node that keeps this stale or new one from running}
        computed: &computed {type: string, description: 'How much its last run computed, as in "1 of 101 parts" or "all rows, because of LIMIT". Absent when its input is too small for parts'}
        reason: {type: string}
        problems: *problems
        position: &point {$ref: "#/components/schemas/Point"}
    Language: {enum: [python, r, javascript]}
    NodeDetails:
      type: object
      required: [id, label, description, keep, params]
      properties:
        id: {type: string}
        label: {type: string, description: The node's own}
        description: {type: string, description: Its own or else its definition's}
        tags: *strings
        member: {$ref: "#/components/schemas/Node", description: 'For one node of a `for_each`: its own state and outputs'}
        for_each: {type: object, additionalProperties: *value, description: 'Each name with a list, or with a reference to a list variable'}
        keep: {type: boolean}
        cache: {type: boolean}
        partition_by: {type: string, description: Empty for none}
        timeout: {type: string, description: In seconds; empty for none}
        out: *strings
        table: {$ref: "#/components/schemas/TableSettings"}
        params: {type: array, items: {$ref: "#/components/schemas/Parameter"}}
        code:
          type: object
          description: Absent for a component's use, and when its file cannot be read
          required: [owner, text, users]
          properties:
            owner:
              enum: [node, template, built_in]
              description: Built-in code cannot be saved; `own_code` first gives the node a copy
            path: {type: string}
            version: {type: string}
            text: {type: string}
            users: {type: integer, description: The nodes that run this file}
        compiled: {type: string, description: Its bindings and SQL. Absent while it has an error}
    Parameter:
      type: object
      required: [name, type, is_list, arguments, required]
      properties:
        name: {type: string}
        type:
          enum: [text, number, boolean, date, timestamp, choice, keyword, file, destination, connection, secret,
                 identifier, column, schema_name, table_name, expression, expressions, ordering, schema, formats, query, datasource, unknown]
          description: '`unknown` is a value that the code does not declare; it can only be removed'
        is_list: {type: boolean}
        arguments:
          type: array
          items: {type: string}
          description: The choices, or the input or parameter that it depends on
        required: {type: boolean}
        default: *value
        value: *value
        problem: {type: string, description: Why its value is refused}
    InputColumns:
      type: object
      required: [name, from, origin, columns]
      properties:
        name: {type: string}
        from: {type: string, description: '"node.output"; empty when it is not connected'}
        origin: {enum: [result, described, unknown]}
        columns: &columns
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string}
              sql: {type: string, description: 'The name as SQL needs it. Only in InputColumns'}
    PaletteItem:
      type: object
      required: [kind, name, label, description, role, built_in]
      properties:
        kind: {enum: [template, component]}
        name: {type: string}
        label: {type: string}
        description: {type: string}
        role: *role
        built_in: {type: boolean}
    Edit:
      description: >-
        `node` and `parent` are full ids. An edit inside a component's use changes the component's
        file, and so every use of it.
      oneOf:
        - description: With neither a template nor a component, a node with code of its own, in SQL or in `language`
          type: object
          required: [op]
          properties:
            op: {const: add_node}
            parent: {type: string}
            template: {type: string}
            component: {type: string}
            language: {$ref: "#/components/schemas/Language"}
            position: *point
            params: {type: object, additionalProperties: *value}
        - description: >-
            Adds copies under free ids, each with its own file of code. Wires among them are kept, and
            so are those from a node that this canvas has
          type: object
          required: [op, nodes]
          properties:
            op: {const: paste}
            parent: {type: string}
            nodes: {type: array, items: {$ref: "#/components/schemas/CopiedNode"}}
        - description: With the wires from it. A file that only it ran goes to weir-data/trash/
          type: object
          required: [op, node]
          properties: {op: {const: remove_node}, node: {type: string}}
        - description: With its file, and in the SQL, the rules and the unit tests that name it
          type: object
          required: [op, node, name]
          properties: {op: {const: rename_node}, node: {type: string}, name: {type: string}}
        - type: object
          required: [op, node, position]
          properties: {op: {const: move}, node: {type: string}, position: *point}
        - description: Without `from`, it disconnects the input. A cycle is refused
          type: object
          required: [op, node, input]
          properties: {op: {const: connect}, node: {type: string}, input: {type: string}, from: *source}
        - description: Null removes the value, so that the default applies. Text for a list is split at its commas
          type: object
          required: [op, node, name, value]
          properties: {op: {const: set_param}, node: {type: string}, name: {type: string}, value: *value}
        - type: object
          required: [op, node, name, value]
          properties: {op: {const: set_node}, node: {type: string}, name: {enum: [label, description, tags, keep, cache, partition_by, for_each, out, timeout]}, value: *value}
        - description: >-
            Replaces a column's own description and its rules, such as `unique` or `range(0..10): warning`.
            They go into the node's own SQL, unless its entry has that column or the code is not its own
          type: object
          required: [op, node, name, description, rules]
          properties: {op: {const: set_column}, node: {type: string}, output: {type: string}, name: {type: string}, description: {type: string}, rules: *strings}
        - description: Sets `discover`. When it is switched off, each node that was found gets an entry
          type: object
          required: [op, value]
          properties: {op: {const: set_discovery}, value: {type: boolean}}
        - description: >-
            One of the node's TableSettings; null removes it. A new `mode` keeps the settings that it
            shares with the old one, and without a mode the node no longer accumulates
          type: object
          required: [op, node, name, value]
          properties:
            op: {const: set_table}
            node: {type: string}
            name: {enum: [mode, key, changed_at, deletes, every, from, to, lookback, cursor, overlap, reconcile, earlier_states]}
            value: *value
        - description: Gives the node a copy of its template's code
          type: object
          required: [op, node]
          properties: {op: {const: own_code}, node: {type: string}}
        - description: Links the node to a template. If none has that name, the node's code becomes it
          type: object
          required: [op, node, template]
          properties: {op: {const: link_template}, node: {type: string}, template: {type: string}}
        - description: Moves nodes of one canvas into a new component, and puts a use of it in their place
          type: object
          required: [op, nodes, name]
          properties: {op: {const: make_component}, nodes: *strings, name: {type: string}}
        - description: An output of the component. Without `from`, it is removed
          type: object
          required: [op, parent, name]
          properties: {op: {const: set_output}, parent: {type: string}, name: {type: string}, from: *source}
        - description: A variable, or with `parent` a component's parameter. Without a declaration, it is removed
          type: object
          required: [op, name]
          properties: {op: {const: set_variable}, parent: {type: string}, name: {type: string}, declaration: *declaration}
        - type: object
          required: [op, names]
          properties: {op: {const: set_extensions}, names: *strings}
    File:
      type: object
      required: [path, text, version]
      properties:
        path: {type: string}
        text: {type: [string, "null"], description: Null for no file}
        version: {type: string, description: Of what is on disk; empty for no file}
        renamed:
          type: array
          description: In a file of `undo`, the ids that saving it gives back. Results and datasources follow them
          items: {$ref: "#/components/schemas/Rename"}
    Rename:
      type: object
      required: [from, to]
      properties: {from: {type: string}, to: {type: string}}
    CopiedNode:
      type: object
      required: [entry]
      properties:
        entry: {type: string, description: "Its item of `nodes`, as YAML"}
        code: {type: string, description: "The text of its own file, if it has one"}
        position: {$ref: "#/components/schemas/Point"}
    Saved:
      type: object
      required: [version, undo, added, renamed]
      properties:
        version: {type: string, description: The Canvas's, now}
        undo:
          type: array
          description: >-
            Each file that changed, with its old text and its new version. Saving them undoes the
            change, and gives the files that redo it
          items: {$ref: "#/components/schemas/File"}
        added: {type: array, items: {type: string}, description: The ids of new nodes}
        renamed:
          type: array
          description: Each node and use of a component whose full id changed, in the order of the changes
          items: {$ref: "#/components/schemas/Rename"}
    Connection:
      type: object
      required: [name, type, settings, problems]
      properties:
        name: {type: string}
        type: {type: string}
        settings:
          type: object
          description: As written, with `environments`. A secret that is not a ${VARIABLE} is ••••
          additionalProperties: *value
        problems: *problems

    Position:
      type: object
      description: >-
        This and the schemas down to Diagnostic are those of the Language Server Protocol 3.17. Both
        numbers count from 0, and characters are UTF-16 units
      required: [line, character]
      properties: {line: {type: integer, minimum: 0}, character: {type: integer, minimum: 0}}
    Range: {type: object, required: [start, end], properties: {start: *position, end: *position}}
    TextEdit:
      type: object
      required: [range, newText]
      properties: {range: &range {$ref: "#/components/schemas/Range"}, newText: {type: string}}
    Markup:
      type: object
      required: [kind, value]
      properties: {kind: {enum: [markdown, plaintext]}, value: {type: string}}
    CompletionList:
      type: object
      required: [isIncomplete, items]
      properties:
        isIncomplete: {type: boolean}
        items:
          type: array
          items:
            type: object
            required: [label, kind, sortText, textEdit]
            properties:
              label: {type: string}
              kind: {type: integer}
              detail: {type: string}
              documentation: &markup {$ref: "#/components/schemas/Markup"}
              sortText: {type: string}
              filterText: {type: string}
              textEdit: &edit {$ref: "#/components/schemas/TextEdit"}
    Hover:
      type: [object, "null"]
      required: [contents, range]
      properties:
        contents: *markup
        range: *range
        definition:
          type: object
          description: For the name of a node, its id. For a macro, its file and line
          properties: {node: {type: string}, path: {type: string}, line: {type: integer}}
    SignatureHelp:
      type: [object, "null"]
      required: [signatures, activeSignature, activeParameter]
      properties:
        activeSignature: {type: integer}
        activeParameter: {type: integer}
        signatures:
          type: array
          items:
            type: object
            required: [label, parameters]
            properties:
              label: {type: string}
              documentation: *markup
              parameters:
                type: array
                items:
                  type: object
                  required: [label]
                  properties: {label: {type: array, items: {type: integer}, description: Its start and end in the label}}
    Diagnostic:
      type: object
      required: [range, severity, code, message, data]
      properties:
        range: *range
        severity: {enum: [1, 2]}
        code: {type: string}
        source: {type: string}
        message: {type: string}
        data:
          type: object
          required: [fixes]
          properties:
            fixes:
              type: array
              items:
                type: object
                required: [title, edits]
                properties: {title: {type: string}, edits: {type: array, items: *edit}}

    Table:
      type: object
      required: [columns, rows, total]
      properties:
        columns: *columns
        rows: {type: array, items: {type: array, items: &cell {type: [string, "null"]}}}
        total: {type: integer, description: 'The rows that match, on all pages'}
    Filter:
      type: object
      required: [column, op]
      properties:
        column: {type: string}
        op: {enum: ["=", "!=", "<", "<=", ">", ">=", contains, is_null, not_null, after_or_null], description: '`after_or_null` is `>`, and also passes NULL'}
        value: {type: string}
    ColumnLineage:
      type: object
      description: As `weir lineage --json` prints it. A column is named `node.output.column`
      required: [column, sources, filtered_by, affects, only_filters, unknown, reasons, edges]
      properties:
        column: {type: string}
        sources: &column_names {type: array, items: {type: string}}
        filtered_by: *column_names
        affects: *column_names
        only_filters: *column_names
        unknown: *column_names
        reasons: {type: object, additionalProperties: {type: string}}
        edges:
          type: array
          items:
            type: object
            required: [from, to, kind]
            properties: {from: {type: string}, to: {type: string}, kind: {enum: [computed, filtered, unknown]}}
    Diff:
      type: object
      description: As `weir diff NODE --json` prints it
      required: [node, output, environment, against, stale, key, added, removed, changed, unchanged, rows, duplicate_keys, columns, schema, changed_columns, samples]
      properties:
        node: {type: string}
        output: {type: string}
        environment: {type: string}
        against: *cell
        stale: *cell
        key: *column_names
        added: {type: integer}
        removed: {type: integer}
        changed: {type: integer}
        unchanged: {type: integer}
        rows: &both_counts
          type: object
          required: [before, after]
          properties: {before: {type: integer}, after: {type: integer}}
        duplicate_keys: *both_counts
        columns: {type: object, required: [before, after], properties: {before: *columns, after: *columns}}
        schema:
          type: array
          items:
            type: object
            required: [column, change]
            properties:
              column: {type: string}
              change: {enum: [added, removed, retyped, renamed]}
              from: {type: string}
              to: {type: string}
        changed_columns:
          type: array
          items: {type: object, required: [column, rows], properties: {column: {type: string}, rows: {type: integer}}}
        samples:
          type: object
          required: [added, removed, changed]
          properties:
            added: &named_rows {type: array, items: &named_row {type: object, additionalProperties: *cell}}
            removed: *named_rows
            changed:
              type: array
              items:
                type: object
                required: [before, after, columns]
                properties: {before: *named_row, after: *named_row, columns: *column_names}
    Profile:
      type: object
      required: [rows, nulls, distinct, distinct_is_exact, min, max, mean, kind, bins]
      properties:
        rows: {type: integer}
        nulls: {type: integer}
        distinct: {type: integer}
        distinct_is_exact: {type: boolean}
        min: *cell
        max: *cell
        mean: *cell
        kind:
          enum: [histogram, top]
          description: Up to 20 equal ranges of the finite values, or the 10 most common values
        bins:
          type: array
          items:
            type: object
            required: [label, count]
            properties: {label: {type: string}, count: {type: integer}}
    Preview:
      type: object
      required: [outputs, missing, stale, problems, notes, milliseconds]
      properties:
        outputs:
          type: array
          description: Each with its first 1,000 rows. None after an error, or for a node that only writes or checks
          items:
            type: object
            required: [name, table]
            properties: {name: {type: string}, table: {$ref: "#/components/schemas/Table"}}
        missing: &inputs
          type: array
          items:
            type: object
            required: [input, node, reason]
            properties: {input: {type: string}, node: {type: string}, reason: {type: string}}
        stale: *inputs
        problems: *problems
        notes: &messages
          type: array
          items:
            type: object
            required: [level, message]
            properties: {level: {enum: [info, warning, error, output, figure], description: 'The last two are what a node in another language printed, and a PNG as a data URL'}, message: {type: string}}
        milliseconds: {type: integer}
    NodeReport:
      type: object
      required: [id, status, outputs, tests, messages, milliseconds]
      properties:
        id: {type: string}
        status: &status {enum: [ran, fused, cached, failed, blocked]}
        outputs:
          type: array
          items:
            type: object
            required: [name, rows]
            properties: {name: {type: string}, rows: {type: [integer, "null"]}}
        tests:
          type: array
          items:
            type: object
            required: [name, severity, failing_rows]
            properties:
              name: {type: string}
              severity: *severity
              failing_rows: {type: [integer, "null"], description: Null when its query failed}
              sample: {type: array, items: {type: object, additionalProperties: *cell}}
        messages: *messages
        milliseconds: {type: integer}
        computed: *computed
        exported: {type: string}
        error: {$ref: "#/components/schemas/Problem"}
        errors: *problems
        sql: {type: string, description: What was executed}
    Run:
      type: object
      required: [run, environment, started, milliseconds, status, summary]
      properties:
        run: {type: integer}
        environment: {type: string}
        started: {type: string, format: date-time}
        milliseconds: {type: integer}
        status: {enum: [ok, failed, interrupted]}
        summary: {type: string}
        nodes: {type: array, items: {$ref: "#/components/schemas/NodeReport"}}
    TableMode:
      description: How a node's accumulated table takes in the rows of each run
      enum: [append, merge, history, periods, incremental]
    TableSettings:
      type: object
      description: What the node has under `accumulate`, `periods` or `incremental`, and its `earlier_states`, as they are written
      required: [mode, values]
      properties:
        mode: *tableMode
        values: {type: object, additionalProperties: {$ref: "#/components/schemas/Value"}, description: By the names that `set_table` takes}
    TableState:
      type: object
      required: [number, time, rows, cause, changes, current]
      properties:
        number: {type: integer}
        time: {type: string, format: date-time}
        rows: {type: integer}
        cause: {type: string, description: '"run", "rebuild", "backfill", or as in "copy of prod"'}
        changes:
          type: object
          description: In rows, against the state that it came from
          required: [added, changed, closed, removed]
          properties: {added: {type: integer}, changed: {type: integer}, closed: {type: integer}, removed: {type: integer}}
        current: {type: boolean}
    AccumulatedTable:
      type: object
      required: [name, mode, orphan, withheld, states]
      properties:
        name: {type: string, description: 'Its node''s full id, or FLOW:NODE if that was in a flow whose file is gone'}
        mode: *tableMode
        orphan: {type: boolean, description: No node fills it any longer}
        withheld: {type: boolean, description: 'The user may not read its sources, and is shown no state'}
        states: {type: array, items: {$ref: "#/components/schemas/TableState"}, description: Newest first. None before its first run}
    Period:
      type: object
      required: [start, due]
      properties:
        start: {type: string, description: 'In the flow''s time zone: 2024-01-31, or for an hour 2024-01-31 09:00:00'}
        rows: {type: integer, description: Absent while the table lacks the period}
        due: {type: boolean, description: The next run computes it}
    RunState:
      type: object
      required: [number, status, environment, done, total, running, ended, summary, problems]
      properties:
        number: {type: integer, description: Counts the runs that this server has started on the branch}
        status:
          enum: [idle, waiting, running, ok, failed, interrupted]
          description: '`waiting` for a run of another program, or for its turn'
        environment: {type: string}
        done: {type: integer}
        total: {type: integer}
        running: *strings
        ended: {type: object, additionalProperties: *status, description: By node}
        periods:
          type: object
          description: By node, while it computes periods
          additionalProperties: {type: object, required: [done, total], properties: {done: {type: integer}, total: {type: integer}}}
        summary: {type: string}
        problems: *problems

    User:
      type: object
      required: [id, name, display_name, is_admin, disabled, awaits_approval, is_external, created, version]
      properties:
        version: *version
        awaits_approval: {type: boolean, description: 'Came through OpenID Connect, and is disabled until an administrator enables them'}
        id: {type: string}
        name: {type: string}
        display_name: {type: string}
        is_admin: {type: boolean}
        disabled: {type: boolean}
        is_external: {type: boolean, description: 'Signs in with OpenID Connect, and has no password'}
        created: {type: string, format: date-time}
    Group:
      type: object
      required: [id, name, members, version]
      properties:
        version: *version
        id: {type: string}
        name: {type: string}
        members: *strings
    Subject:
      type: object
      required: [id, kind, name, display_name]
      properties:
        id: {type: string, description: '`everyone` is the group of all users'}
        kind: {enum: [user, group]}
        name: {type: string}
        display_name: {type: string}
    TokenScope: {enum: [all, metrics], description: '`metrics` opens only /metrics'}
    Token:
      type: object
      required: [id, name, scope, created]
      properties:
        id: {type: string}
        name: {type: string}
        scope: {$ref: "#/components/schemas/TokenScope"}
        created: {type: string, format: date-time}
        expires: {type: string, format: date-time}
        last_used: {type: string, format: date-time}
    Limits:
      type: object
      required: [query_seconds, run_seconds, export_rows, versions_kept, worker_memory_mb]
      properties:
        query_seconds: {type: integer}
        run_seconds: {type: integer}
        export_rows: {type: integer}
        versions_kept: {type: integer}
        worker_memory_mb: {type: integer}
    AuditEvent:
      type: object
      required: [number, at, user, address, event, item, path, details]
      properties:
        number: {type: integer}
        at: {type: string, format: date-time}
        user: {type: string, description: 'A name'}
        address: {type: string}
        event: {type: string}
        item: {type: string, description: 'An id, or empty'}
        path: {type: string, description: 'Of the item, then'}
        details: {type: object, additionalProperties: {type: string}}
    Level: {enum: [none, view, run, edit, manage], description: 'Each includes those before it'}
    Rights:
      type: object
      required: [level, connect]
      properties:
        level: {$ref: "#/components/schemas/Level"}
        connect: {type: boolean}
    ItemKind: {enum: [folder, flow, extract, script, datasource, view, connection, flow_group]}
    Folder:
      type: object
      required: [id, parent, name, path, rights]
      properties:
        id: {type: string}
        parent: {type: string, description: 'Empty for the top one'}
        name: {type: string}
        path: {type: string, description: 'With its own name, as in "Sales / Data"'}
        rights: {$ref: "#/components/schemas/Rights"}
    Item:
      type: object
      required: [id, kind, name, description, folder, path, updated, updated_by, rights, version]
      properties:
        version: *version
        id: {type: string}
        kind: {$ref: "#/components/schemas/ItemKind"}
        name: {type: string}
        description: {type: string}
        folder: {type: string, description: 'The id of the folder that holds it'}
        path: {type: string, description: 'Of that folder; empty at the top'}
        updated: {type: string, format: date-time}
        updated_by: {type: string}
        rights: {$ref: "#/components/schemas/Rights", description: 'The user''s, in its folder; for a folder, in itself'}
    Items:
      type: object
      required: [items, total]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
        total: {type: integer}
    Grants:
      type: object
      required: [grants, version]
      properties:
        version: *version
        grants: {type: array, items: {type: object, required: [subject, level, connect], properties: {subject: {$ref: "#/components/schemas/Subject"}, level: {$ref: "#/components/schemas/Level"}, connect: {type: boolean}, inherited_from: {type: string, description: 'The name of a folder above'}}}}
    SharedConnection:
      type: object
      required: [item, type, is_database, is_unverified, settings]
      properties:
        version: *version
        item: {$ref: "#/components/schemas/Item"}
        type: {type: string}
        is_database: {type: boolean}
        is_unverified: {type: boolean, description: 'Its tls setting sends the login without checking who the server is'}
        settings: {type: object, additionalProperties: *value, description: 'With •••• for each secret. Empty without Connect'}
    SqlName:
      type: object
      required: [name, sql]
      properties:
        name: {type: string}
        sql: {type: string, description: 'As a query writes it'}
        type: {type: string, description: 'Of a column'}
        description: {type: string, description: 'Of a column of a datasource that comes from a flow'}
    Origin:
      type: object
      description: '`item` is the connection, flow, extract or script'
      required: [kind]
      properties:
        kind: {enum: [upload, table, query, flow, extract, script]}
        item: {type: string}
        item_name: {type: string, description: 'In an answer, if the user may see it'}
        file: {type: string}
        options: {type: object, additionalProperties: true, description: 'In an answer: those with which the file was read'}
        schema: {type: string}
        table: {type: string, description: 'Of the database or the extract'}
        sql: {type: string}
        output: {type: string, description: 'A flow''s `node` or `node.output`'}
        environment: {type: string, description: 'Of the flow or extract; dev if absent'}
    ReadOption:
      type: object
      required: [name, type, choices, default]
      properties:
        name: {type: string}
        type: {enum: [text, number, boolean, choice, list, schema]}
        choices: *strings
        default: *value
    Generation:
      type: object
      required: [generation, refreshed, rows]
      properties:
        generation: {type: integer}
        refreshed: {type: string, format: date-time}
        rows: {type: integer, description: 'Of all its tables'}
    RunStatus: {enum: [waiting, running, ok, failed, skipped], description: '`skipped` is a slot that found the last run still going, or a cell after a failed step'}
    RunCause: {enum: [user, schedule, group, flow, datasource], description: '`flow` is a datasource that is written after its flow or extract has run, and `datasource` a flow or extract that runs for a refresh'}
    WorkspaceRun:
      type: object
      required: [id, number, item, status, cause, by, started, interrupted, attempts, notes]
      properties:
        id: {type: string}
        number: {type: integer}
        item: {type: string}
        status: {$ref: "#/components/schemas/RunStatus"}
        cause: {$ref: "#/components/schemas/RunCause"}
        parent: {type: string, description: 'The id of the run that it is part of'}
        slot: {type: string, format: date-time, description: 'When its schedule was due'}
        environment: {type: string}
        by: {type: string, description: 'A user''s name'}
        started: {type: string, format: date-time}
        ended: {type: string, format: date-time}
        interrupted: {type: boolean, description: 'It failed because it, or the server, was stopped'}
        attempts: {type: integer}
        rows: {type: integer}
        datasource: {type: string, description: 'The id of the one that it wrote, or whose contract it broke'}
        error: {type: string}
        notes: *strings
    ListedRun:
      type: object
      required: [run, item]
      properties:
        run: {$ref: "#/components/schemas/WorkspaceRun"}
        item: {$ref: "#/components/schemas/Item"}
    ListedRuns:
      type: object
      required: [runs]
      properties: {runs: {type: array, items: {$ref: "#/components/schemas/ListedRun"}}}
    RunDetails:
      type: object
      required: [run, item, log, findings, cells]
      properties:
        run: {$ref: "#/components/schemas/WorkspaceRun"}
        item: {$ref: "#/components/schemas/Item"}
        log: *strings
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}, description: 'The broken rules, for who may read the datasource'}
        cells:
          type: array
          items:
            type: object
            required: [step, status]
            description: '`run` and `item` are absent where the user may not see the item'
            properties:
              step: {type: integer, description: From 1}
              status: {$ref: "#/components/schemas/RunStatus"}
              run: {$ref: "#/components/schemas/WorkspaceRun"}
              item: {$ref: "#/components/schemas/Item"}
    Firings:
      type: object
      required: [reading, next]
      properties:
        reading: {type: string, description: In plain words}
        next: {type: array, items: {type: string, format: date-time}, description: Five}
    Schedule:
      type: object
      required: [item, cron, timezone, enabled, by, firings]
      properties:
        item: {$ref: "#/components/schemas/Item"}
        cron: {type: string}
        timezone: {type: string}
        environment: {type: string}
        enabled: {type: boolean}
        by: {type: string, description: 'Whose rights it has'}
        switched_off: {type: string, description: 'Why, if another user''s change did it'}
        changed: {$ref: "#/components/schemas/Item", description: 'The item or folder that they changed, for who may see it'}
        paused: {type: boolean, description: 'It came from a backup, and does not fire until it is resumed or saved'}
        unwritten: {type: integer, description: 'How many of the datasources that the user may see come from its item in another environment'}
        firings: {$ref: "#/components/schemas/Firings"}
        last_run: {$ref: "#/components/schemas/WorkspaceRun"}
    Schedules:
      type: object
      required: [schedules]
      properties: {schedules: {type: array, items: {$ref: "#/components/schemas/Schedule"}}}
    SchedulesAtStake:
      type: object
      description: Other users' schedules that are on, and that a change by this user would switch off
      required: [schedules, hidden]
      properties:
        schedules: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
        hidden: {type: integer, description: 'How many more there are, of items that the user may not see'}
    WebhookDelivery:
      type: object
      required: [at, event]
      properties:
        at: {type: string, format: date-time}
        event: {enum: [failure, recovery, switched_off, test]}
        problem: {type: string, description: Absent if the receiver took it}
    Notices:
      type: object
      required: [paused, switched_off, hidden]
      properties:
        trouble: {type: string, description: Why the server cannot do its work now}
        paused: {type: integer, description: How many of the schedules that the user may see are paused}
        switched_off: {type: array, items: {$ref: "#/components/schemas/Schedule"}, description: 'The user''s own schedules that were switched off while they were on'}
        hidden: {type: integer, description: 'How many more there are, of items that the user may no longer see'}
        latest: {type: string, format: date-time, description: When the last of them all was switched off}
    Automation:
      type: object
      required: [may_set_webhook, at_stake, datasources]
      properties:
        version: *version
        schedule: {$ref: "#/components/schemas/Schedule"}
        webhook: {type: string, description: Its host}
        last_delivery: {$ref: "#/components/schemas/WebhookDelivery", description: The webhook's last attempt}
        may_set_webhook: {type: boolean}
        at_stake: {$ref: "#/components/schemas/SchedulesAtStake", description: Empty for who may not edit the item}
        datasources: {type: object, additionalProperties: {type: integer}, description: 'For each environment, how many of the datasources that the user may see come from it'}
        group_schedules: {type: array, items: {$ref: "#/components/schemas/Schedule"}, description: 'Those that are on, of the groups that have it as a cell'}
    GroupPlan:
      type: object
      required: [steps]
      properties:
        steps:
          type: array
          description: In order. The cells of each run at once. At most 200 cells, each of another item
          items:
            type: array
            minItems: 1
            items:
              type: object
              required: [item]
              properties:
                item: {type: string, description: 'A flow, an extract, a script that writes a datasource, or a datasource that can be refreshed'}
                environment: {type: string, description: Of a flow or an extract}
                retries: {type: integer, minimum: 0, maximum: 5}
        retry_seconds: {type: integer, minimum: 0, maximum: 3600, description: 'Before the first retry, and twice as long before each next. 30 if absent'}
    FlowGroup:
      type: object
      required: [item, version, plan, items]
      properties:
        item: {$ref: "#/components/schemas/Item"}
        version: {type: integer}
        plan: {$ref: "#/components/schemas/GroupPlan"}
        items: {type: array, items: {$ref: "#/components/schemas/Item"}, description: 'Those of its cells that the user may see'}
        last_run: {$ref: "#/components/schemas/WorkspaceRun"}
    Rule:
      type: object
      required: [kind]
      description: >-
        `columns` takes `schema` and `allow_others`; `not_null` `column`; `unique` `columns`;
        `accepted_values` `column` and `values`; `range` `column` and `min`, `max` or both; `pattern`
        `column` and `pattern`; `row_count` `min`, `max` or both; `freshness` `column` and `hours`; and
        `sql` `sql`, an expression that must be true of each row.
      properties:
        kind: {enum: [columns, not_null, unique, accepted_values, range, pattern, row_count, freshness, sql]}
        severity: {enum: [error, warning], description: An error if absent}
        schema: {type: array, items: {type: object, required: [name], properties: {name: {type: string}, type: {type: string}}}}
        allow_others: {type: boolean}
        column: {type: string}
        columns: *strings
        values: *strings
        min: {type: string}
        max: {type: string}
        pattern: {type: string}
        hours: {type: integer, minimum: 1}
        sql: {type: string}
    Contract:
      type: object
      required: [rules]
      properties: {version: *version, rules: {type: array, maxItems: 500, items: {$ref: "#/components/schemas/Rule"}}}
    Finding:
      type: object
      description: A rule that is broken, or could not be evaluated
      required: [rule, title, severity, message]
      properties:
        rule: {type: integer, description: 'Its place in the contract, from 0'}
        title: {type: string, description: The rule in plain words}
        severity: {enum: [error, warning]}
        message: {type: string}
        sample: {$ref: "#/components/schemas/Table"}
    Findings:
      type: object
      required: [findings]
      properties: {findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}}
    Lineage:
      type: object
      required: [nodes, edges, total]
      properties:
        nodes:
          type: array
          items:
            type: object
            required: [item, has_contract, is_scheduled]
            properties:
              item: {$ref: "#/components/schemas/Item"}
              freshness: {enum: [fresh, behind, failed, never], description: '`behind` when a datasource upstream is newer or behind itself, or something upstream has failed; `failed` when its last run did. A connection has none'}
              succeeded: {type: string, format: date-time, description: When it was last written or ran whole}
              failure:
                type: object
                description: Its last run, if that failed. Otherwise the latest such run of a node upstream
                required: [item, run, ended]
                properties:
                  item: {type: string}
                  run: {type: string}
                  ended: {type: string, format: date-time}
              has_contract: {type: boolean}
              is_scheduled: {type: boolean}
        edges:
          type: array
          items:
            type: object
            required: [from, to, kind]
            properties:
              from: {type: string}
              to: {type: string}
              kind: {enum: [data, runs], description: '`runs` goes from a group to a cell'}
        total: {type: integer, description: 'Of nodes, with those that are left out'}
    Datasource:
      type: object
      required: [item, columns, rows, origin]
      properties:
        version: *version
        item: {$ref: "#/components/schemas/Item"}
        columns: {type: array, items: {$ref: "#/components/schemas/SqlName"}}
        rows: {type: integer}
        written: {type: string, format: date-time, description: 'Absent until a write has succeeded'}
        origin: {$ref: "#/components/schemas/Origin"}
        last_run: {$ref: "#/components/schemas/WorkspaceRun"}
    ViewDefinition:
      type: object
      properties:
        filters: *filters
        sort: *sort
        hidden: {type: array, items: {type: string}, description: 'Columns'}
    SavedView:
      type: object
      required: [item, datasource, view]
      properties:
        version: *version
        item: {$ref: "#/components/schemas/Item"}
        datasource: {type: string}
        view: {$ref: "#/components/schemas/ViewDefinition"}
    ScriptContent:
      type: object
      required: [sql]
      properties:
        sql: {type: string}
        engine: {type: string, description: 'On the catalog; duckdb if absent'}
        connection: {type: string, description: 'An id; absent on the catalog'}
        target: {type: object, required: [name, folder], properties: {name: {type: string}, folder: {type: string}}, description: 'The datasource that it writes'}
    Script:
      type: object
      required: [item, version, content, versions]
      properties:
        item: {$ref: "#/components/schemas/Item"}
        version: {type: integer}
        content: {$ref: "#/components/schemas/ScriptContent"}
        connection_name: {type: string}
        target_path: {type: string}
        versions: {type: array, items: {type: object, required: [version, saved, by], properties: {version: {type: integer}, saved: {type: string, format: date-time}, by: {type: string}}}, description: 'Newest first'}
        last_run: {$ref: "#/components/schemas/WorkspaceRun"}
    Sql:
      type: object
      required: [sql]
      properties:
        sql: {type: string, description: 'The selection, or the whole script'}
        engine: {type: string}
        connection: {type: string}
        script: {type: string, description: 'Its id'}
        draft: {type: string, description: 'Any text that stands for a script that is not created yet'}
    ExportFormat: {enum: [csv, exact_csv, xlsx], description: '`csv` is for spreadsheets: it has a byte order mark, and a '' before text that would be a formula'}
    Export:
      type: object
      required: [id, name, status, notes]
      properties:
        id: {type: string}
        name: {type: string, description: 'Of the file'}
        status: {enum: [waiting, running, ok, failed]}
        rows: {type: integer}
        error: {type: string}
        notes: *strings
