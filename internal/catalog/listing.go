package catalog

import (
	"encoding/json"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// listing is a tool's ready-made entry in tools/list. Each revision only added
// members, so they stand oldest first and an older entry is a prefix.
type listing struct {
	members []byte
	// ends is where each revision's entry stops.
	ends [Newest + 1]int
}

// listedSince names a tool's members, in order of the revision that brought each.
var listedSince = []struct {
	name  string
	since Revision
}{
	{"name", Rev20241105}, {"description", Rev20241105}, {"inputSchema", Rev20241105},
	{"annotations", Rev20250326},
	{"title", Rev20250618}, {"_meta", Rev20250618},
	{"icons", Rev20251125},
}

func newListing(tool *Tool, hints v1alpha1.ToolAnnotations) listing {
	annotations, _ := json.Marshal(hints) // only booleans
	members := map[string]rawjson.Value{"name": rawjson.Quote(tool.Name), "inputSchema": tool.Input.Schema, "annotations": annotations}
	if tool.Description != "" {
		members["description"] = rawjson.Quote(tool.Description)
	}
	if tool.Title != "" {
		members["title"] = rawjson.Quote(tool.Title)
	}
	return listingOf(members)
}

func listingOf(members map[string]rawjson.Value) listing {
	size := 0
	for name, value := range members {
		size += len(name) + len(value) + len(`,"":`)
	}
	l := listing{members: append(make([]byte, 0, size), '{')}
	for _, member := range listedSince {
		l.members = rawjson.AppendMember(l.members, member.name, members[member.name])
		for revision := member.since; revision <= Newest; revision++ {
			l.ends[revision] = len(l.members)
		}
	}
	return l
}

// appendListing appends the tool's entry in tools/list, in the terms of a revision.
func (t *Tool) appendListing(dst []byte, revision Revision, structured bool) []byte {
	dst = append(dst, t.listing.members[:t.listing.ends[revision]]...)
	if structured {
		dst = rawjson.AppendMember(dst, "outputSchema", t.Output.schema)
	}
	return append(dst, '}')
}
