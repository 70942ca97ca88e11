// Package crd embeds the generated CustomResourceDefinitions, so that files
// are checked by the same rules as a cluster's resources.
package crd

import "embed"

// Files holds bases/postern.dev_<plural>.yaml for each kind.
//
//go:embed bases/*.yaml
var Files embed.FS
