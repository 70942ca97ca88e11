apiVersion: v2
name: postern
description: An operator that turns your APIs into guarded MCP servers
type: application
version: 0.1.0
appVersion: 0.1.0
# Servers watch only their own gateway's keys, through a CRD's selectable fields.
kubeVersion: ">=1.31.0-0"
keywords: [mcp, gateway, operator]
