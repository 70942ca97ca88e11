apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata:
  name: mixed
spec:
  server:
    instructions: Look up the order first, then the handbook's rule for its status.
  upstreams:
    - name: orders
      url: http://orders:8080/api
    - name: handbook
      url: http://handbook:8080/mcp
      mcp: {} # its tool "search" becomes handbook_search
  tools:
    - name: get_order
      description: One order, without the shop's margin.
      input:
        type: object
        properties:
          id: {type: string, description: "Such as 1002."}
        required: [id]
      request: {path: "/orders/{id}"}
      response:
        fields: [id, item, status]
        errors: [{status: 404, text: There is no such order.}]
---
apiVersion: postern.dev/v1alpha1
kind: Account
metadata:
  name: support
