# An API with one of each thing that converters and gateways get wrong.
openapi: 3.0.3
info: {title: Warehouse, version: "1"}
paths:
  /bins:
    get:
      operationId: listBins
      tags: [bins]
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1}}
        - {name: hue, in: query, schema: &words {type: array, minItems: 1, items: {type: string, enum: [tan, jade]}}}
        - {name: commas, in: query, explode: false, schema: *words}
        - {name: pipes, in: query, style: pipeDelimited, explode: false, schema: *words}
        - {name: spaces, in: query, style: spaceDelimited, explode: false, schema: *words}
        - {name: size, in: query, style: deepObject, explode: true, schema: {$ref: "#/components/schemas/Size"}}
        - {name: flat, in: query, explode: false, schema: {$ref: "#/components/schemas/Size"}}
        - {name: where, in: query, content: {application/json: {schema: {$ref: "#/components/schemas/Size"}}}}
        - {name: "page[after]", in: query, schema: {type: integer}}
        - {name: X-Hues, in: header, schema: *words}
        - {name: X-Size, in: header, explode: true, schema: {$ref: "#/components/schemas/Size"}}
        - {name: aisle, in: cookie, schema: {type: integer}}
      responses: &any {default: {description: Anything.}}
  /bins/{code}:
    parameters:
      - {name: code, in: path, required: true, schema: {type: string, minLength: 1}}
    put:
      operationId: putBin
      tags: [bins]
      parameters:
        - {name: code, in: query, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                id: {type: integer, readOnly: true}
                code: {type: string}
                memo: {type: string, nullable: true}
      responses: *any
    delete: {operationId: deleteBin, tags: [bins], responses: *any}
  /shelves/{simple}/{label}/{matrix}:
    get:
      operationId: getShelf
      parameters:
        - {name: simple, in: path, required: true, schema: *words}
        - {name: label, in: path, required: true, style: label, explode: true, schema: *words}
        - {name: matrix, in: path, required: true, style: matrix, explode: true, schema: {$ref: "#/components/schemas/Size"}}
      responses: *any
  /counts/{n}:
    post:
      operationId: count
      parameters:
        - {name: n, in: path, required: true, schema: {type: integer}}
        - {name: q, in: query, schema: {type: integer}}
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {b: {type: integer}}}
      responses: *any
  /folders:
    post:
      operationId: createFolder
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Folder"}
      responses: *any
  /orders:
    post:
      operationId: createOrder
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {type: object, required: [sku], properties: {sku: {type: string}}}
                - type: object
                  properties:
                    qty: {type: integer, minimum: 0, exclusiveMinimum: true}
                    pay:
                      oneOf:
                        - {type: object, required: [card], properties: {card: {type: string}}}
                        - {type: object, required: [iban], properties: {iban: {type: string}}}
      responses: *any
  /scores:
    post:
      operationId: addScores
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: array, items: {type: integer}}
      responses: *any
  /messages:
    post:
      operationId: sendForm
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [to, n]
              properties:
                to: {type: string, minLength: 1}
                n: {type: integer}
                hue: *words
      responses: *any
    put:
      operationId: sendParts
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              required: [to]
              properties:
                to: {type: string}
                n: {type: integer}
                size: {$ref: "#/components/schemas/Size"}
                scan: {type: string, format: binary}
      responses: *any
  /notes:
    post:
      operationId: addNote
      requestBody:
        required: true
        content:
          text/plain:
            schema: {type: string, minLength: 1}
      responses: *any
    put:
      operationId: putScan
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses: *any
  /files/{name}:
    get:
      operationId: getFile
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The file.
          content:
            application/json:
              schema: {type: object, properties: {city: {type: string}}}
            text/html: {}
components:
  schemas:
    Size:
      type: object
      required: [w]
      properties: {w: {type: integer}, h: {type: integer}}
    Folder:
      type: object
      required: [name]
      properties:
        name: {type: string}
        children: {type: array, items: {$ref: "#/components/schemas/Folder"}}
