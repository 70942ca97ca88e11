package catalog

import "slices"

// Revision is a version of the MCP specification. Later ones compare greater.
type Revision uint8

// The revisions. Those before Modern open with initialize.
const (
	Rev20241105 Revision = iota
	Rev20250326
	Rev20250618
	Rev20251125
	Rev20260728

	Modern = Rev20260728
	Newest = Rev20260728
)

var revisionNames = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"}

func (r Revision) String() string { return revisionNames[r] }

// ParseRevision reports false for a name that it does not know.
func ParseRevision(name string) (Revision, bool) {
	i := slices.Index(revisionNames, name)
	return Revision(i), i >= 0
}

func selectRevisions(names []string) []Revision {
	var revisions []Revision
	for i, name := range revisionNames {
		if len(names) == 0 || slices.Contains(names, name) {
			revisions = append(revisions, Revision(i))
		}
	}
	return revisions
}
